"""Replies and their sources as linked HTML. Each tag is written here, so nothing that a model wrote is live."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise

from markupsafe import Markup

from fga.agents import FOLLOW_UP
from fga.replies import Document, Places, blocks
from fga.replies.blocks import Block, Heading, Line, Statement, cells
from fga.replies.places import is_one_place, runs, whole
from fga.sources import Source, Span, cut
from fga.sources.source import LONG_LINE

_SHOWN = 3
"""The most links after a finding."""
_EMPHASIS = {"*": "em", "**": "strong", "~~": "s"}
_MARKS = {"confirmed": "confirmed", "unjudged": "meaning not checked", "advice": "no claim"}
"""Words, since a tick after a task would read as "done"."""


def element(tag: str, content: Iterable[str], attributes: dict[str, str] | None = None) -> Markup:
    pairs = "".join([f' {name}="{escape(value)}"' for name, value in attributes.items()]) if attributes else ""
    inner = "".join([each if isinstance(each, Markup) else escape(each) for each in content])
    return Markup(f"<{tag}{pairs}>{inner}</{tag}>")


_OPENING, _SAID_BY, _CLOSING = (element("span", [each], {"class": "copied"}) for each in ("[", "[said by ", "]"))
"""Unseen on the page. In copied text they set a citation off, so that its speaker does not read as a task's owner."""


class Pane:
    """Rows are numbered through all sources, so a row and a column name any character on the page."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._starts = {source.name: _row_starts(source) for source in sources}
        firsts = accumulate(map(len, self._starts.values()), initial=0)
        self._first_row = dict(zip(self._starts, firsts, strict=False))

    @property
    def is_large(self) -> bool:
        """Whether a browser would take seconds to lay out all the rows."""
        return sum(len(source.text) for source in self.sources) > 300_000

    def rows(self, source: Source) -> Iterator[tuple[int, str, str, str]]:
        """For each line, or passage of a very long one: its number, its margin, its speaker and the rest."""
        speakers = {turn.start: turn.speaker for turn in source.turns}
        bounds = pairwise([*self._starts[source.name], len(source.text)])
        previous = ""
        for number, (start, end) in enumerate(bounds, self._first_row[source.name]):
            text = source.text[start:end].removesuffix("\n")
            line, label = source.mark(source.row(start))
            margin = label or str(line)
            speaker = speakers.get(start, "")
            speaker = speaker if text.startswith(speaker) else ""
            yield number, "" if margin == previous else margin, speaker, text[len(speaker) :]
            previous = margin

    def margin_width(self, source: Source) -> int:
        """In characters."""
        widths = (len(label or str(line)) for line, label in source.marks)
        return max(widths, default=len(str(len(source.line_starts))))

    def target(self, spans: Sequence[Span]) -> dict[str, str]:
        """The attributes of a link that highlights these spans, place by place. Without scripts, it goes to a row."""
        places = [
            [[*self._point(span.source, span.start), *self._point(span.source, span.end)] for span in place]
            for place in runs(spans, is_one_place)
        ]
        return {"href": f"#r{places[0][0][0]}", "data-spans": str(places)}

    def citations(self, spans: Sequence[Span], matched: Collection[Span] = ()) -> list[str]:
        """A link for each of the first few places, and one for the rest. The model did not choose `matched`."""
        places = runs(spans, is_one_place)
        shown = places if len(places) <= _SHOWN else places[: _SHOWN - 1]
        pieces: list[str] = []
        previous = ""
        for place in shown:
            cited, speakers = whole(place), _speakers(place)
            name = ", ".join(filter(None, (cited.place, "excerpt" if cited.source.kind == "excerpt" else "", speakers)))
            link = {"class": "cite", **self.target(place), "aria-label": name, "title": name}
            if all(span in matched for span in place):
                link |= {"class": "cite matched", "title": f"{name} (found by its words, not cited by the model)"}
            who = [element("b", [speakers]), " · "] if speakers not in ("", previous) else []
            pieces += [" ", _SAID_BY if who else _OPENING, element("a", [*who, self.short_name(cited)], link), _CLOSING]
            if address := cited.source.link(cited.label):
                pieces.append(element("a", "▶", {"href": address, "rel": "noreferrer", "aria-label": "Watch"}))
            previous = speakers
        if rest := places[len(shown) :]:
            names = "; ".join(self.short_name(whole(place)) for place in rest)
            link = {"class": "cite more", **self.target([span for place in rest for span in place]), "title": names}
            pieces += [" ", _OPENING, element("a", [f"{len(rest)} more"], link), _CLOSING]
        return pieces

    def short_name(self, span: Span) -> str:
        if len(self.sources) > 1:
            return span.place
        first, last = span.lines
        return span.label or (f"line {first}" if first == last else f"lines {first}–{last}")

    def _point(self, source: Source, offset: int) -> tuple[int, int]:
        starts = self._starts[source.name]
        row = bisect_right(starts, offset) - 1
        return self._first_row[source.name] + row, offset - starts[row]


def _row_starts(source: Source) -> Sequence[int]:
    """A very long line is cut at its passages, because a browser hangs on a paragraph of megabytes."""
    lines = pairwise([*source.line_starts, len(source.text)])
    long_rows = {row for row, (start, end) in enumerate(lines) if end - start > LONG_LINE}
    if not long_rows:
        return source.line_starts
    return sorted({*source.line_starts, *(each.start for each in cut(source) if source.row(each.start) in long_rows)})


def _speakers(spans: Sequence[Span]) -> str:
    names = list(dict.fromkeys(filter(None, (span.speaker for span in spans))))
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} others"


class Prose:
    """It yields pieces, which are text unless they are `Markup`."""

    def __init__(self, pane: Pane, places: Places) -> None:
        self._pane = pane
        self._places = places

    def document(self, document: Document, level: int) -> Markup:
        """With its top headings at `level`."""
        return element("div", self._sections(document.blocks, document.shift(level)))

    def _sections(self, content: Iterable[Block], shift: int) -> Iterator[Markup]:
        """A heading and what follows it are one element, so that a filter can hide both."""
        levels: list[int] = []
        for block in content:
            if isinstance(block, Heading):
                while levels and levels[-1] >= block.level:
                    levels.pop()
                    yield Markup("</section>")
                levels.append(block.level)
                yield Markup("<section>")
            yield self._block(block, shift)
        yield from (Markup("</section>") for _ in levels)

    def _block(self, block: Block, shift: int) -> Markup:
        match block:
            case Heading(level, line):
                return element(f"h{min(level + shift, 6)}", self._line(line), {"dir": "auto"})
            case blocks.Paragraph(statements):
                claims = [element("span", self._claim(each, each.line), _marks(each)) for each in statements]
                return element("p", [piece for claim in claims for piece in (" ", claim)][1:])
            case blocks.Table(header, rows):
                names = element("tr", (element("th", self._line(cell)) for cell in cells(header)))
                table = element("table", [element("thead", [names]), element("tbody", map(self._row, rows))])
                return element("div", [table], {"class": "wide"})
            case blocks.Code(text, _):
                return element("pre", [element("code", [text])])
            case blocks.Quote(content):
                return element("blockquote", self._sections(content, shift))
            case blocks.Items(items, start):
                contents = (self._sections(item, shift) for item in items)
                if start is None:
                    return element("ul", (element("li", each) for each in contents), {"dir": "auto"})
                numbered = (element("li", each, {"value": str(number)}) for number, each in enumerate(contents, start))
                return element("ol", numbered, {"dir": "auto"})

    def _row(self, row: Statement) -> Markup:
        *first, last = cells(row.line)
        contents = [*(self._line(cell, row) for cell in first), self._claim(row, last)]
        return element("tr", (element("td", each) for each in contents), _marks(row))

    def _claim(self, statement: Statement, line: Line) -> Iterator[str]:
        """Its words and, after a finding, where it was said and by whom, and how its check went."""
        yield from self._line(line, statement)
        if not (finding := statement.finding):
            return
        if finding.agent != FOLLOW_UP:
            cited = zip(statement.spans, finding.evidence, strict=True)
            yield from self._pane.citations(statement.spans, [span for span, each in cited if each.by == "match"])
        if statement.standing == "flagged":
            yield from (" ", element("span", [element("b", ["Flagged: "]), finding.flag], {"class": "check"}))
        elif mark := _MARKS.get(statement.standing) or ("" if statement.spans else "no citation"):
            yield from (" ", element("span", [mark], {"class": "check"}))

    def _line(self, line: Line, statement: Statement | None = None) -> Iterator[str]:
        previous = ""
        for run in line:
            match run.kind:
                case "text":
                    yield run.text
                case "code":
                    yield element("code", [run.text])
                case "open":
                    yield Markup(f"<{_EMPHASIS[run.text]}>")
                case "close":
                    yield Markup(f"</{_EMPHASIS[run.text]}>")
                case "unlink" if run.text.removeprefix("mailto:") != previous:
                    # A model can be talked into a link that carries the source away, so its address is only shown.
                    yield element("span", [f" ({run.text})"], {"class": "faint"})
                case "box":  # drawn by the styles, and copied as its text
                    status = "done" if run.text == "x" else "open"
                    box = {"class": f"box {status}", "role": "img", "aria-label": status}
                    yield from (element("span", [f"[{run.text}]"], box), " ")
                case "citation" if not (statement and statement.spans):
                    yield from self._pane.citations(self._places.spans_at(run.text)) or [f" [{run.text}]"]
                case "citation" if statement and statement.finding and statement.finding.agent == FOLLOW_UP:
                    # An earlier item has what was and what is, each with its own evidence. Others have theirs last.
                    yield from self._pane.citations([span for span in statement.spans if span.place == run.text])
            previous = run.text


def _marks(statement: Statement) -> dict[str, str]:
    if not (finding := statement.finding):
        return {}
    classes = dict.fromkeys(["finding", finding.kind, finding.check, statement.standing])
    return {"id": finding.id, "class": " ".join(classes)}
