"""The page: what is on it, in which order, and what is left to results/."""

from dataclasses import replace

import pytest

from fga.agents import SYNTHESIS
from fga.checks.checker import Checker
from fga.readers import from_text
from fga.report import markdown
from fga.report.contents import Report, Topic
from fga.sources import Gap, Passage, cut
from fga.store import names
from fga.store.session import Session
from fga.store.session.schema import Step, StoredSource
from fga.topics import Dimension

pytestmark = pytest.mark.quick

TEXT = "The roof budget is $400 this year.\n\n```\nPermitRootLogin yes\nPasswordAuthentication yes\n```\n"
OUTPUTS = {"key_points": "- The budget is $400. [a:1]", SYNTHESIS: "## Summary\n\nThe roof budget is $900. [a:1]"}


def report(outputs=OUTPUTS, failed=(), text=TEXT, unread=0, error="", notice="", **settings):
    source = replace(from_text(text, "a"), notice=notice)
    passages = [Passage(source, each.start, each.end, Gap.TOPIC) for each in cut(source)]
    topics = [Dimension(f"dim{n}", f"Topic {n}", "general", passages=(each,)) for n, each in enumerate(passages)]
    session = Session.draft("a", settings)
    session.state.sources = [StoredSource(name="a")]
    read = [topic.id for topic in topics[: len(topics) - unread]]
    session.state.steps = [Step(agent=agent, status="done", dimensions=read, error=error) for agent in outputs]
    session.state.steps += [Step(agent=agent, status="failed", error="<b> timed out") for agent in failed]
    session.commit({names.output_path(agent): output for agent, output in outputs.items()})
    return Report(session, Checker([source]), topics)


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


def coverage(report):
    return markdown.page(report).partition("\n## Coverage\n\n")[2].partition("\n\n")[0]


def test_coverage_is_one_plain_line_when_everything_was_read():
    assert coverage(report()) == "The whole text was read."
    assert coverage(report(notice="2 pictures were left out.")).endswith("read, within the limits noted above.")


def test_gaps_are_named():
    gappy = report(failed=["config_validator"], text=TEXT.replace("year.", "year, as agreed in May."), unread=1)

    assert "> **Gap.** config_validator failed: \\<b> timed out" in markdown.page(gappy)
    assert coverage(gappy) == (
        "Part of the analysis failed or did not finish, so findings may be missing. Not read: Topic 1 (a:3-6)."
    )


def test_a_text_of_which_one_part_failed_is_not_said_to_be_read():
    partial = report(error="1 part failed (a:1 to a:2)")

    assert "> **Gap.** key_points is incomplete: 1 part failed (a:1 to a:2)" in markdown.page(partial)
    assert coverage(partial) == "Part of the analysis failed or did not finish, so findings may be missing."


def test_the_coverage_of_a_book_is_short_even_if_it_is_unread():
    book = "\n\n".join(f"Chapter {number} tells of the sea, and of little else at all." for number in range(200))

    said = coverage(report(text=book, unread=200))

    assert "and 192 more topics" in said
    assert len(said.split()) < 100


@pytest.mark.parametrize(
    ("title", "heading", "shown"),
    [
        ("[Roof](https://example.org/a_(b)) and **costs**", "", "Roof and costs"),
        ("[The roof](https://exa…", "[The roof](https://example.org/roof) in `May`", "The roof in May"),
        ("__init__.py and 2*3*4", "", "__init__.py and 2*3*4"),
        ("items[0] is <b>", "", "items[0] is <b>"),
        ("[](#top)", "", "[](#top)"),
    ],
)
def test_a_topics_title_has_no_markdown(title, heading, shown):
    passage = Passage(from_text(TEXT, "a"), 0, 5, heading=heading)

    assert Topic(Dimension("dim1", title, "general", passages=(passage,))).title == shown
