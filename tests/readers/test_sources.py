"""Inputs as people really save them."""

import subprocess
from io import BytesIO
from random import Random

import docx
import pytest
from fpdf import FPDF
from support.documents import CASES
from support.machine import FGA, NOTE

from fga import InputError
from fga.readers import from_bytes, from_text, read
from fga.sources import cut

pytestmark = pytest.mark.quick

TEXT = "Café notes\n\nThe résumé costs €5 – “too much”, said Zoë.\nWe agreed to wait.\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \r\r\n"])
def test_every_way_of_saving_gives_the_same_text(encoding, line_end):
    assert from_bytes(TEXT.replace("\n", line_end).encode(encoding), "a.txt").text == TEXT.strip()


def test_a_file_a_pipe_and_a_process_substitution_give_the_same_prompts(machine, server):
    def prompts():
        return sorted(request.text for request in server.take())

    machine.analyze()
    clean = prompts()
    windows = machine.write("windows.txt", NOTE.read_text().replace("\n", "\r\n").encode("utf-16"))
    for command in (f"{FGA} analyze --no-cache <{windows}", f"{FGA} analyze --no-cache <(/bin/cat {windows})"):
        subprocess.run(["/bin/bash", "-c", command], env=machine.env, check=True, capture_output=True)
        assert prompts() == clean


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("会议决定下周发布新版本。", "gb2312"),
        ("Встреча перенесена", "cp1251"),
        ("Spotkanie zostało przełożone", "cp1250"),
        ("会議は明日です。", "shift_jis"),
        ("会議は明日です。", "iso2022_jp"),
        ("Toplantı yarın saat üçte başlayacak.", "cp1254"),
        ("It’s fine.", "cp1252"),
        ("The fee is £40.", "cp1252"),
    ],
)
def test_an_encoding_is_told_from_the_bytes_unless_it_is_named(text, encoding):
    guessed, named = (from_bytes(text.encode(encoding), "a.txt", each) for each in (None, encoding))

    assert guessed.text == named.text == text
    assert "--encoding" in guessed.notice
    assert not named.notice


def test_a_table_from_japanese_excel():
    source = read(CASES / "members-cp932.csv")

    assert source.text == from_text((CASES / "members-cp932.csv").read_text("cp932"), "members.csv").text
    assert "野々村 薫" in source.text
    assert "CP932" in source.notice


def test_one_accent_at_the_end_of_a_long_file_is_seen():
    text = "The board agreed to mend the roof before winter.\n" * 5000 + "Ask Zoë."

    assert from_bytes(text.encode("cp1252"), "a.txt").text == text


@pytest.mark.parametrize("data", [bytes(range(256)) * 9, Random(1).randbytes(3000), b"\0" * 500 + b"\1"], ids=len)
def test_bytes_that_are_no_text_are_refused(data):
    with pytest.raises(InputError, match="binary file"):
        from_bytes(data, "a.txt")


def test_a_guess_is_announced_and_a_pasted_byte_spoils_nothing():
    source = from_bytes(TEXT.encode() + b"It\x92s fine", "a.txt")

    assert source.text == TEXT + "It’s fine"
    assert "--encoding" in source.notice


def test_html_and_docx_keep_their_headings():
    page = (
        b"<!DOCTYPE html><title>x</title><script>evil()</script><h1>Budget</h1><p>We <a href='u'>agreed</a> &amp; left."
    )
    document = docx.Document()
    document.add_heading("Budget", 1)
    document.add_paragraph("We agreed & left.")
    document.save(saved := BytesIO())

    assert (
        from_bytes(page, "stdin").text == from_bytes(saved.getvalue(), "stdin").text == "# Budget\n\nWe agreed & left."
    )


def pdf(*pages):
    document = FPDF()
    document.set_font("Helvetica")
    for text in pages:
        document.add_page()
        document.multi_cell(0, 8, text) if text else document.rect(10, 10, 50, 50)
    return bytes(document.output())


def test_a_pdf_is_cited_by_page_and_a_scan_is_named(machine):
    machine.write(
        "paper.pdf", pdf("The garden has grown well during this long summer.", "", "We agreed to buy a shed.")
    )

    done = machine.run("analyze", "paper.pdf")

    assert "“We agreed to buy a shed.” [paper.pdf p. 3]" in done.stdout
    assert "not read: 2" in done.stderr
    with pytest.raises(InputError, match="scanned"):
        from_bytes(pdf(""), "scan.pdf")
    with pytest.raises(InputError, match="not a readable PDF"):
        from_bytes(pdf("cut off")[:200], "torn.pdf")


def test_the_size_limit(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as file:
        file.truncate(51 * 1024 * 1024)

    with pytest.raises(InputError, match="50 MB"):
        read(tmp_path / "huge.txt")


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (" ".join(f"word{number}x" for number in range(3000)), "x"),
        ("".join(f"This is sentence {number} and it\nwraps over. " for number in range(300)), "over."),
        ("".join(f"这是关于预算的第{number}句话。" for number in range(900)), "。"),
    ],
    ids=["one line", "hard-wrapped", "no spaces"],
)
def test_awkward_text_is_cut_at_its_natural_breaks(text, ending):
    passages = cut(from_text(text, "a.txt"))

    assert all(100 < len(passage.text) <= 700 and passage.text.endswith(ending) for passage in passages)
    assert len({passage.place for passage in passages}) == len(passages)


@pytest.mark.parametrize("fence", ["", "```\n"])
def test_a_config_block_stays_whole(fence):
    block = (
        "server {\n" + "\n".join(f"    location /p{n} {{\n        root /srv/{n};\n    }}\n" for n in range(30)) + "}"
    )

    passages = cut(
        from_text(f"Here is the file that we have run since spring.\n\n{fence}{block}\n{fence}\nThat is all.", "a")
    )

    assert sum(block in passage.text for passage in passages) == 1


def test_a_superscript_does_not_join_its_number():
    page = b"<!DOCTYPE html><p>10<sup>6</sup> cells on the 1<sup>st</sup>, for 42<sup><a href='#f'>1</a></sup> euros."

    assert from_bytes(page, "a.html").text == "10^6 cells on the 1st, for 42^1 euros."
