"""The docs' examples run, and their links lead somewhere."""

import re

import pytest
from support.machine import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run(server, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    namespace = {}

    for example in examples:
        exec(example, namespace)

    assert len(examples) >= 4
    assert "[notes.md:" in capsys.readouterr().out


def test_the_readme_shows_a_real_run(machine):
    shown = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]

    report = machine.run("analyze", ROOT / "examples/team-notes.md").stdout

    assert [line for line in shown.splitlines() if line != "…" and line not in report] == []


def test_the_settings_example_is_valid(machine):
    [example] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/configuration.md").read_text(), re.DOTALL)
    machine.write("fga.toml", example)
    machine.write("patterns/legal_review.md", "Review under {{law}} law.")

    assert machine.json("agents", "legal_review")["origin"] == "project"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())

    assert [link for link in links if not (page.parent / link).exists()] == []
