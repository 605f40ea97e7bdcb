"""From a note to a clean machine. Each step is a true start, so that no late import is hidden by a warm process."""

import pytest

pytestmark = pytest.mark.quick


def test_analyze_ask_find_share_and_clean(machine, server):
    def run(*arguments):
        return machine.run(*arguments, cold=True).stdout

    assert "of wisdom_synthesis-" in run("analyze", "notes.md", "--name=monday")
    assert "[notes.md:" in machine.report()
    assert "of ask-" in run("ask", "What was decided?")
    assert "monday" in run("session", "list")
    assert "notes.md" in run("search", "logins")
    assert "What was decided?" in run("session", "export", "--format=html")

    run("session", "clean", "monday")
    assert (machine.sessions(), machine.fabric_sessions()) == ([], [])
