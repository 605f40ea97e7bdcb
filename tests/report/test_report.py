"""The page: what is on it, in which order, and what is left to results/."""

import pytest

from fga.agents import SYNTHESIS
from fga.checks.checker import Checker
from fga.readers import from_text
from fga.report import markdown
from fga.report.contents import report_of
from fga.sources import Gap, Passage, cut
from fga.store import names
from fga.store.schema import Step, StoredSource
from fga.store.session import Session
from fga.topics import Dimension

pytestmark = pytest.mark.quick

TEXT = "The roof budget is $400 this year.\n\n```\nPermitRootLogin yes\nPasswordAuthentication yes\n```\n"
OUTPUTS = {"key_points": "- The budget is $400. [a:1]", SYNTHESIS: "## Summary\n\nThe roof budget is $900. [a:1]"}


def report(outputs=OUTPUTS, failed=(), text=TEXT, **settings):
    source = from_text(text, "a")
    passages = [Passage(source, each.start, each.end, Gap.TOPIC) for each in cut(source)]
    topics = [Dimension(f"dim{n}", f"Topic {n}", "general", passages=(each,)) for n, each in enumerate(passages)]
    session = Session.draft("a", settings)
    session.state.sources = [StoredSource(name="a")]
    read = [topic.id for topic in topics[: -1 if failed else None]]
    session.state.steps = [Step(agent=agent, status="done", dimensions=read) for agent in outputs]
    session.state.steps += [Step(agent=agent, status="failed", error="<b> timed out") for agent in failed]
    session.commit({names.output_path(agent): output for agent, output in outputs.items()})
    return report_of(session, Checker([source]), topics)


def headings(report):
    return [line for line in markdown.page(report).split("\n") if line.startswith("#")]


def test_the_page_counts_its_flags_and_opens_with_the_summary():
    assert markdown.page(report()).split("\n\n")[:4] == [
        "# Report on a",
        "3 findings: 1 flagged. Only figures and quotations were checked. Meaning was not checked.",
        "- **Flagged:** The roof budget is $900.\n  - Why: $900 is not in the cited lines [a:1]",
        "## Summary",
    ]
    assert headings(report()) == ["# Report on a", "## Summary", "## Risky settings", "## Coverage"]


def test_an_agent_has_a_section_if_named_or_needed():
    for shown in (report(agents=["key_points"]), report(full=True), report({"key_points": "- A roof"})):
        assert "## Agent: key_points" in headings(shown)
        assert [each.id for each in shown.findings] == [f"f{n + 1}" for n in range(len(shown.findings))]


def test_a_risky_setting_stands_once():
    findings = report({SYNTHESIS: "- **high** Root login is permitted. [a:3-6]"}).findings

    assert [(each.agent, each.severity, each.evidence[0].place) for each in findings] == [
        (SYNTHESIS, "high", "a:4-5"),
        ("rules", "medium", "a:5"),
    ]


def test_gaps_are_named():
    page = markdown.page(report(failed=["config_validator"], text=TEXT.replace("year.", "year, as agreed in May.")))

    assert "> **Gap.** config_validator failed: \\<b> timed out" in page
    assert "- **No agent read**: Topic 1 (3-6)." in page
    assert "- Failed or skipped: config_validator." in page


def test_the_coverage_of_a_book_is_a_few_lines():
    book = "\n\n".join(f"Chapter {number} tells of the sea, and of little else at all." for number in range(200))

    coverage = markdown.page(report(text=book)).partition("## Coverage")[2]

    assert "and 192 more topics" in coverage
    assert len(coverage.split()) < 100
