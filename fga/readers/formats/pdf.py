"""A PDF's text and form values, without its running headers, hyphenation and ligatures, cited by page."""

from __future__ import annotations

import logging
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from fga.errors import InputError
from fga.readers.file import File, LeftOut, Tally, locked
from fga.readers.formats.writing import box, finished, labelled
from fga.sources.source import Source
from fga.text import regex

if TYPE_CHECKING:
    from pypdf import PageObject, PdfReader


_START = regex(rb"%PDF-\d\.\d")
_LIGATURE = regex("[\ufb00-\ufb06]")
_PAGE_NUMBER = regex(r"(?i)\W*(?:page|p\.|seite|página) *\d+(?: *(?:of|von|de|sur|/) *\d+)?\W*")
_BROKEN_WORD = regex(r"(?<![\w-])([\w-]*[^\W\d])([-\u2010\xad])$")
_WORD = regex(r"\w+(?:-\w+)*")
_REST_OF_WORD = regex(rf"(?!(?:and|or|und|oder)\b){_WORD.pattern}")
_ALWAYS_HYPHENATED = {"well", "self", "non", "half", "cross", "high", "low", "long", "short", "full", "third"}
_MARGIN = 0.12
"""The share of a page's height, at its top and at its bottom, in which running lines stand."""
_HIDDEN_FLAGS = 2 | 32
_PUSH_BUTTON, _PASSWORD = 1 << 16, 1 << 13
_FILLS = (b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*")
_WHITE = {b"g": [1], b"rg": [1, 1, 1], b"k": [0, 0, 0, 0]}

Matrix = list[float]


def read(file: File) -> Source | None:
    start = _START.search(file.data[:1024])
    # A text may mention the signature. A PDF has an ending too.
    if not start or (start.start() and not (b"endobj" in file.data and b"%%EOF" in file.data[-1024:])):
        return None
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs every oddity that it copes with
    reader = PdfReader(BytesIO(file.data[start.start() :]))
    if reader.is_encrypted and not reader.decrypt(""):
        raise locked(file.name)
    pages = _pages(reader, file)
    if not any(pages):
        raise InputError(f"{file.name} has no text: it is probably scanned.", "Run OCR on it first, e.g. ocrmypdf.")
    if blank := ", ".join(str(number) for number, page in enumerate(pages, 1) if not page):
        file.notes.append(f"{file.name} has pages with no text, perhaps scanned, which were not read: {blank}.")
    bodies = _without_running_lines(pages)
    if sum(map(len, bodies)) < sum(map(len, pages)):
        file.left_out.add("running headers, footers and page numbers")
    return labelled(file, ((finished(text), f"p. {number}") for number, text in _unhyphenated(list(_flow(bodies)))))


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """A running line stands in the margin, at one height, on many pages. Left and right pages may differ."""
    forms = [{line: _forms(line, number) for line in _margins(page)} for number, page in enumerate(pages)]
    uses = Counter(form for page in forms for form in set().union(*page.values()))
    running = {form for form, count in uses.items() if count >= max(2, min(4, (len(pages) + 1) // 2))}
    gone = {
        line
        for page in forms
        for line, its_forms in page.items()
        if its_forms & running or _PAGE_NUMBER.fullmatch(line.text)
    }
    return [[line for line in page if line not in gone] or page for page in pages]


def _margins(page: list[Line]) -> Iterator[Line]:
    """The short lines at the top and the bottom that stand apart, as a table's repeated first row does not."""
    lines = sorted(page, key=lambda line: line.y)
    gaps = sorted(above.y - below.y for below, above in pairwise(lines))
    wide = min(1.3 * gaps[len(gaps) // 2], 30) if gaps else 0
    for side in (lines, lines[::-1]):
        outer = list(takewhile(lambda line: line.is_in_margin, side))
        while 0 < len(outer) < len(side) and abs(outer[-1].y - side[len(outer)].y) < wide:
            outer.pop()
        yield from (line for line in outer if len(line.text) < 200)


def _forms(line: Line, page: int) -> set[tuple[int, str]]:
    """What a line has in common with its like on other pages: its height, and its words but for a page number."""
    text = line.text
    # "Invoice 2" counts up as well, so a number needs to be alone, to be called a page, or to go with a title.
    is_counted = len(words := re.findall(r"[^\W\d]+", text)) != 1 or words[0].lower() in ("page", "of")
    numbers = re.finditer(r"(?<![\d.,])\d{1,4}(?![\d.,])", text) if is_counted else ()
    counted = (f"{text[: each.start()]}<page{int(each[0]) - page:+}>{text[each.end() :]}" for each in numbers)
    return {(round(line.y / 4), wording) for wording in (text, *counted)}


def _flow(pages: list[list[Line]]) -> Iterator[tuple[int, str]]:
    """Each line with its page. An empty line parts paragraphs, and pages unless a sentence runs on."""
    last = ""
    for number, page in enumerate(pages, 1):
        gaps = [above.y - below.y for above, below in pairwise(page)]
        usual = min(Counter(round(gap) for gap in gaps if gap > 4).most_common(2), default=(0, 0))[0]
        for line, gap in zip(page, [None, *gaps], strict=False):
            is_parted = gap is None or gap > 1.4 * usual > 0
            runs_on = not last.endswith((".", "!", "?", ":", "。")) and (line.text[0].islower() or last[-1:] in ",-")
            if last and is_parted and not runs_on:
                yield number, ""
            yield number, (last := _LIGATURE.sub(lambda sign: normalize("NFKC", sign[0]), line.text))


def _unhyphenated(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A broken word is put together on its second line. The document's other words say if its hyphen is its own."""
    words = Counter(word for _, text in lines for word in _WORD.findall(text.lower()))
    carried = ""
    for (number, text), (_, following) in pairwise([*lines, (0, "")]):
        whole, text, carried = text, carried + text, ""
        broken = _BROKEN_WORD.search(whole, max(0, len(whole) - 80))
        rest = _REST_OF_WORD.match(following)
        if broken and rest and len(text) > len(broken[0]) and " " in whole:
            head, tail = broken[1].lower(), rest[0].lower()
            are_words = head in _ALWAYS_HYPHENATED or "-" in head + tail or min(words[head], words[tail]) > 1
            is_compound = words[f"{head}-{tail}"] or (not words[head + tail] and (are_words or not rest[0].islower()))
            text = text.removesuffix(broken[0])
            carried = broken[1] + ("-" if is_compound and broken[2] != "\xad" else "")
        yield number, text


@dataclass(eq=False)
class Line:
    y: float
    is_in_margin: bool = False
    pieces: list[tuple[float, str]] = field(default_factory=list)
    """Each with its distance from the left."""

    @cached_property
    def text(self) -> str:
        return " ".join("".join(text for _, text in self.pieces).split())


def _pages(reader: PdfReader, file: File) -> list[list[Line]]:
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
