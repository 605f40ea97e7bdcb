"""Arguments that could cost a file, or be taken for something else."""

import sys

import pytest

import fga
from fga import cli


def test_a_report_never_replaces_an_input(machine):
    text = (machine.project / "notes.md").read_text()
    file = machine.write("docs/one.md", text)

    refusals = [
        machine.run("analyze", file, "--report", "docs/one.md", code=2),
        machine.run("analyze", "docs", "--combine", "--report", file, code=2),
    ]
    with file.open() as stdin:
        refusals.append(machine.run("analyze", "--report", file, stdin=stdin, code=2))
    with pytest.raises(fga.InputError, match="would be replaced"):
        fga.analyze(file, report=file)

    assert all("would be replaced" in each.stderr for each in refusals)
    assert file.read_text() == text


def test_an_export_is_what_was_asked_for(machine):
    machine.analyze()

    assert machine.json("session", "export", "-o", "page.HTM")["format"] == "html"
    refused = machine.run("session", "export", "-o", "out.md", "--mask", "personal", code=2)
    assert "cannot mask personal data" in refused.stderr
    assert not (machine.project / "out.md").exists()


def test_options_may_stand_before_a_command(machine, server):
    machine.install_pattern("gist", "Give the gist.\n")

    machine.run("--cache-dir", "one", "pattern", "-p", "gist", "notes.md")
    machine.run("--cache-dir=two", "--debug", "-p", "gist", "notes.md")

    assert [len(list(machine.project.glob(f"{each}/sessions/fga-*"))) for each in ("one", "two")] == [1, 1]
    assert "No session has those words" in machine.run("--debug", "search", "--", "-skip").stderr


def test_ask_says_how_to_fetch_an_address(machine):
    assert "fga analyze -u" in machine.run("ask", "Why?", "https://example.invalid/a", code=2).stderr


@pytest.mark.parametrize("input", ["a.md", "-"])
def test_naming_an_input_again_keeps_its_personal_masking(machine, server, input):
    text = "Write to bob.smith@example.com about the boiler.\n"
    machine.write("a.md", text)

    for options in (["--mask=personal"], [], ["--mask=secrets"]):
        machine.run("ask", "Who is written to?", input, *options, input=text)

    assert ["bob.smith" in str(request.messages) for request in server.requests] == [False, False, True]


def test_a_pattern_tells_files_of_one_name_apart(machine, server):
    machine.install_pattern("gist", "Give the gist.\n")
    files = [machine.write(f"{week}/notes.md", f"The boiler failed in {week}.\n") for week in ("week1", "week2")]

    machine.run("-p", "gist", *files)

    assert machine.json("session", "view")["sources"] == ["week1/notes.md", "week2/notes.md"]


def test_typer_fetches_the_arguments_itself_so_that_it_expands_patterns_on_windows(monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "argv", ["fga", "-p", "summarize", "more/*.md"])
    monkeypatch.setattr(cli, "app", lambda *given, **_: seen.append((given, sys.argv[1:])))
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    monkeypatch.setattr(cli.gc, "set_threshold", lambda *_: None)

    cli.main()

    assert seen == [((), ["pattern", "-p", "summarize", "more/*.md"])]
