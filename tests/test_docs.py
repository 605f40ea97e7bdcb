"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest
from support.machine import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(server, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    namespace = {}

    for example in examples:
        exec(example, namespace)

    assert len(examples) >= 3
    assert "[notes.md:" in capsys.readouterr().out


def recorded(request):
    """What a capable model replied to the prompts of the walk-through."""
    week = "week2" if "Christmas" in request.prompt else "week1" if "## New tasks" in request.prompt else "report"
    if request.agent == "meaning_check":
        name = "recap" if "Priya confirmed" in request.prompt else week
        return (ROOT / f"tests/cases/walk-through/{name}-check.jsonl").read_text()
    name = {"ask": "answer", "what_changed": "changes"}.get(request.agent, week)
    return (ROOT / f"tests/cases/walk-through/{name}.md").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/walk-through.md"])
def test_the_page_shows_what_its_commands_print(machine, server, page):
    shutil.copytree(ROOT / "examples", machine.project / "examples")
    server.respond = recorded
    runs = re.findall(r"(?m)^\$ fga (.*)\n((?:(?!\$|```).*\n)*)", (ROOT / page).read_text())

    for command, shown in runs:
        printed = machine.run(*shlex.split(command), code=4 if command.startswith("check") else 0).stdout
        printed = printed.replace("Groq/test-model", "VENDOR/MODEL")
        assert [lines for lines in shown.split("…\n") if lines.strip() not in printed] == []

    assert runs


def test_the_settings_example_is_valid(machine):
    [example] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)
    machine.write("fga.toml", example)
    machine.write("patterns/legal_review.md", "Review under {{law}} law.")

    assert machine.json("agents", "legal_review")["origin"] == "project"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())

    assert [link for link in links if not (page.parent / link).exists()] == []
