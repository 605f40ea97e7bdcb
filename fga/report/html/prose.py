"""From a parsed reply to HTML. Each tag is written here, so nothing that a model wrote is live."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup, escape

from fga.checks.checker import Checker
from fga.replies import Document
from fga.replies.blocks import (
    Block,
    Code,
    Divider,
    Heading,
    Items,
    Line,
    Paragraph,
    Quote,
    Statement,
    Table,
    cells,
    walk,
)
from fga.replies.writing import flag
from fga.report.html.pane import Pane

_EMPHASIS = {"*": "em", "**": "strong", "~~": "s"}
_MARKS = {"confirmed": "confirmed", "unjudged": "not checked", "advice": "no claim"}
"""Words, since a tick after a task would read as "done"."""
_joined = Markup().join


class Prose:
    def __init__(self, pane: Pane, checker: Checker) -> None:
        self._pane = pane
        self._checker = checker

    def document(self, document: Document, level: int) -> Markup:
        """With its top headings at `level`."""
        top = min((block.level for block in walk(document.blocks) if isinstance(block, Heading)), default=level)
        return _joined(self._sections(document.blocks, level - top))

    def _sections(self, blocks: Iterable[Block], shift: int) -> Iterator[Markup]:
        """A heading and what follows it are one element, so that a filter can hide both."""
        levels: list[int] = []
        for block in blocks:
            if isinstance(block, Heading):
                while levels and levels[-1] >= block.level:
                    levels.pop()
                    yield Markup("</section>")
                levels.append(block.level)
                yield Markup("<section>")
            yield self._block(block, shift)
        yield Markup("</section>") * len(levels)

    def _block(self, block: Block, shift: int) -> Markup:
        match block:
            case Heading(level, line):
                return _element(f"h{min(level + shift, 6)}", self._line(line), dir="auto")
            case Paragraph(statements):
                claims = (_element("span", self._claim(each), **_marks(each)) for each in statements)
                return _element("p", Markup(" ").join(claims))
            case Table(header, rows):
                names = _element("tr", _joined(_element("th", self._line(cell)) for cell in cells(header)))
                table = _element("thead", names) + _element("tbody", _joined(map(self._row, rows)))
                return _element("div", _element("table", table), class_="wide")
            case Code(text, _):
                return _element("pre", _element("code", text))
            case Divider():
                return Markup("<hr>")
            case Quote(blocks):
                return _element("blockquote", _joined(self._sections(blocks, shift)))
            case Items(items, start):
                contents = (_joined(self._sections(item, shift)) for item in items)
                if start is None:
                    return _element("ul", _joined(_element("li", each) for each in contents), dir="auto")
                numbered = (_element("li", each, value=number) for number, each in enumerate(contents, start))
                return _element("ol", _joined(numbered), dir="auto")

    def _row(self, row: Statement) -> Markup:
        *first, last = cells(_without_citations(row))
        contents = [*map(self._line, first), self._line(last) + self._evidence(row)]
        return _element("tr", _joined(_element("td", each) for each in contents), **_marks(row))

    def _claim(self, statement: Statement) -> Markup:
        return self._line(_without_citations(statement)).rstrip() + self._evidence(statement)

    def _evidence(self, statement: Statement) -> Markup:
        """What follows a finding: where it was said and by whom, and how its check went."""
        if not (finding := statement.finding):
            return Markup()
        cited = zip(statement.spans, finding.evidence, strict=True)
        matched = {span for span, evidence in cited if evidence.by == "match"}
        links = self._pane.citations(statement.spans, matched)
        if statement.standing == "flagged":
            links.append(_element("span", _element("b", "Flagged: ") + flag(finding), class_="check"))
        elif mark := _MARKS.get(statement.standing) or ("" if links else "no citation"):
            links.append(_element("span", mark, class_="check"))
        return _joined(" " + link for link in links)

    def _line(self, line: Line) -> Markup:
        return _joined(self._pieces(line))

    def _pieces(self, line: Line) -> Iterator[str]:
        previous = ""
        for run in line:
            match run.kind:
                case "text":
                    yield run.text
                case "code":
                    yield _element("code", run.text)
                case "open":
                    yield Markup("<{}>").format(_EMPHASIS[run.text])
                case "close":
                    yield Markup("</{}>").format(_EMPHASIS[run.text])
                case "unlink" if run.text.removeprefix("mailto:") != previous:
                    # A model can be talked into a link that carries the source away, so its address is only shown.
                    yield _element("span", f" ({run.text})", class_="faint")
                case "box":
                    status = "done" if run.text == "x" else "open"
                    yield _element("span", "", class_=f"box {status}", role="img", aria_label=status)
                case "citation":
                    links = self._pane.citations(self._checker.spans_at(run.text))
                    yield from (" " + link for link in links or [escape(f"[{run.text}]")])
            previous = run.text


def _without_citations(statement: Statement) -> Line:
    """A finding's citations are shown from its spans, which know the very sentence where a place knows only lines."""
    return tuple(run for run in statement.line if run.kind != "citation" or not statement.spans)


def _marks(statement: Statement) -> dict[str, str]:
    if not (finding := statement.finding):
        return {}
    classes = dict.fromkeys(["finding", finding.kind, finding.check, statement.standing])
    return {"id": finding.id, "class_": " ".join(classes)}


def _element(tag: str, content: str, **attributes: object) -> Markup:
    """`content` is escaped unless it is `Markup`. In an attribute's name, `_` is a hyphen or dodges a keyword."""
    pairs = (Markup(' {}="{}"').format(name.rstrip("_").replace("_", "-"), each) for name, each in attributes.items())
    return Markup("<{0}{1}>{2}</{0}>").format(tag, _joined(pairs), content)
