"""A document as clean text, which knows its structure, and the spans of it, which know where they stand."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Literal, Self, TypeVar

from fga.sources import layout, speakers
from fga.text import tokens

_T = TypeVar("_T")

Kind = Literal["text", "speech", "log", "excerpt"]
"""The text of speech has one turn a line, as `Name: words`. That of a log is its digest.

An excerpt has the lines of an earlier document that carried items cite.
"""

LONG_LINE = 2000
"""In a line longer than this, a place names the column too."""


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str
    marks: tuple[tuple[int, str], ...] = ()
    """Where `text` is not the file's own, one for each line of `text`: its line in the file, and its time or page."""
    notice: str = ""
    """What the user should know about how the file was read, such as what was left out."""
    kind: Kind = "text"
    title: str = ""
    date: str = ""
    """The document's own title and its date, as YYYY-MM-DD, where its format states them."""
    url: str = ""
    """The address of a video."""
    given_away: tuple[tuple[int, int, str], ...] = ()
    """The start, end and kind of each secret in `text` that only another document gave away."""

    def marked(self, given_away: Iterable[tuple[int, int, str]]) -> Self:
        places = tuple(sorted({*self.given_away, *given_away}))
        return replace(self, given_away=places) if places else self

    @property
    def is_digest(self) -> bool:
        """Whether each line stands for itself, as a log's digest has them: out of order, and far apart in the file."""
        return self.kind == "log"

    @cached_property
    def tokens(self) -> int:
        return tokens(self.text)

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return array("q", [0]) + array("q", (newline.end() for newline in re.finditer("\n", self.text)))

    @cached_property
    def paragraphs(self) -> list[layout.Block]:
        is_written_by_fga = self.is_digest or (self.kind == "speech" and bool(self.marks))
        return list(layout.paragraphs(self.text, is_prose=is_written_by_fga))

    @cached_property
    def turns(self) -> list[speakers.Turn]:
        for row, (_, time) in enumerate(self.marks if self.kind == "speech" else ()):
            if time:
                return speakers.lines(self.text, self.line_starts[row])
        return [] if self.is_digest else speakers.turns(self.text)

    @cached_property
    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    @cached_property
    def sections(self) -> list[layout.Section]:
        return list(layout.sections(self.paragraphs, self.speakers))

    @cached_property
    def dates(self) -> list[tuple[int, str]]:
        return layout.dates(self.text, self.sections)

    @cached_property
    def table_headers(self) -> list[tuple[int, str]]:
        return layout.table_headers(self.text)

    def row(self, offset: int) -> int:
        """The index of the line of `text` that holds `offset`."""
        return bisect_right(self.line_starts, offset) - 1

    def mark(self, row: int) -> tuple[int, str]:
        """A row's line number in the user's file, and its time or page if it has one."""
        return self.marks[min(row, len(self.marks) - 1)] if self.marks else (row + 1, "")

    def link(self, label: str) -> str | None:
        """The address of the moment in a video at which a time or a range of times starts."""
        if not (self.url and (time := re.search(r"(\d+):(\d\d):(\d\d)", label))):
            return None
        return f"{self.url}?t={int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3])}"


@dataclass(frozen=True)
class Span:
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.source is other.source and self.start < other.end and other.start < self.end

    @property
    def place(self) -> str:
        """Where it is: `notes.txt:12-18`, `talk.vtt 00:04:46` or `paper.pdf p. 3`."""
        source = self.source
        if label := self.label:
            last_label = source.mark(source.row(self.end - 1))[1]
            rest = last_label.removeprefix(label[: label.rfind(" ") + 1])  # `p. 3-4`, `sheet 1 row 3-9`
            return f"{source.name} {label}" + ("" if last_label in (label, "") else f"-{rest}")
        first, last = self.lines
        if first != last:
            return f"{source.name}:{first}-{last}"
        row = source.row(self.start)
        line_start, line_end, *_ = *source.line_starts[row : row + 2], len(source.text)
        column = f":{self.start - line_start + 1}" if line_end - line_start > LONG_LINE and not source.is_digest else ""
        return f"{source.name}:{first}{column}"

    @property
    def lines(self) -> tuple[int, int]:
        """Its first and last line in the user's file."""
        first, last = self.source.row(self.start), self.source.row(self.end - 1)
        if self.source.is_digest and (marks := self.source.marks[first : last + 1]):
            return min(marks)[0], max(marks)[0]
        return self.source.mark(first)[0], self.source.mark(last)[0]

    @property
    def label(self) -> str:
        """The time or page at which it starts, if the source has those."""
        return self.source.mark(self.source.row(self.start))[1]

    @cached_property
    def speaker(self) -> str | None:
        """Whose turn it starts in."""
        turns = self.source.turns
        index = bisect_right(turns, self.start, key=itemgetter(0)) - 1
        return turns[index].speaker if index >= 0 and self.start < turns[index].end else None

    @property
    def headings(self) -> tuple[str, ...]:
        """The headings that are open where it starts, outermost first."""
        return self._in_force(self.source.sections, ())

    @property
    def date(self) -> str:
        """The date in force where it starts, as the source words it: the last one above it, else the source's own."""
        return self._in_force(self.source.dates, self.source.date)

    @property
    def table_header(self) -> str:
        """The row of column names, if it starts below one in a table."""
        return self._in_force(self.source.table_headers, "")

    def _in_force(self, changes: Sequence[tuple[int, _T]], default: _T) -> _T:
        index = bisect_right(changes, self.start, key=itemgetter(0))
        return changes[index - 1][1] if index else default
