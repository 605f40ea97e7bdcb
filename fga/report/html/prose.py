"""From a parsed reply to HTML. Each tag is written here, so nothing that a model wrote is live."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup

from fga.agents import FOLLOW_UP
from fga.replies import Document, Places, blocks
from fga.replies.blocks import Block, Heading, Line, Statement, cells
from fga.report.html.pane import Pane, element

_EMPHASIS = {"*": "em", "**": "strong", "~~": "s"}
_MARKS = {"confirmed": "confirmed", "unjudged": "meaning not checked", "advice": "no claim"}
"""Words, since a tick after a task would read as "done"."""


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
