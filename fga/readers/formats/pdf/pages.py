"""What each page of a PDF shows, line by line, with the values of its form and its comments in their places."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fga.readers.file import File, LeftOut, Tally
from fga.readers.formats.writing import box

if TYPE_CHECKING:
    from pypdf import PageObject, PdfReader

_MARGIN = 0.12
"""The share of a page's height, at its top and at its bottom, in which running lines stand."""
_HIDDEN_FLAGS = 2 | 32
_PUSH_BUTTON, _PASSWORD = 1 << 16, 1 << 13
_FILLS = (b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*")
_WHITE = {b"g": [1], b"rg": [1, 1, 1], b"k": [0, 0, 0, 0]}

Matrix = list[float]


@dataclass(eq=False)
class Line:
    y: float
    is_in_margin: bool = False
    pieces: list[tuple[float, str]] = field(default_factory=list)
    """Each with its distance from the left."""

    @cached_property
    def text(self) -> str:
        return " ".join("".join(text for _, text in self.pieces).split())


def pages_of(reader: PdfReader, file: File) -> list[list[Line]]:
    unpacked, written, seen = Tally(file.name), Tally(file.name), set[int]()
    for page in reader.pages:  # unpacking is quick and reading is slow, so all is measured before any is read
        for stream in _streams(page, seen):
            unpacked.add(len(stream.get_data()))
    pages = []
    for page in reader.pages:
        canvas = _Canvas(page, written, file.left_out)
        page.extract_text(visitor_operand_before=canvas.operate, visitor_text=canvas.write)
        written.add(0)  # inside a form, pypdf swallows the refusal
        lines = [line for line in canvas.lines if any(text.strip() for _, text in line.pieces)]
        pages.append(_annotated(lines, page))
    file.left_out.update("attached file" for _ in reader.attachments)
    return pages


def _streams(owner: Any, seen: set[int]) -> Iterator[Any]:
    """A page's drawing instructions, and those of the forms that it uses."""
    contents = _get(owner, "/Contents")
    for each in contents if isinstance(contents, list) else [contents]:
        if each is not None and hasattr(stream := each.get_object(), "get_data"):
            yield stream
    for form in _objects(owner):
        if id(form) not in seen and _get(form, "/Subtype") == "/Form":
            seen.add(id(form))
            yield form
            yield from _streams(form, seen)


def _objects(owner: Any) -> list[Any]:
    return [each.get_object() for each in (_get(_get(owner, "/Resources"), "/XObject") or {}).values()]


def _get(dictionary: Any, key: str) -> Any:
    """An entry, with its reference followed. A PDF may have anything where a dictionary should be."""
    from pypdf.generic import is_null_or_none

    found = dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
    return None if is_null_or_none(found) else found


class _Canvas:
    """Follows pypdf as it reads a page."""

    def __init__(self, page: PageObject, size: Tally, left_out: LeftOut) -> None:
        self.lines: list[Line] = []
        self._size, self._left_out = size, left_out
        self._bottom, self._top = sorted([float(page.mediabox.bottom), float(page.mediabox.top)])
        self._pens = [set[str]()]
        """For each saved state of drawing, what would hide text that is written in it."""
        self._starts_line = True
        # White text shows on a coloured ground, and a scan's recognised text lies on it without ink.
        self._is_blank = not _objects(page)

    def operate(self, operator: bytes, operands: Any, *_: Matrix) -> None:
        pen = self._pens[-1]
        if operator == b"q":
            self._pens.append(pen)
        elif operator == b"Q" and self._pens[1:]:
            self._pens.pop()
        elif operator in (*_WHITE, b"sc", b"scn", b"cs"):
            self._pens[-1] = pen | {"white"} if operands == _WHITE.get(operator) else pen - {"white"}
        elif operator == b"Tr":
            self._pens[-1] = pen | {"no ink"} if operands == [3] else pen - {"no ink"}
        elif operator in (b"sh", b"INLINE IMAGE") or (operator in _FILLS and "white" not in pen):
            self._is_blank = False
        elif operator in (b"Tj", b"TJ", b"'", b'"') and operands and self._is_blank and pen:
            operands[-1] = [] if operator == b"TJ" else b""  # pypdf reports text only after the pen has changed again
            self._left_out.add("hidden text")

    def write(self, text: str, outer: Matrix, inner: Matrix, *_: Any) -> None:
        self._size.add(len(text))
        x, y = (inner[4] * outer[axis] + inner[5] * outer[axis + 2] + outer[axis + 4] for axis in (0, 1))
        margin = (self._top - self._bottom) * _MARGIN
        for index, piece in enumerate(text.split("\n")):
            self._starts_line |= index > 0
            if self._starts_line and piece.strip():
                self.lines.append(Line(y, not self._bottom + margin < y < self._top - margin))
                self._starts_line = False
            if piece and not self._starts_line:
                self.lines[-1].pieces.append((x, piece))


def _annotated(lines: list[Line], page: PageObject) -> list[Line]:
    """A field's value goes beside the words at its height, else after the page with the field's name."""
    by_height, after = sorted(lines, key=lambda line: line.y), []
    for annotation in (each.get_object() for each in _get(page, "/Annots") or ()):
        kind, corners = _get(annotation, "/Subtype"), _get(annotation, "/Rect")
        if (_get(annotation, "/F") or 0) & _HIDDEN_FLAGS or not corners:
            continue
        if kind == "/Widget" and (entered := _entered(annotation)):
            left, bottom, _, top = (float(each.get_object()) for each in corners)
            index = bisect_left(by_height, min(bottom, top) - 3, key=lambda line: line.y)
            if index < len(by_height) and by_height[index].y < max(bottom, top) - 2:
                line = by_height[index]
                line.is_in_margin = False
                line.pieces.insert(bisect_left(line.pieces, left, key=lambda piece: piece[0]), (left, f" {entered} "))
            else:
                label = _inherited(annotation, "/TU") or _inherited(annotation, "/T") or "Field"
                after.append(f"{entered}{label}" if entered in (box(True), box(False)) else f"{label}: {entered}")
        elif kind not in ("/Widget", "/Link", "/Popup") and (comment := _get(annotation, "/Contents")):
            after.append(f"(Comment by {_get(annotation, '/T') or 'a reader'}: {comment})")
    return [*lines, *(Line(-100.0 * row, pieces=[(0, text)]) for row, text in enumerate(after, 1))]


def _entered(widget: Any) -> str:
    value, flags = _inherited(widget, "/V"), _inherited(widget, "/Ff") or 0
    if flags & (_PUSH_BUTTON | _PASSWORD):
        return ""
    if _inherited(widget, "/FT") == "/Btn":
        return box((_get(widget, "/AS") or value) not in (None, "", "/Off"))
    values = value if isinstance(value, list) else [value]
    shown = {each[0]: each[1] for each in _inherited(widget, "/Opt") or () if isinstance(each, list) and each[1:]}
    return ", ".join(str(shown.get(each, each)) for each in values if isinstance(each, str)).strip()


def _inherited(widget: Any, key: str) -> Any:
    for _ in range(16):  # parents may go in a circle
        if (found := _get(widget, key)) is not None:
            return found
        widget = _get(widget, "/Parent")
    return None
