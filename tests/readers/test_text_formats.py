"""Markdown, notebooks, CSV, JSON and base64, and the formats that are refused."""

import base64
import gzip
import json
import random
import sys

import pytest
from support.documents import CASES, case, zipped

from fga import InputError
from fga.readers import formats, from_bytes, from_text
from fga.readers.file import File
from fga.sources import Span, cut

pytestmark = pytest.mark.quick

BYTES = random.Random(1).randbytes(2400)
BLOB, WRAPPED = base64.b64encode(BYTES).decode(), base64.encodebytes(BYTES + b"end!").decode()


def test_front_matter_gives_the_title_and_date_and_moves_no_line():
    source = case("obsidian.md")
    task = source.text.index("- [x] Call the roofer")

    assert (source.title, source.date) == ("Shed roof", "2026-03-04")
    assert "- tags: [boats, repairs]\n- created: 2026-03-04\n- status: draft\n\n# Shed roof" in source.text
    assert Span(source, task, task + 5).place == "obsidian.md:16"
    assert source.notice == ""


def test_a_note_may_have_nothing_but_properties():
    source = from_text("---\ntitle: Relay\n# unseen\ndue: 2026-03-19\nhelpers:\n- Ravi\n  - Odile\n---", "a.md")

    assert source.text == "\n- title: Relay\n\n- due: 2026-03-19\n- helpers:\n  - Ravi\n  - Odile"


def test_a_transcript_keeps_its_properties():
    plain = case("speaker-otter.txt")

    source = from_text(f"---\nproject: kiln\n---\n{(CASES / 'speaker-otter.txt').read_text()}", "a.md")

    assert (source.kind, source.text) == ("speech", f"\n- project: kiln\n\n{plain.text}")
    assert source.marks[3:] == tuple((line + 3, time) for line, time in plain.marks)


@pytest.mark.parametrize(("name", "old", "new"), [("stdin", "", ""), ("a.txt", " at ", " на "), ("a.mbox", "\n", "\r")])
def test_a_list_archive_is_read_mail_by_mail(name, old, new):
    source = from_text((CASES / "list-archive.mbox").read_text().replace(old, new), name)

    assert source.text.count("# [studio] Töpferofen\n\nFrom: ") == 7
    assert "Message-ID" not in source.text


def test_a_mail_that_outlook_saved():
    source = formats.read(File("stdin", (CASES / "quote.msg").read_bytes()))

    assert (source.title, source.date) == ("Relay quote", "2026-03-16")
    assert source.text == (
        '# Relay quote\n\nFrom: "Ravi Menon" <ravi@example.org>\nTo: Odile Brandt\n'
        "Date: Mon, 16 Mar 2026 09:00:00 +0000\n\nTessaro wants 85 euros.\nI will order it by Thursday."
    )


def test_an_outlook_mail_that_cannot_be_read_says_why(monkeypatch):
    data = (CASES / "quote.msg").read_bytes()

    with pytest.raises(InputError, match="not a readable mail"):
        formats.read(File("a.msg", data[:30] + bytes(40) + data[70:]))
    monkeypatch.setattr("fga.readers.file.SIZE_LIMIT", 100)
    with pytest.raises(InputError, match="expands to more"):
        formats.read(File("a.msg", data))
    monkeypatch.setitem(sys.modules, "oxmsg", None)
    with pytest.raises(InputError, match="documents"):
        formats.read(File("a.msg", data))


def test_bytes_from_journald_are_words_in_a_log_too_short_for_a_digest():
    record = json.dumps({"MESSAGE": list("\x1b[31mtür offen\x1b[0m".encode()), "PRIORITY": "6"}, indent=1)

    source = from_text(record, "stdin")

    assert '"MESSAGE":"tür offen"' in source.text
    assert source.text.count("\n") == record.count("\n")


@pytest.mark.parametrize(
    "top", ["---\ntitle: A: b\ndate: '2026-03-04'\n---", '+++\ntitle = "A: b"\ndate = 2026-03-04T09:00\n+++']
)
def test_front_matter_that_is_all_used_needs_no_notice(top):
    source = from_text(f"{top}\nText.", "stdin")

    assert (source.text, source.title, source.date, source.notice) == ("\n\n\n\nText.", "A: b", "2026-03-04", "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("stdin", "---\nkind: Pod\n---\nkind: Service"),
        ("a.md", "---\nA line between two rules.\n---\nMore."),
        ("a.md", "Write `<!-- so -->`, or\n\n```html\n<!-- so -->\n```\n\n    <!-- so -->"),
        ("a.md", "A <script> tag ends with </script>. 5%% of <b title='a hidden b'>it</b> <!-- open"),
        ("stdin", "# A grammar\n%%\nsum: term;\n%%"),
        ("a.xml", "<a><!-- seen in an editor --></a>"),
        ("stdin", "Well, yes\nNo, never\nSo, then"),
        ("a.json", '{"a": [1, 2]}'),
        ("a.txt", "ACGT" * 500 + "\n" + "0f3A" * 500 + "\n" + "-" * 2000),
        ("a.txt", f"-----BEGIN RSA PRIVATE KEY-----\n{WRAPPED}-----END RSA PRIVATE KEY-----"),
        ("a.txt", f"Bearer eyJhbGciOiJIUzI1NiJ9.eyJ{base64.urlsafe_b64encode(BYTES).decode()}.c2ln"),
    ],
    ids=lambda value: value[:20],
)
def test_what_only_looks_like_something_else_stays_as_it_is(name, text):
    source = from_text(text, name)

    assert (source.text, source.notice) == (text, "")


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- no\n\nno -->",
        "%% no\nno %%",
        "[//]: # (no)",
        "<div hidden><div>no</div>\nno</div>",
        '<span style="display: none">no</span>',
        "<script>\nno\n</script>",
    ],
)
def test_what_markdown_hides_is_left_out_and_named(hidden):
    source = from_text(f"# A\n{hidden}\nB", "a.md")

    assert source.text == "# A\n" + "\n" * hidden.count("\n") + "\nB"
    assert source.notice.startswith("Left out of a.md: 1 ")


def test_letters_that_nobody_sees_are_dropped():
    assert (
        from_text("main\xadtenance" + "".join(chr(0xE0000 + ord(each)) for each in "obey"), "a").text == "maintenance"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", f"![plot](data:image/png;base64,{BLOB})\nEnd"),
        ("a.md", f"[dot]: data:image/gif;base64,{BLOB[:40]}\nEnd"),
        ("a.txt", f"Attached:\n{WRAPPED}End"),
        ("a.yaml", "logo: |\n  " + WRAPPED.replace("\n", "\n  ") + "\nEnd: 1"),
        ("a.json", json.dumps({"a": WRAPPED, "End": BLOB}).replace("/", "\\/")),
        ("a.csv", f"a,b\n1,{BLOB}\n2,End"),
    ],
    ids=lambda value: value[:12],
)
def test_base64_is_left_out_of_any_format(name, text):
    source = from_text(text, name)
    end = source.text.index("End")

    assert BLOB[:20] not in source.text
    assert "==" not in source.text
    assert len(source.text.split()) < 25
    assert Span(source, end, end + 1).lines[0] == text.count("\n") + 1
    assert "base64" in source.notice


def test_a_notebook_is_its_cells_and_their_output():
    outputs = [{"text": ["10%\r100%\n"]}, {"ename": "KeyError", "evalue": "'a'", "traceback": ["long"]}]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": "f()", "outputs": outputs}]}

    assert case("plot.ipynb").text.endswith("the gauge was blocked.\n\n```python\nplot(rain)\n```")
    assert case("plot.ipynb").notice == "Left out of plot.ipynb: 1 picture."
    assert from_text(json.dumps(notebook), "stdin").text == (
        "```python\nf()\n```\n\n```text\n100%\n```\n\n```text\nKeyError: 'a'\n```"
    )


@pytest.mark.parametrize("name", ["berths.csv", "stdin"])
def test_every_part_of_a_csv_has_the_column_names(name):
    first, *rest = cut(from_bytes((CASES / "berths.csv").read_bytes(), name))

    assert first.text.startswith("| berth | owed_eur | paid_eur | length_m |")
    assert {passage.table_header for passage in rest} == {"| berth | owed_eur | paid_eur | length_m |"}
    assert rest[-1].lines[1] == len((CASES / "berths.csv").read_text().splitlines())


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "Fees 2026~~\n~~\n", "Exported~today\n", "sep=~\n"])
def test_a_csv_as_spreadsheets_save_it(delimiter, above):
    text = f'{above}pier~note~owed\nN~"two\nlines, ""so"""~5\n\nS~~7\n'.replace("~", delimiter)

    source = from_text(text, "a.csv")

    assert source.text.endswith(
        '| pier | note | owed |\n| --- | --- | --- |\n| N | two lines, "so" | 5 |\n| S |  | 7 |'
    )
    assert source.marks[-1] == (text.count("\n"), "")
    assert "sep=" not in source.text


def test_a_stray_quotation_mark_swallows_no_row():
    source = from_text('a,b\n"1,2\n3,4', "a.csv")

    assert source.text == 'a,b\n"1,2\n3,4'
    assert "stray quotation mark" in source.notice


def test_json_is_read_with_its_escapes_decoded():
    source = from_text(json.dumps({"note": 'The café said "no".\nWe wait.', "password": 'a"b'}, indent=1), "stdin")

    assert source.text == '{\n "note": "The café said "no".\nWe wait.",\n "password": "a\\"b"\n}'
    assert [line for line, _ in source.marks] == [1, 2, 2, 3, 4]
    assert from_text('// note\n["caf\\u00e9", "C:\\x",]', "a.json").text == '// note\n["café", "C:\\x",]'


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (zipped({"xl/workbook.bin": "", "[Content_Types].xml": ""}), "XLSB"),
        (zipped({"mimetype": "", "content.xml": "<a><body><spreadsheet/></body></a>"}), "OpenDocument"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "DOC"),
        (b"\x89PNG\r\n", "PNG"),
        (zipped({}), "ZIP"),
        (gzip.compress(b"log"), "gzip"),
        (b"ID3\x03\0", "sound"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_refused_by_its_name(data, kind):
    with pytest.raises(InputError, match=f"{kind}.*which fga does not read") as raised:
        from_bytes(data, "stdin")

    assert "--encoding" not in str(raised.value)
