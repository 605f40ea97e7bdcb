"""No run takes away what the user has: an earlier report, an edit to it, or an accepted edit to an output."""

from pathlib import Path

import pytest
from support.machine import snapshot

FAILING = ("--retries=0", "--no-cache", "--extractor=lexical")


@pytest.mark.parametrize(
    "arguments",
    [("notes.md",), ("notes.md", "--report=team.md"), ("notes.md", "--report=team.html"), ("docs", "--combine")],
)
def test_a_run_with_no_result_leaves_every_report_alone(machine, server, arguments):
    for name in "ab":
        machine.write(f"docs/{name}.md", f"The garden of {name} has grown well.")
    machine.run("analyze", *arguments)
    before = {path: data for path, data in snapshot(machine.project).items() if ".cache" not in path.parts}
    server.respond = lambda request: (500, "no")

    assert "findings" not in machine.run("analyze", *arguments, *FAILING, code=1).stdout

    assert {path: data for path, data in snapshot(machine.project).items() if ".cache" not in path.parts} == before


def test_a_failed_rerun_leaves_the_sessions_report(machine, server):
    report = Path(machine.analyze()["session"]["path"], "FINAL-REPORT.md")
    before = report.read_text()
    server.respond = lambda request: (400, "no")

    machine.run("run", "--no-cache", code=1)

    assert report.read_text() == before


@pytest.mark.parametrize("ending", [".md", ".html"])
@pytest.mark.parametrize("command", [("analyze", "notes.md", "--report"), ("session", "export", "-o")])
def test_a_report_that_was_edited_is_set_aside(machine, command, ending):
    file, kept = machine.project / f"team{ending}", machine.project / f"team.kept-1{ending}"
    machine.analyze()
    file.touch()
    machine.run(*command, file)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    machine.run(*command, file)
    assert not kept.exists()
    file.write_text(edited := file.read_text().replace("Checkout", "My checkout"))

    assert kept.name in machine.run(*command, file).stderr

    assert kept.read_text() == edited != file.read_text()


def test_an_accepted_edit_outlasts_a_change_in_what_its_agent_read(machine, server):
    outputs = Path(machine.analyze("--check=rules")["session"]["path"], "agent-outputs")
    server.take()
    for agent in ("wisdom_synthesis", "key_points"):
        (outputs / f"{agent}.md").write_text(f"- My own words for {agent} [notes.md:5]\n")
        machine.run("session", "verify", "--accept")
        done = machine.run("run")

    assert "My own words for wisdom_synthesis" in done.stdout
    assert "`fga run wisdom_synthesis` writes it anew" in done.stderr
    assert not server.requests

    assert "wisdom_synthesis.kept-1.md" in machine.run("run", "wisdom_synthesis").stderr
    assert "My own words" in (outputs / "wisdom_synthesis.kept-1.md").read_text()
    machine.run("session", "verify")


def test_an_accepted_edit_to_the_report_is_kept_as_a_copy(machine):
    session = Path(machine.analyze()["session"]["path"])
    (session / "FINAL-REPORT.md").write_text("My own report")
    machine.run("session", "verify", "--accept")

    assert "FINAL-REPORT.kept-1.md" in machine.run("run").stderr

    assert (session / "agent-outputs/FINAL-REPORT.kept-1.md").read_text() == "My own report"
    assert "kept" not in machine.run("run").stderr
