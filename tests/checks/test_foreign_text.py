"""fga check, on a text that fga did not write."""

import shutil

import pytest
from support.documents import CASES
from support.model_server import judging

import fga

SYNC = "sync-2026-03-04.vtt"
API = {"verdict": "contradicted", "reason": "It was an idea.", "in": [2], "quotes": ["Just an idea. Dana Reyes: Let's"]}
CERTIFICATE = {"missed": "A certificate expires on March 9.", "in": [4], "quotes": ["expires on March 9"]}


@pytest.fixture(autouse=True)
def cases(machine):
    shutil.copytree(CASES / "checks", machine.project, dirs_exist_ok=True)


def statements(text, **options):
    return [each.text for each in fga.check(text=text, inputs=SYNC, engine="offline", no_save=True, **options).findings]


@pytest.mark.quick
def test_it_leads_with_what_is_wrong_and_what_is_missing(machine, server):
    server.respond = lambda request: judging(request, {"invoices API": API}, [CERTIFICATE])

    done = machine.run("check", "teams-recap.md", SYNC, "--report", "x.html", code=4)

    assert [line for line in done.stdout.splitlines() if line.startswith("## ")] == [
        "## What is wrong",
        "## What is missing",
        "## The text",
    ]
    assert "8 findings: 7 confirmed by Groq/test-model, 1 flagged." in done.stdout
    assert f"The source: “Just an idea.” (Tom Novak) [{SYNC} 00:02:10]" in done.stdout
    page = (machine.project / "x.html").read_text()
    assert page.index("It was an idea.") < page.index("A certificate expires") < page.index("Meeting notes")
    assert len(machine.json("findings", "--flagged")) == 1
    assert (machine.json("run")["checked_by"], len(server.requests)) == ("model", 1)
    assert not machine.store.exists()


def test_a_pipe_with_nothing_wrong_ends_with_0(machine, server):
    server.respond = lambda request: judging(request, {"Always": {"verdict": "advice"}})

    result = machine.json("check", "-", SYNC, input="Checkout was down for 40 minutes. Always keep 3 backups.")

    assert [(each["check"], each["verdict"]) for each in result["findings"]] == [("ok", "confirmed"), ("uncited", None)]
    assert result["tally"] == "2 findings: 1 confirmed by Groq/test-model, 1 advice or no claim."


def test_offline_it_uses_the_rules_and_says_so(machine):
    result = machine.json("check", "teams-recap.md", SYNC, code=4)

    assert [each["problems"] for each in result["findings"] if each["problems"]] == [["321 is not in the source"]]
    assert (result["checked_by"], result["missed"]) == ("rules", [])
    assert "Meaning was not checked: that takes a model, and fga is offline." in result["tally"]


@pytest.mark.parametrize(
    "text",
    [
        "# Recap\n\nCheckout was down. Hiring is on hold.",
        "- Checkout was down. Hiring is on hold.",
        "Notes:\n\n\t•\tCheckout was down.\n\t•\tHiring is on hold.",
        "Recap:\r\nCheckout was down.\r\nHiring is on hold.\r\n",
        "```markdown\n1. Checkout was down.\n2. Hiring is on hold.\n```",
        "> Checkout was down.\n\n| Point |\n|---|\n| Hiring is on hold. |",
    ],
)
def test_every_claim_is_told_apart_in_any_layout(text):
    assert statements(text) == ["Checkout was down.", "Hiring is on hold."]


def test_lines_are_claims_unless_an_editor_wrapped_them():
    wrapped = "The dry run of the billing migration finished, as was reported by\nMarco Bell."

    assert statements("Aisha to fix the tax IDs\nTom to write it up") == [
        "Aisha to fix the tax IDs",
        "Tom to write it up",
    ]
    assert statements(wrapped) == [wrapped.replace("\n", " ")]
    assert statements("- Write the postmortem. (Tom)") == ["Write the postmortem. (Tom)"]


def test_a_tables_row_is_judged_with_its_column_names(machine, server):
    machine.write("tasks.csv", "Task,Owner\nFix the tax IDs,Marco\nWrite the postmortem,Tom\n")

    machine.run("check", "tasks.csv", SYNC)

    assert "Task: Fix the tax IDs; Owner: Marco" in server.requests[0].statements.values()


@pytest.mark.parametrize("citation", [f"[{SYNC} 00:05:57]", "(5:59)", "[00:05:57]"])
def test_the_summarys_own_citations_are_used(citation):
    [finding] = fga.check(text=f"- Nobody has tried it. {citation}", inputs=SYNC, engine="offline").findings

    assert [(each.place, each.by) for each in finding.evidence] == [(f"{SYNC} 00:05:57", "model")]


def test_a_long_summary_takes_several_calls_and_one_looks_for_omissions(machine, server):
    machine.write("long.md", "\n".join(f"- Point {'x' * number} stands." for number in range(130)))

    result = machine.json("check", "long.md", SYNC)

    assert {each["verdict"] for each in result["findings"]} == {"confirmed"}
    assert ['"missed"' in request.prompt for request in server.requests] == [True, False, False]
    assert "x" * 129 in server.requests[0].prompt


def test_sources_may_be_folders_and_secrets_stay_masked(machine, server):
    machine.write("docs/a.txt", "The pump is new.\nDB_PASSWORD=Tr0ub4dor-3xq9")
    machine.write("docs/b.txt", "The valve is old.")
    summary = machine.write("docs/summary.txt", "The valve is old. We log in with Tr0ub4dor-3xq9.")

    result = fga.check(summary, "docs")

    assert [each.source for each in result.dimensions] == ["a.txt", "b.txt"]
    assert result.findings[0].evidence[0].place == "b.txt:1"
    assert "Tr0ub4dor" not in server.requests[0].text + result.text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-", "-"], "only one"),
        (["teams-recap.md", "gone.vtt"], "gone.vtt"),
        (["gone.md", SYNC], "gone.md"),
        (["teams-recap.md", "teams-recap.md"], "no source for itself"),
        (["title.md", SYNC], "no statement"),
        (["teams-recap.md", SYNC, "--report", "teams-recap.md"], "would be replaced"),
    ],
)
def test_a_mistake_is_named_before_any_call(machine, server, arguments, said):
    machine.write("title.md", "# Only a title")

    assert said in machine.run("check", *arguments, code=2).stderr
    assert not server.requests


@pytest.mark.parametrize(
    "text",
    [
        "Checkout was down for 999 minutes. Key points:\n\n- Marco spoke.",
        "- Checkout was down for 999 minutes, for two reasons:\n  - Marco spoke.",
        "- **999 orders failed**",
        "Marco spoke.\n\n**It took 999 minutes**",
    ],
)
def test_a_claim_in_the_shape_of_a_label_is_checked(text):
    findings = fga.check(text=text, inputs=SYNC, engine="offline", no_save=True).findings

    assert ["999" in each.text for each in findings if each.problems] == [True]
