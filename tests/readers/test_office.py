"""Decks, workbooks, OpenDocument texts and rich text read as they look."""

import sys
from datetime import date, datetime
from io import BytesIO

import pptx
import pytest
from openpyxl import Workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS
from support.documents import CASES, case, open_document, zipped

from fga import InputError
from fga.readers import from_bytes
from fga.replies.places import Places
from fga.sources import Span

pytestmark = pytest.mark.quick


def saved(document, name):
    document.save(data := BytesIO())
    return from_bytes(data.getvalue(), name)


def place(source, words):
    return Span(source, source.text.index(words), source.text.index(words) + len(words)).place


def test_a_deck_has_its_notes_groups_and_tables_and_is_cited_by_slide():
    source = case("deck.pptx")

    assert source.text.startswith(
        "# Studio plan\n\n- Repair the big kiln\n- Add a Sunday class\n\n(Speaker's notes: Say"
    )
    assert "Step one: order the relay" in source.text
    assert source.text.endswith("| Item | Cost |\n| --- | --- |\n| Relay | €85 |\n| Shelves | €240 |")
    assert (place(source, "landlord"), place(source, "€240")) == ("deck.pptx slide 1", "deck.pptx slide 2")
    assert source.notice == "Left out of deck.pptx: the hidden slide 3."


def test_a_slide_keeps_its_number_and_shows_what_the_audience_sees():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    seen, unseen = (shapes.add_textbox(0, 0, 9, 9) for _ in range(2))
    seen.text_frame.text, unseen.text_frame.text = "400", "no"
    seen.element.xpath(".//a:r")[0].get_or_add_rPr().set("strike", "sngStrike")
    unseen.element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    grid = shapes.add_table(2, 2, 0, 0, 9, 9).table
    grid.cell(0, 0).text, grid.cell(1, 1).text = "North", "5"
    grid.cell(0, 0).merge(grid.cell(1, 0))

    source = saved(deck, "a.pptx")

    assert source.text == "# Slide 2\n\n~~400~~\n\n| North |  |\n| --- | --- |\n| North | 5 |"
    assert (place(source, "400"), source.notice) == ("a.pptx slide 2", "Left out of a.pptx: 1 hidden shape.")


def test_a_workbook_is_a_table_for_each_sheet_and_is_cited_by_row():
    source = case("budget.xlsx")

    assert source.text.startswith("# Repairs\n\n| Item | Cost | Rise | Due |")
    assert "| Relay | €85.00 | 7.5% | 2026-03-19 |" in source.text
    assert source.text.endswith("| Total | €1,325.50 |  |  |")
    assert place(source, "€1,240.50") == "budget.xlsx sheet 1 row 3"
    assert source.notice == "Left out of budget.xlsx: the hidden sheet Scratch."


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1240.5, "#,##0.00\\ [$€-407]", "1,240.50 €"),
        (-1240.5, "#,##0_);[Red]\\(#,##0\\)", "(1,241)"),
        (1240.5, BUILTIN_FORMATS[44], "$1,240.50"),
        (501, "00000", "00501"),
        (3, '0 "Std."', "3 Std."),
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (True, "General", "TRUE"),
        (1.5, "[h]:mm", "36:00"),
        (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (date(2026, 3, 4), "DD.MM.YYYY", "04.03.2026"),
        (datetime(2026, 3, 4, 14, 5, 50), "d mmm yyyy h:mm AM/PM", "4 Mar 2026 2:05 PM"),
        ("two_x000D_\nlines", "@", "two lines"),
    ],
)
def test_a_cell_reads_as_excel_shows_it(value, code, shown):
    book = Workbook()
    book.active.cell(1, 1, value).number_format = code

    assert saved(book, "a.xlsx").text == f"# Sheet\n\n{shown}"


def test_a_range_of_slides_or_rows_leads_back_to_its_text():
    book = Workbook()
    for sheet in (book.active, book.create_sheet("More")):
        for number in range(1, 5):
            sheet.append([f"{sheet.title}{number}", number])
    sheets = saved(book, "a.xlsx")

    for source, first, last, cited in [
        (case("deck.pptx"), "landlord", "€240", "deck.pptx slide 1-2"),
        (sheets, "More2", "More3", "a.xlsx sheet 2 row 2-3"),
        (sheets, "Sheet3", "More2", "a.xlsx sheet 1 row 3-sheet 2 row 2"),
    ]:
        start, end = source.text.index(first), source.text.index(last) + len(last)
        [span] = Places([source]).spans_at(Span(source, start, end).place)
        assert span.place == cited
        assert span.start <= start < end <= span.end


def test_a_sheet_with_a_title_gaps_and_hidden_cells():
    book = Workbook()
    sheet = book.active
    for row in (["Fees"], ["Pier", "Key", "Owed"], ["North", "no", 1], [None, "no", 2], ["no"], ["Sum", None, "=C3"]):
        sheet.append(row)
    sheet["XFD1048576"] = "Far"
    sheet.merge_cells("A3:A4")
    sheet.row_dimensions[5].hidden = sheet.column_dimensions["B"].hidden = True

    source = saved(book, "a.xlsx")

    assert source.text.split("\n")[2:] == [
        "Fees",
        "",
        "| Pier | Owed |  |",
        "| --- | --- | --- |",
        "| North | 1 |  |",
        "| North | 2 |  |",
        "| Sum |  |  |",
        "|  |  | Far |",
    ]
    assert place(source, "Far") == "a.xlsx sheet 1 row 1048576"
    assert source.notice == "Left out of a.xlsx: 1 uncalculated formula, 1 hidden row, 1 hidden column."


def test_an_open_document_has_its_headings_lists_and_tables():
    assert case("minutes.odt").text == (
        "# Studio minutes\n\nThe kiln controller failed twice last week.\n\n"
        "- Ravi orders the relay.\n- Wen tells the students.\n\n| Fund | Left |\n| --- | --- |\n| Repairs | €300 |"
    )


@pytest.mark.parametrize(
    ("body", "shown", "left_out"),
    [
        ("<p>By<s/>2026-03-04, 1 &lt;b&gt; 2</p>", "By 2026-03-04, 1 <b> 2", ""),
        (
            "<p>Pay <span style-name='X'>400</span> 900<span style-name='H'>no</span></p>",
            "Pay ~~400~~ 900",
            "hidden text.",
        ),
        ("<tracked-changes><a><deletion><p>no</p></deletion></a></tracked-changes><p>A</p>", "A", "deleted text."),
        (
            "<p>A<note><note-citation>i</note-citation><note-body><p>B</p></note-body></note></p>",
            "A[^1]\n\n[^1]: B",
            "",
        ),
        (
            "<list style-name='N'><list-item><p>A</p></list-item></list><p>B</p>"
            "<list style-name='N' continue-numbering='true'><list-item><p>C</p></list-item></list>",
            "1. A\n\nB\n\n2. C",
            "",
        ),
        (
            "<table><table-row><table-cell number-columns-repeated='2'><p>A</p></table-cell></table-row></table>",
            "| A | A |\n| --- | --- |",
            "",
        ),
    ],
)
def test_an_open_document_reads_as_it_looks(body, shown, left_out):
    styles = """<style name="H"><text-properties display="none"/></style>
        <style name="X"><text-properties text-line-through-style="solid"/></style>
        <list-style name="N"><list-level-style-number level="1"/></list-style>"""

    source = from_bytes(open_document(body, styles), "a.odt")

    assert (source.text, source.notice.partition(": ")[2]) == (shown, left_out)


@pytest.mark.parametrize(
    ("body", "shown", "left_out"),
    [
        (rb"\ansicpg1251 \'c4\'e0 " + "нет".encode("cp1251"), "Да нет", ""),
        (rb"\u-10179?\u-8704? C:\\v \{a\}", "😀 C:\\v {a}", ""),
        (rb"A {\v no {\b no}}\v no\v0 B", "A B", "hidden text."),
        (rb"Pay {\deleted 300 }{\strike 400 }900", "Pay ~~400~~ 900", "deleted text."),
        (rb"A{\pict\bin2 }}} B", "A B", "pictures."),
        (rb'{\field{\*\fldinst{HYPERLINK "u"}}{\fldrslt A}} or ' * 2, "A or A or", ""),
        (
            rb"A\par\intbl a\cell b\cell\row c\par d\cell 1\cell\row\pard B",
            "A\n\n| a | b |\n| --- | --- |\n| c d | 1 |\n\nB",
            "",
        ),
    ],
)
def test_rich_text_reads_as_it_looks(body, shown, left_out):
    source = from_bytes(rb"{\rtf1 " + body + b"}", "a.rtf")

    assert (source.text, source.notice.partition(": ")[2]) == (shown, left_out)


def test_a_pattern_is_given_the_words_of_rich_text(machine, server):
    machine.run("-p", "key_points", CASES / "note.rtf")

    assert "The relay costs €85.\n\nRenée will fit it" in server.take()[0].text


@pytest.mark.parametrize("name", ["deck.pptx", "budget.xlsx", "minutes.odt", "note.rtf", "whatsapp-export.zip"])
def test_the_content_decides_and_a_torn_file_is_named(name):
    data = (CASES / name).read_bytes()

    assert from_bytes(data, "stdin").text == case(name).text
    with pytest.raises(InputError, match=f"{name} is not a readable {name.partition('.')[2].upper()} file"):
        from_bytes(data[:-30], name)


@pytest.mark.parametrize(
    "data",
    [
        b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
        zipped({"content.xml": "?", "META-INF/manifest.xml": "<a><b><encryption-data/></b></a>"}),
    ],
    ids=["Office", "OpenDocument"],
)
def test_a_password_is_named(data):
    with pytest.raises(InputError, match=r"password.*Save a copy"):
        from_bytes(data, "stdin")


@pytest.mark.parametrize(
    ("name", "module"), [("deck.pptx", "pptx.package"), ("budget.xlsx", "xlfmt"), ("note.rtf", "striprtf.striprtf")]
)
def test_a_missing_extra_is_named(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)

    with pytest.raises(InputError, match="'documents' extra"):
        case(name)


def test_a_text_box_that_has_an_equation_is_read():
    deck = pptx.Presentation()
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9)
    box.text_frame.text = "The load is"
    space = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
    outer, choice = (box.element.makeelement(space + name) for name in ("AlternateContent", "Choice"))
    box.element.addprevious(outer)
    outer.append(choice)
    choice.append(box.element)

    assert saved(deck, "a.pptx").text.endswith("The load is")


def test_a_long_number_in_a_text_cell_keeps_its_digits():
    book = Workbook()
    book.active.cell(1, 1, 4006381333931).number_format = "@"

    assert "4006381333931" in saved(book, "a.xlsx").text


def test_a_cell_of_two_paragraphs_from_textedit_stays_in_its_table():
    data = b"{\\rtf1\\pard\\intbl Item\\cell Cost\\cell\\row\\pard\\intbl Roof\\\nand gutter\\cell 420\\cell\\row}"

    assert from_bytes(data, "a.rtf").text == "| Item | Cost |\n| --- | --- |\n| Roof and gutter | 420 |"
