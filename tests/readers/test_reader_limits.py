"""Files that are too big once expanded, and files that are damaged."""

import zipfile
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject
from support.documents import CASES, book, open_document, paragraph, word, zipped

from fga import InputError
from fga.readers import from_bytes
from fga.sources import cut

pytestmark = pytest.mark.quick

MARKUP = """<table> <tr> <td> <td/rowspan=3> </table> <ol> <li> <pre> </pre> <h1> <a> <select> <p> <div/hidden>
    <nav> <!-- --> ``` ` %% --- title: , ; " \\ { } [ ] : ;base64, From: =?utf-8?q? Content-Type: word é"""
DAMAGED = "form.pdf mail-qp.eml book.epub footnote.docx page-chrome.html obsidian.md"
OFFICE = "deck.pptx budget.xlsx minutes.odt note.rtf whatsapp-export.zip"


def workbook(cells):
    sheets = Workbook()
    for (row, column), value in cells.items():
        sheets.active.cell(row, column, value)
    sheets.save(data := BytesIO())
    return data.getvalue()


def swollen_pdf():
    writer, stream = PdfWriter(clone_from=CASES / "running-header.pdf"), DecodedStreamObject()
    stream.set_data(b"(word) Tj " * 4000)
    for page in writer.pages:
        page.replace_contents(stream.flate_encode())
    writer.write(data := BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: word(paragraph("word " * 30_000)),
        lambda: book(dict.fromkeys("abc", "word " * 8000), "abc"),
        lambda: b"<html><table><tr><td rowspan=200>" + b"word " * 200 + b"<tr><td>1" * 200,
        swollen_pdf,
        lambda: zipped({"ppt/presentation.xml": " " * 200_000}),
        lambda: workbook({(n, column): 1 for n in range(2, 300) for column in (1, n)}),
        lambda: open_document("<table-row number-rows-repeated='9999999999'><p>x</p></table-row>"),
        lambda: zipped(dict.fromkeys("abc", "word " * 8000)),
        lambda: zipped(dict.fromkeys("abc", word(paragraph(" " * 40_000 + "x")))),
    ],
    ids=["DOCX", "EPUB", "merged cell", "PDF", "PPTX", "sparse sheet", "repeated row", "ZIP", "documents in a ZIP"],
)
def test_the_limit_holds_for_what_a_file_expands_to(make, monkeypatch):
    monkeypatch.setattr("fga.readers.file.SIZE_LIMIT", 100_000)

    with pytest.raises(InputError, match="expands to more than the limit"):
        from_bytes(make(), "stdin")


def read_or_refuse(data, name):
    with suppress(InputError):
        source = from_bytes(data, name)
        assert "\n" not in source.notice
        assert len(source.marks) in (0, source.text.count("\n") + 1)
        assert "".join("".join(passage.text for passage in cut(source)).split()) == "".join(source.text.split())


@given(
    st.lists(st.sampled_from([*MARKUP.split(), " ", "\n", "\r", "\t"]), max_size=60),
    st.sampled_from(["a.html", "a.md", "a.csv", "a.json", "a.eml", "a.ipynb", "stdin"]),
)
def test_any_markup_is_read_or_refused(pieces, name):
    read_or_refuse("".join(pieces).encode(), name)


@given(
    st.sampled_from(DAMAGED.split() + OFFICE.split()),
    st.floats(0, 1),
    st.integers(0, 40),
    st.binary(max_size=4),
)
def test_a_damaged_file_is_read_or_refused(name, where, lost, added):
    def damaged(data):
        start = int(len(data) * where)
        return data[:start] + added + data[start + lost :]

    read_or_refuse(damaged((CASES / name).read_bytes()), name)
    if zipfile.is_zipfile(CASES / name):
        with zipfile.ZipFile(CASES / name) as archive:
            read_or_refuse(zipped({part: damaged(archive.read(part)) for part in archive.namelist()}), name)
