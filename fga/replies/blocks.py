"""The parts of a parsed reply. HTML and images are text, and a rule across the page is left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from fga.replies.finding import Finding
from fga.sources import Span
from fga.text import digest


@dataclass(frozen=True)
class Run:
    """A stretch of a line.

    `open` and `close` hold a mark of emphasis, `link` and `unlink` an address, and `citation` a place.
    `cell` parts the cells of a table's row, and `box` is a task's `[ ]` or `[x]`.
    """

    kind: Literal["text", "code", "open", "close", "link", "unlink", "citation", "cell", "box"]
    text: str = ""


Line = tuple[Run, ...]
Standing = Literal["confirmed", "flagged", "advice", "unjudged", "compared"]
"""Only rules saw one that is `compared`. So too one that is `unjudged`, though a model judged those around it."""


@dataclass(frozen=True)
class Statement:
    """A list item's text, a table's row, or one or more sentences of a paragraph."""

    line: Line
    finding: Finding | None = None
    """None for what claims nothing, such as the words that lead into a list."""
    spans: tuple[Span, ...] = ()
    """Where each piece of the finding's evidence is."""
    shared_citations: tuple[str, ...] = ()
    """The places that were cited for it together with the sentences beside it."""
    heading: str = ""
    words: str = ""
    """These two are all that it asserts, as a model's check is shown it."""
    standing: Standing = "compared"
    objection: tuple[Span, ...] = ()
    """The lines by which the check has flagged it."""

    @property
    def is_carried(self) -> bool:
        """Whether all its evidence came from an earlier session."""
        return bool(self.spans) and all(span.source.kind == "excerpt" for span in self.spans)

    @property
    def key(self) -> str:
        return digest(self.heading, self.words)[:16]

    @property
    def with_verdict(self) -> Line:
        """Its line, and after that why it is flagged, or that the model's check has left it out."""
        if not self.finding or self.standing not in ("flagged", "unjudged"):
            return self.line
        remark = f"(flagged: {self.finding.flag})" if self.standing == "flagged" else "(not checked)"
        return appended(self.line, [Run("text", " "), Run("open", "*"), Run("text", remark), Run("close", "*")])


@dataclass(frozen=True)
class Heading:
    level: int
    line: Line


@dataclass(frozen=True)
class Paragraph:
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Table:
    header: Line
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Quote:
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Items:
    items: tuple[tuple["Block", ...], ...]
    start: int | None = None
    """The first number, if the list is numbered."""


Block = Heading | Paragraph | Table | Code | Quote | Items


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block in reading order, nested ones too."""
    for block in blocks:
        yield block
        if isinstance(block, Quote):
            yield from walk(block.blocks)
        elif isinstance(block, Items):
            for item in block.items:
                yield from walk(item)


def plain(line: Iterable[Run]) -> str:
    """The words of a line, without its marks and citations."""
    shown = (" | " if run.kind == "cell" else run.text for run in line if run.kind in ("text", "code", "cell"))
    return " ".join("".join(shown).split())


def appended(line: Line, runs: Iterable[Run]) -> Line:
    """With these runs after its last word, and before the space that parts it from the next sentence."""
    last = line[-1]
    words = last.text.rstrip() if last.kind == "text" else last.text
    return *line[:-1], Run(last.kind, words), *runs, Run("text", last.text[len(words) :])


def cells(line: Line) -> list[Line]:
    bars = [index for index, run in enumerate(line) if run.kind == "cell"]
    return [line[bar + 1 : end] for bar, end in pairwise([-1, *bars, len(line)])]
