"""A ZIP file is read in memory, as one document."""

import json

import pytest
from support.documents import CASES, case, paragraph, word, zipped

import fga
from fga import InputError
from fga.readers import from_bytes
from fga.sources import Span

pytestmark = pytest.mark.quick

CHAT = (
    "[14/03/2026, 18:01:07] Ann: Who clears it?\n[14/03/2026, 18:04:07] Bo: I will.\n[14/03/2026, 18:05:00] Ann: Good."
)


def slack_day(*said):
    return json.dumps([{"type": "message", "user": "U1", "ts": ts, "text": text} for ts, text in said])


SLACK = {
    "export/users.json": '[{"id": "U1", "real_name": "Ann Holt"}]',
    "export/channels.json": "[]",
    "export/kiln/2026-03-05.json": slack_day(("1772704800", "The relay came.")),
    "export/kiln/2026-03-04.json": slack_day(("1772614800", "I ordered a relay.")),
}


def test_a_whatsapp_export_is_the_chat_that_it_holds(machine):
    source = case("whatsapp-export.zip")
    done = machine.run("analyze", CASES / "whatsapp-export.zip", "--engine", "offline")

    assert (source.kind, source.notice) == ("speech", "")
    assert "Wen Castell: I will tell the students tonight." in source.text
    assert "[whatsapp-export.zip 18:04:07]" in done.stdout
    assert "Tessaro" in fga.analyze(CASES / "whatsapp-export.zip", engine="offline", no_save=True).text


def test_a_slack_export_is_its_days_in_order():
    source = from_bytes(zipped(SLACK), "a.zip")
    start = source.text.index("The relay came")

    assert source.kind == "speech"
    assert "Ann Holt: The relay came." in source.text
    assert source.text.index("# export/kiln/2026-03-04.json") < source.text.index("I ordered") < start
    assert Span(source, start, start + 5).place == "a.zip 10:00:00"
    assert source.notice.endswith("Left out of a.zip: Slack's lists of users and channels.")


def test_what_is_not_read_is_named():
    files = {"chat.txt": CHAT, "a.jpg": "x", "__MACOSX/._chat.txt": "x", ".git/x": "x", "empty.md": "", "more/": ""}
    files |= {"voice.opus": b"OggS\0", "inner.zip": zipped({"b.txt": "no"})}

    source = from_bytes(zipped(files), "a.zip")

    assert source.text == from_bytes(CHAT.encode(), "chat.txt").text
    assert source.notice.startswith("Left out 2 files. inner.zip is a ZIP archive")
    assert "voice.opus is a sound" in source.notice
    assert source.notice.endswith("2 hidden files, 1 picture, 1 empty note.")


def test_odd_names_stay_text_and_documents_are_converted():
    source = from_bytes(zipped({"../\x1b[2J[a]\n.txt": "One.", "/b.docx": word(paragraph("Two."))}), "a.zip")

    assert source.text == "# ../(a) .txt\n\nOne.\n\n# /b.docx\n\nTwo."
    assert Span(source, len(source.text) - 4, len(source.text)).place == "a.zip:7"


def test_an_archive_with_nothing_to_read_says_why():
    locked = bytearray(zipped({"a.txt": "x"}))
    locked[locked.index(b"PK\1\2") + 8] |= 1

    with pytest.raises(InputError, match=r"a\.txt in a\.zip is protected by a password"):
        from_bytes(bytes(locked), "a.zip")
    with pytest.raises(InputError, match=r"no file that fga can read.*1 picture"):
        from_bytes(zipped({"a.png": "x"}), "a.zip")
