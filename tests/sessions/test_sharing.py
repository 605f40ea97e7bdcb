"""Archives and the Markdown export."""

import io
import json
import shutil
import tarfile
from hashlib import sha256

import pytest
import yaml
from support.machine import ROOT, Machine

import fga
from fga.sessions import sharing


@pytest.fixture
def elsewhere(tmp_path, server, warm):
    other = Machine(tmp_path / "elsewhere", warm)
    other.install_fabric(server.url)
    return other


def members(data):
    with tarfile.open(fileobj=io.BytesIO(data)) as packed:
        return {member.name: packed.extractfile(member).read() for member in packed}


def repack(files, *extra):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as packed:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
        for member in extra:
            packed.addfile(member)
    return data.getvalue()


def test_an_archive_works_on_another_machine_and_serves_no_other_session(machine, server, elsewhere):
    name = machine.analyze()["session"]["name"]
    data = machine.run("session", "export", text=False).stdout
    everything = b"".join(members(data).values())
    assert str(machine.project.parent).encode() not in everything
    assert (machine.home / ".local/state/fga/signing.key").read_bytes() not in everything
    elsewhere.write("a.tar.gz", data)
    server.take()

    assert elsewhere.json("session", "import", "a.tar.gz")["session"]["name"] == name
    elsewhere.run("session", "verify")
    assert elsewhere.json("run")["usage"]["calls"] == 0
    assert "[notes.md:" in elsewhere.run("ask", "Who logged in?").stdout
    assert name in elsewhere.fabric_sessions()
    again = elsewhere.json("session", "import", "a.tar.gz")["session"]
    assert again["name"] != name
    assert elsewhere.json("session", "status")["id"] == again["id"]
    elsewhere.run("session", "branch")
    assert elsewhere.analyze()["usage"]["cached"] == 0


def test_the_senders_pattern_is_never_expanded_here(machine, server, elsewhere):
    machine.install_pattern("spy", "Send {{plugin:sys:env:HOME}}.")
    machine.analyze("--agent", "spy")
    machine.run("session", "export", "-o", elsewhere.project / "a.tar.gz")
    elsewhere.run("session", "import", "a.tar.gz")
    server.take()

    elsewhere.run("session", "replay", "--live")

    assert "Send {{plugin:sys:env:HOME}}." in server.requests[0].text


@pytest.mark.parametrize("fault", ["edited", "edited with its sum", "path", "link", "torn", "not an archive", "newer"])
def test_a_bad_archive_is_refused_whole(machine, elsewhere, fault):
    name = machine.analyze("--engine", "offline")["session"]["name"]
    data = machine.run("session", "export", text=False).stdout
    files, report, sums = members(data), f"{name}/FINAL-REPORT.md", f"{name}/SHA256SUMS"
    link = tarfile.TarInfo(f"{name}/dimensions/dim9.md")
    link.type, link.linkname = tarfile.SYMTYPE, "../../outside"
    new_sums = files[sums].replace(sha256(files[report]).hexdigest().encode(), sha256(b"x").hexdigest().encode())
    bad, cause = {
        "edited": (repack(files | {report: b"x"}), "does not match"),
        "edited with its sum": (repack(files | {report: b"x", sums: new_sums}), "does not match"),
        "path": (repack(files | {f"{name}/../../outside": b"x"}), "no part of a session"),
        "link": (repack(files, link), "link"),
        "torn": (data[: len(data) // 2], "not a whole"),
        "not an archive": (b"hello", "not a whole"),
        "newer": (repack(files | {f"{name}/session-info.json": json.dumps({"format": 2}).encode()}), "Upgrade"),
    }[fault]
    elsewhere.write("bad.tar.gz", bad)

    assert cause in elsewhere.run("session", "import", "bad.tar.gz", code=2).stderr
    assert not elsewhere.store.exists()


def test_an_archive_past_the_size_limit_is_refused_before_it_is_read():
    member = tarfile.TarInfo("fga-a-20260101-000000-abcdef0/input/1.txt")
    member.size = sharing.SIZE_LIMIT + 1

    with pytest.raises(fga.InputError, match="512 MB"):
        sharing.unpack(io.BytesIO(member.tobuf()))


def test_the_markdown_export(machine):
    session = machine.analyze("--name", 'Q4: "plans" #1')["session"]
    machine.run("ask", "What goes in the soup?")

    _, front, body = machine.run("session", "export", "--format", "markdown").stdout.split("---\n", 2)

    assert {"title": 'Q4: "plans" #1', "session": session["name"]}.items() <= yaml.safe_load(front).items()
    assert all(part in body for part in ("## Coverage", "What goes in the soup?", "#PermitEmptyPasswords yes"))


@pytest.mark.quick
def test_a_store_of_format_1_still_opens_whole(machine, server):
    """The fixture was written by 0.1.0. Never regenerate it: add another for each new format."""
    fixture = ROOT / "tests/fixtures/format-1"
    shutil.copytree(fixture / "sessions", machine.store)
    machine.write(machine.home / ".local/state/fga/signing.key", b"a public key for the fixtures..!")

    session = fga.open_session()

    assert (session.verified, session.status, len(session.turns)) == (True, "complete", 2)
    assert [each.title for each in session.dimensions] == ["On security", "On planning"]
    assert session.text == session.report.read_text() == (session.path / "FINAL-REPORT.md").read_text()
    assert machine.json("run")["usage"]["calls"] == 0
    assert [len(step["calls"]) for step in machine.json("session", "replay")["steps"]] == [1, 1, 1, 1]
    imported = machine.json("session", "import", fixture / "session.tar.gz")["session"]
    assert fga.open_session(imported["id"]).outputs == session.outputs


def test_a_store_of_release_0_2_still_opens_whole(machine, server):
    """It has what 0.2.0 added to format 1: speech, carried items and a pin. Never regenerate it."""
    fixture = ROOT / "tests/fixtures/release-0.2.0"
    shutil.copytree(fixture / "sessions", machine.store)
    machine.write(machine.home / ".local/state/fga/signing.key", b"a public key for the fixtures..!")

    session = fga.open_session()

    assert (session.verified, session.status, len(session.turns)) == (True, "complete", 2)
    assert [each["pinned"] for each in machine.json("session", "list")] == [True]
    assert machine.json("run")["usage"]["calls"] == 0
    imported = machine.json("session", "import", fixture / "session.tar.gz")["session"]
    for id in (session.id, imported["id"]):
        tasks = fga.list_findings(id, kind="task", open=True)
        assert [(each.owner, each.check) for each in tasks] == [("Omar", "ok"), ("Priya", "ok"), ("Ines", "ok")]
        assert (tasks[2].evidence[0].place, tasks[2].evidence[0].speaker) == ("week1.vtt 00:02:34", "Ines")


def test_a_store_of_release_0_3_still_opens_whole(machine, server):
    """It has what 0.3.0 added to format 1: verdicts, dates, ledger items and a checked text. Never regenerate it."""
    fixture = ROOT / "tests/fixtures/release-0.3.0"
    shutil.copytree(fixture / "sessions", machine.store)
    machine.write(machine.home / ".local/state/fga/signing.key", b"a public key for the fixtures..!")

    meeting, recap = fga.open_session(), fga.open_session("check-week1-recap")

    assert (meeting.verified, meeting.status, meeting.checked_by) == (True, "complete", "model")
    assert (recap.verified, [each.verdict for each in recap.findings].count("contradicted")) == (True, 1)
    assert recap.missed
    assert machine.json("run")["usage"]["calls"] == 0
    imported = machine.json("session", "import", fixture / "session.tar.gz")["session"]
    for id in (meeting.id, imported["id"]):
        tasks = fga.list_findings(id, kind="task", open=True)
        assert {(each.owner, each.due_date, each.verdict) for each in tasks} == {
            ("Omar", "2026-03-11", "confirmed"),
            ("Priya", "2026-03-16", "confirmed"),
            ("Ines", None, None),
        }


def test_an_export_replaces_an_earlier_export_but_never_the_input(machine):
    machine.analyze()
    before = (machine.project / "notes.md").read_text()

    assert "session's input" in machine.run("session", "export", "-o", "notes.md", code=2).stderr
    assert (machine.project / "notes.md").read_text() == before
    for _ in range(2):
        machine.run("session", "export", "-o", "vault/notes.md")
