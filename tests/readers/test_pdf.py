"""A PDF reads as it looks."""

from io import BytesIO

import pytest
from fpdf import FPDF
from pypdf import PdfWriter
from support.documents import CASES, case

from fga import InputError
from fga.readers import from_bytes
from fga.sources import Span

pytestmark = pytest.mark.quick


def drawn(*pages):
    """Each page is a function that draws it, or its lines by their distance from the top in millimetres."""
    document = FPDF()
    document.set_font("Helvetica")
    for page in pages:
        document.add_page()
        for top, text in page(document) or () if callable(page) else page.items():
            document.text(20, top, text)
    return from_bytes(bytes(document.output()), "a.pdf")


def test_a_form_keeps_its_values():
    assert "Amount claimed: 7350 euros" in case("form.pdf").text


def test_a_sentence_runs_on_past_the_running_header():
    source = case("running-header.pdf")
    start = source.text.index("decided")

    assert "decided to close the south slipway" in " ".join(source.text.split())
    assert "Harbour Trust" not in source.text
    assert "Page" not in source.text
    assert Span(source, start, start + 34).place == "running-header.pdf p. 1-2"
    assert "running headers" in source.notice


def test_lines_that_only_look_alike_stay():
    source = drawn(
        *({15: f"Invoice {n}", 100: "Paid in full.", 280: f"Total due {n * 70}", 290: f"{n}"} for n in (1, 2, 3))
    )

    assert [line for line in source.text.split("\n") if line][3:6] == ["Invoice 2", "Paid in full.", "Total due 140"]
    assert source.text.endswith("Total due 210")


def test_a_tables_repeated_first_row_is_no_running_header():
    page = {20: "Pier Owed Paid"} | {26 + 6 * row: f"North {row} 40" for row in range(9)}

    assert drawn(page, page, page).text.count("Pier Owed Paid") == 3


def test_hyphens_and_ligatures_go_but_a_compound_keeps_its_hyphen():
    lines = ["It is a well-", "known fault of the north-", "east pier, in pre-", "and post-war north-east walls."]

    assert "maintenance before the firewall" in case("hyphen-ligature.pdf").text
    assert " ".join(drawn({100 + 5 * row: line for row, line in enumerate(lines)}).text.split()) == (
        "It is a well-known fault of the north-east pier, in pre- and post-war north-east walls."
    )


@pytest.mark.parametrize(("has_ground", "shown"), [(False, ["Seen."]), (True, ["White.", "Seen."])])
def test_white_text_is_read_only_where_it_can_be_seen(has_ground, shown):
    def page(document):
        if has_ground:
            document.rect(10, 90, 100, 15, "F")
        document.set_text_color(255)
        document.text(20, 100, "White.")
        document.set_text_color(0)
        document.text(20, 110, "Seen.")

    source = drawn(page)

    assert source.text.split() == shown
    assert ("hidden text" in source.notice) != has_ground


def test_a_comment_is_read():
    def page(document):
        document.text(20, 100, "The fee is 400.")
        document.text_annotation(20, 100, "Now 900.")

    assert drawn(page).text.endswith("(Comment by a reader: Now 900.)")


def locked(password):
    writer = PdfWriter(clone_from=CASES / "form.pdf")
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(data := BytesIO())
    return data.getvalue()


def test_an_empty_password_and_bytes_before_the_start_are_no_obstacle():
    assert from_bytes(locked(""), "stdin").text == case("form.pdf").text
    assert from_bytes(b"HTTP/1.1 200 OK\r\n\r\n" + locked(""), "stdin").text == case("form.pdf").text
    assert from_bytes(b"A PDF has %PDF-1.7 and %%EOF", "a.txt").text.startswith("A PDF")
    with pytest.raises(InputError, match="password"):
        from_bytes(locked("secret"), "a.pdf")
