"""A Word document as Markdown, with its tracked changes accepted.

The DOCX libraries drop check boxes, equations, headers or list numbers in silence, so this walks the XML.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from fga.readers.file import File, Tally
from fga.readers.formats.archive import Package
from fga.readers.formats.office.docx.styles import Styles, is_on, value
from fga.readers.formats.speech import prose
from fga.readers.formats.writing import WIDEST_CELL, box, raised, struck, table
from fga.sources.source import Source
from fga.text import regex

_MAIN = regex(r"word/document\d*\.xml")
_MARGIN = regex(r"word/(header|footer)\d*\.xml")
_PAGE_NUMBER = regex(r"(?i)\W*(page\W*)?\d*(\W*of\W*\d*)?\W*")
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"pic": "picture", "imagedata": "picture", "chart": "chart", "relIds": "diagram", "altChunk": "embedded file"}
_WINGDINGS = {"A8": "☐", "6F": "☐", "71": "☐", "FE": "☑", "FD": "☒", "78": "☒", "FC": "✓", "FB": "✗", "E0": "→"}
_SYMBOL = {"6D": "μ", "B1": "±", "A3": "≤", "B3": "≥", "B0": "°", "B4": "×", "2D": "-", "44": "Δ", "57": "Ω"}
_MARKS = {"struck": struck, "raised": raised}
_BETWEEN = {"func": " ", "mr": ", ", "m": "; ", "eqArr": "; "}


def read(file: File) -> Source | None:
    if not (main := min(filter(_MAIN.fullmatch, file.parts), default=None)):
        return None
    package = Package(file)
    text = "\n\n".join(_Document(package, file).whole(main))
    return prose(file, text, package.xml("docProps/core.xml").findtext("title", ""))


class _Document:
    def __init__(self, package: Package, file: File) -> None:
        self._package, self._file = package, file
        self._styles = Styles(package.xml("word/styles.xml"), package.xml("word/numbering.xml"))
        self._notes = {
            (f"{kind}Reference", note.get("id")): note
            for kind in ("footnote", "endnote", "comment")
            for note in package.xml(f"word/{kind}s.xml")
        }
        self._footnotes: list[Element] = []
        self._asides: list[str] = []
        """The comments and text boxes of the block being read. They follow it, so that no sentence is split."""
        self._size = Tally(file.name)

    def whole(self, main: str) -> Iterator[str]:
        yield from self._margins("header")
        yield from self._blocks(self._package.xml(main))
        for number, note in enumerate(self._footnotes, 1):
            yield f"[^{number}]: {self._line(note)}"
        yield from self._margins("footer")

    def _margins(self, kind: str) -> Iterable[str]:
        """Each different header or footer, once."""
        parts = sorted(part for part in self._file.parts if (match := _MARGIN.fullmatch(part)) and match[1] == kind)
        lines = (self._line(self._package.xml(part)) for part in parts)
        return dict.fromkeys(f"(Page {kind}: {line})" for line in lines if not _PAGE_NUMBER.fullmatch(line[:40]))

    def _line(self, element: Element) -> str:
        return " ".join(" ".join(self._blocks(element)).split())

    def _blocks(self, parent: Element) -> Iterator[str]:
        for child in self._shown(parent):
            if child.tag in ("p", "tbl"):
                outer, self._asides = self._asides, []
                text = self._paragraph(child) if child.tag == "p" else table(self._rows(child), self._file)
                asides, self._asides = self._asides, outer
                yield from filter(str.strip, [text, *asides])
            else:
                yield from self._blocks(child)

    def _shown(self, parent: Element) -> Iterator[Element]:
        """The children that Word shows."""
        for child in parent:
            if child.tag in _UNREAD:
                self._file.left_out[_UNREAD[child.tag]] += 1
            elif child.tag in ("del", "moveFrom") or (child.tag == "tr" and child.find("trPr/del") is not None):
                self._file.left_out.add("deleted text")
            elif child.tag == "AlternateContent":  # the same thing, for several versions of Word
                yield from child[:1]
            elif not child.tag.endswith("Pr"):
                yield child

    def _within(self, parent: Element, tag: str) -> Iterator[Element]:
        """Rows or cells, which may be wrapped in content controls."""
        for child in self._shown(parent):
            yield from [child] if child.tag == tag else self._within(child, tag)

    def _rows(self, element: Element) -> Iterator[list[str | None]]:
        for index, row in enumerate(self._within(element, "tr")):
            cells: list[str | None] = [""] * min(int(value(row, "trPr/gridBefore") or 0), WIDEST_CELL)
            for cell in self._within(row, "tc"):
                is_merged = index and cell.find("tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                cells.append(None if is_merged else "\n\n".join(self._blocks(cell)))
                cells += [""] * (min(int(value(cell, "tcPr/gridSpan") or 1), WIDEST_CELL) - 1)
            yield cells

    def _paragraph(self, paragraph: Element) -> str:
        pieces = groupby(self._pieces(paragraph, paragraph), key=lambda piece: piece[1])
        text = "".join(_MARKS.get(look, str)("".join(text for text, _ in same)) for look, same in pieces).strip()
        text = text and self._styles.marked(paragraph, text)
        self._size.add(len(text))
        return text

    def _pieces(self, parent: Element, paragraph: Element, look: str = "") -> Iterator[tuple[str, str]]:
        """Text, and how it looks. Word splits even a word into runs, so marks are added once they are joined."""
        for child in self._shown(parent):
            if child.tag == "r":
                if (run_look := self._styles.look(child, paragraph)) != "hidden":
                    yield from self._pieces(child, paragraph, run_look)
                elif child.find("t") is not None:
                    self._file.left_out.add("hidden text")
            elif (text := self._inline(child)) is not None:
                yield text, look if child.tag == "t" else ""
            else:
                yield from self._pieces(child, paragraph, look)

    def _inline(self, element: Element) -> str | None:
        """The text of one thing in a paragraph, or None if it only holds other things."""
        match element.tag:
            case "t":
                return element.text or ""
            case "oMath":
                return _equation(element)
            case "sdt" if element.find("sdtPr/checkbox") is not None:
                return box(is_on(element.find("sdtPr/checkbox/checked")))
            case "checkBox":
                return box(is_on(next(element.iter("checked"), element.find("default"))))
            case "ddList":
                entries = [entry.get("val", "") for entry in element.iter("listEntry")]
                return "".join(entries[int(value(element, "result") or 0) :][:1])
            case "sym":
                signs = {"Wingdings": _WINGDINGS, "Symbol": _SYMBOL}.get(element.get("font", ""), {})
                if not (sign := signs.get(element.get("char", "")[-2:].upper(), "")):
                    self._file.left_out["symbol"] += 1
                return sign
            case "txbxContent":
                blocks = list(self._blocks(element))
                self._asides += blocks
                return ""
        if (note := self._notes.pop((element.tag, element.get("id")), None)) is None:
            return _SIGNS.get(element.tag)
        if note.tag == "comment":
            comment = f"(Comment by {note.get('author') or 'a reader'}: {self._line(note)})"
            self._asides.append(comment)
            return ""
        self._footnotes.append(note)
        return f"[^{len(self._footnotes)}]"


def _equation(element: Element) -> str:
    """On one line, as a person would type it."""
    if element.tag == "t":
        return element.text or ""
    if element.tag == "del" or element.tag.endswith("Pr"):
        return ""
    parts = [_equation(child) for child in element if not child.tag.endswith("Pr")]
    text = "".join(parts)
    match element.tag:
        case "f":
            return ("¦" if value(element, "fPr/type") == "noBar" else "/").join(map(_grouped, parts))
        case "sup" if text:
            return f"^{_grouped(text)}"
        case "sub" | "lim" if text:
            return f"_{_grouped(text)}"
        case "rad" if parts:
            return f"{_grouped(parts[-1])}^(1/{parts[0]})" if parts[1:] and parts[0] else f"√{_grouped(text)}"
        case "nary" if parts:
            return f"{value(element, 'naryPr/chr') or '∫'}{''.join(parts[:-1])} {parts[-1]}"
        case "d":
            opening, closing = value(element, "dPr/begChr"), value(element, "dPr/endChr")
            return f"{'(' if opening is None else opening}{', '.join(parts)}{')' if closing is None else closing}"
    return _BETWEEN.get(element.tag, "").join(parts)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"
