"""What fga says to a first guess, and how it looks in a narrow terminal."""

import os
import pty
import re
from contextlib import suppress

import pytest
from support.machine import NOTE


def on_a_terminal(machine, *arguments):
    ours, theirs = pty.openpty()
    env, shown = machine.env | {"COLUMNS": "80", "TERM": "xterm", "NO_COLOR": "1"}, b""
    with machine.start(*arguments, stdout=theirs, stderr=theirs, env=env), open(ours, "rb", buffering=0) as screen:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other side is closed
            while more := screen.read(65536):
                shown += more
    return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown.decode()).replace("\r\n", "\n")


@pytest.mark.parametrize("name", ["r.md", "r.html"])
def test_a_report_in_the_folder_is_passed_over_and_replaced(machine, name):
    command = ["analyze", ".", "--combine", "--report", name]
    machine.run(*command)
    machine.write("more.txt", "Ann will order the new valve by Friday.")

    again = machine.run(*command).stderr

    assert ("Passed over 1 report" in again, "2 documents" in again) == (True, True)
    assert "more.txt" in (machine.project / name).read_text()
    assert "is the input" in machine.run("analyze", "notes.md", name, *command[2:], code=2).stderr


def test_a_note_that_mentions_a_session_is_no_report(machine):
    text = f"---\ntitle: mine\nsession: {machine.analyze()['session']['name']}\ntags: [fga]\n---\nAnn will call."
    file = machine.write("r.md", text)

    machine.run("analyze", ".", "--combine", "--report", "r.md", code=2)

    assert file.read_text() == text


def test_a_folder_of_exports_is_read(machine):
    machine.analyze()
    machine.write("kept/one.md", machine.run("session", "export", "--format=markdown").stdout)

    assert "1 document: 1 complete" in machine.run("analyze", "kept").stderr


@pytest.mark.parametrize("name", ["r.pdf", "r.DOCX"])
def test_a_report_is_not_named_as_another_format(machine, name):
    assert ".md or .html" in machine.run("analyze", "notes.md", "--report", name, code=2).stderr
    assert (machine.sessions(), (machine.project / name).exists()) == ([], False)


def test_an_archive_under_another_ending_is_called_one(machine):
    machine.analyze()

    assert re.search(r"archive.*\.md or \.html", machine.run("session", "export", "-o", "x.pdf").stderr)
    assert (machine.project / "x.pdf").read_bytes().startswith(b"\x1f\x8b")
    assert machine.run("session", "export", "-o", "x.tar.gz").stderr == ""
    assert "personal" not in machine.run("session", "export", "--help").stdout


def test_an_empty_result_says_where_fga_looked(machine):
    assert re.search(r"no store at .*--everywhere", machine.run("session", "clean").stderr)
    id = machine.analyze()["session"]["id"]

    assert str(machine.store) in machine.run("session", "clean").stderr
    assert machine.run("session", "clean", "-q").stderr == ""
    assert f"{id} (notes)" in machine.run("findings", "--owner", "Nobody").stderr


def test_doctor_says_that_it_has_not_tried_the_server(machine, server):
    assert ("makes no call" in machine.run("doctor").stdout, server.requests) == (True, [])


@pytest.mark.parametrize("command", ["", "analyze", "session", "session list", "-p gist"])
def test_h_is_help(machine, command):
    assert machine.run(*command.split(), "-h").stdout == machine.run(*command.split(), "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "pointer"),
    [
        (["notes.md"], "fga analyze notes.md"),
        (["week 1.vtt", "--full"], "fga analyze 'week 1.vtt' --full"),
        (["-l"], "fga agents"),
        (["-p", "summarize", "what is this about"], 'are files. Pipe text in: echo "..." | fga -p summarize'),
    ],
)
def test_a_first_guess_is_pointed_on(machine, arguments, pointer):
    assert pointer in machine.run(*arguments, code=2).stderr


def test_a_batch_and_its_costs_fit_a_terminal(machine):
    for name in ("minutes-of-the-harbour-committee", "b"):
        machine.write(f"notes/{name}.md", NOTE.read_text())

    before, _, after = on_a_terminal(machine, "analyze", "notes", "--combine").partition("Coverage")
    table = on_a_terminal(machine, "session", "stats", "--all").split("\n\n")[1].splitlines()

    assert ("2/2" in before, "2/2" in after, re.search(r" left[^\r\n]", before)) == (True, False, None)
    assert (len(table), any(re.match(r"\w{7} minutes-of", row) for row in table)) == (4, True)
    assert " topics, " in machine.run("session", "stats").stdout
