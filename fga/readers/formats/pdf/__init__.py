"""A PDF's text without its running headers, hyphenation and ligatures, cited by page."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise, takewhile
from unicodedata import normalize

from fga.errors import InputError
from fga.readers.file import File, locked
from fga.readers.formats.pdf.pages import Line, pages_of
from fga.readers.formats.writing import finished, labelled
from fga.sources.source import Source
from fga.text import regex

_START = regex(rb"%PDF-\d\.\d")
_LIGATURE = regex("[\ufb00-\ufb06]")
_PAGE_NUMBER = regex(r"(?i)\W*(?:page|p\.|seite|página) *\d+(?: *(?:of|von|de|sur|/) *\d+)?\W*")
_BROKEN_WORD = regex(r"(?<![\w-])([\w-]*[^\W\d])([-\u2010\xad])$")
_WORD = regex(r"\w+(?:-\w+)*")
_REST_OF_WORD = regex(rf"(?!(?:and|or|und|oder)\b){_WORD.pattern}")
_ALWAYS_HYPHENATED = {"well", "self", "non", "half", "cross", "high", "low", "long", "short", "full", "third"}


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
    pages = pages_of(reader, file)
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
