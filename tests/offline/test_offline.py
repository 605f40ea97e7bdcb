"""The report that fga writes with no model."""

import asyncio
import random
import re
from pathlib import Path

import pytest
from support.documents import CASES
from support.machine import NOTE, ROOT

import fga
from fga.agents.prompts import Brief
from fga.checks.checker import Checker
from fga.engines.base import Call
from fga.offline import OfflineEngine
from fga.offline.quotations import fluent
from fga.readers import from_text, read
from fga.sources import cut

pytestmark = pytest.mark.quick

POST_MORTEM = """# Post-mortem: the berth bookings, 2026-03-04

A new release of the booking service filled its disk with debug logs.
Bookings were unavailable for 47 minutes.

## Timeline

- 09:05 The new release is deployed.
- 09:40 The disk fills, and the outage begins.
- 10:27 The release is rolled back, and bookings work again.

## Root cause

The release left debug logging switched on.

## Action items

| Action | Owner | Due | Status |
|---|---|---|---|
| Add an alarm for disk space | Mira | 2026-03-11 | open |
| Switch debug logging off | Tomas | | done |
"""


def page(*inputs, **options):
    return fga.analyze(*inputs, engine="offline", no_save=True, **options).outputs["wisdom_synthesis"]


def findings(given, kind=None, **options):
    if isinstance(given, Path):
        source, written = read(given), page(given, **options)
    else:
        source, written = from_text(given, "n.md"), page(text=given, name="n.md", **options)
    return [each for each in Checker([source]).read(written, "").findings if kind in (None, each.kind)]


def sections(markdown):
    return dict(section.partition("\n")[::2] for section in re.split(r"(?m)^## ", markdown)[1:])


def sshd_log():
    failure = "Mar  4 09:{}:{:02} quay sshd[7{}]: Failed password for root from 203.0.113.9 port 22 ssh2\n"
    success = "Mar  4 09:55:00 quay sshd[999]: Accepted password for mira from 198.51.100.7 port 22 ssh2\n"
    return "".join(failure.format(10 + n // 60, n % 60, n) for n in range(240)) + success


def prose(chapters, seed=1):
    words = ["harbour", "pontoon", "mooring", "tide", "ferry", "slipway", "anchor", "gutter", "keel", "rudder", "chart"]
    chance = random.Random(seed)

    def paragraph():
        return " ".join(f"The {' '.join(chance.sample(words, 8))} stood there." for _ in range(5))

    return "\n\n".join(f"# Chapter {n}\n\n{paragraph()}\n\n{paragraph()}" for n in range(1, chapters + 1))


@pytest.mark.parametrize(
    "name",
    [
        "speaker-colon.txt",
        "speaker-meet.txt",
        "speaker-otter.txt",
        "speaker-whatsapp.txt",
        "teams-wrapped.vtt",
        "slack-day.json",
    ],
)
def test_a_promise_belongs_to_whoever_made_it(name):
    [task] = [each for each in findings(CASES / name) if "clear the gutter" in each.text]
    assert (task.kind, task.due, task.check) == ("task", "Friday", "ok")
    assert task.owner.startswith("Tomas")


def test_a_question_that_a_promise_answers_is_not_open():
    meeting = ROOT / "examples/week1.vtt"

    assert [each.owner for each in findings(meeting, "task")] == ["Omar", "Priya", "Ines"]
    assert not [each for each in findings(meeting, "question") if "When can it go in" in each.text]


def test_a_promise_at_the_end_of_a_long_turn_keeps_its_speaker():
    assert [each.owner for each in findings(CASES / "speaker-long-turn.txt", "task")] == ["Tomas Reyl"]


def test_the_i_of_a_mail_is_its_sender():
    [task] = findings(CASES / "mail-qp.eml", "task")
    assert (task.owner, task.due) == ("Mira Holt", "Monday")


@pytest.mark.parametrize(
    ("said", "owner"),
    [
        ("Priya will send the rota by Friday.", "Priya"),
        ("Priya, can you send the rota by Friday?", "Priya"),
        ("We will send the rota by Friday.", None),
        ("I'll repaint the sign.", "Tomas"),
        ("The on-call engineer will send the rota by Friday.", "On-call engineer"),
    ],
)
def test_a_task_that_is_handed_out_is_not_the_speakers(said, owner):
    talk = f"Mira: I think the rota is late.\nTomas: {said}\nMira: Thanks, that helps us.\nTomas: You are welcome.\n"
    assert [each.owner for each in findings(talk, "task")] == [owner]


def test_a_speakers_title_is_no_part_of_what_was_said():
    talk = "Hon. Mary Ng: I will send the rota by Friday.\nTomas: Thanks, that helps us.\n" * 2
    assert {(each.owner, each.text) for each in findings(talk, "task")} == {
        ("Hon. Mary Ng", "“I will send the rota by Friday.”")
    }


def test_a_long_sentence_is_quoted_as_far_as_its_promise():
    [task] = findings(f"After {'the survey of the north bay and ' * 12}all that, I will call the roofer.", "task")
    assert "call the roofer" in task.text


def test_what_happened_by_a_date_is_no_task():
    assert not findings("The ferry was sold in spring. By March the harbour had emptied.", "task")


def test_a_ticked_task_is_done_and_front_matter_is_no_finding():
    found = findings(CASES / "obsidian.md")
    assert {each.text: each.status for each in found if each.kind == "task"} == {
        "“Call the roofer”": "done",
        "“Clear the gutter”": "open",
    }
    assert not any("draft" in each.text for each in found)


def test_a_list_under_a_label_is_tasks():
    note = "The shed roof leaks over the north bay.\n\nNext steps:\n- Mira: call the roofer\n- buy slates\n"
    assert [each.owner for each in findings(note, "task")] == ["Mira", None]


@pytest.mark.parametrize("name", ["firewall-tabs.config", "firewall-spaces.config"])
def test_a_risky_setting_is_a_high_finding_whatever_its_spacing(name):
    assert [each.severity for each in findings(CASES / name) if "input ACCEPT" in each.text] == ["high"]


def test_a_placeholder_is_no_risk_and_a_secret_is_not_quoted():
    assert not findings(CASES / "placeholder.md", "risk")
    written = page(text="DB_HOST=quay.internal\nDB_PASSWORD=x9Tq2mVr7LpZ\nDB_NAME=berths\n")
    assert "**high**" in written
    assert "x9Tq2mVr7LpZ" not in written


def test_timed_speech_is_cited_by_its_time():
    [task] = [each for each in findings(CASES / "whisper.json", "task") if "gutter" in each.text]
    assert task.evidence[0].place == "whisper.json 00:00:25"


@pytest.mark.parametrize(
    ("said", "printed"),
    [
        ("So um we we agreed to , uh , d drop the the L_C_D_ {vocalsound} .", "We agreed to, drop the LCD."),
        ("It's a it's a 5 mm screw.", "It's a 5 mm screw."),
        ("She had had enough of the umbrella.", "She had had enough of the umbrella."),
        ("It costs 20 20 times over, or twenty twenty.", "It costs 20 20 times over, or twenty twenty."),
    ],
)
def test_fillers_and_stutters_go_and_nothing_else(said, printed):
    assert fluent(said) == printed


def test_an_incident_has_its_impact_timeline_causes_and_follow_ups():
    written = sections(page(text=POST_MORTEM))
    assert list(written) == ["Summary", "Impact", "Timeline", "Causes", "Follow-ups"]
    assert "47 minutes" in written["Impact"]
    assert re.findall(r"\*\*(.*?)\*\*", written["Timeline"]) == ["2026-03-04 09:05", "09:40", "10:27"]
    assert "debug logging switched on" in written["Causes"]
    tasks = [(each.owner, each.due, each.status) for each in findings(POST_MORTEM, "task")]
    assert tasks == [("Mira", "2026-03-11", "open"), ("Tomas", None, "done")]


def test_mixed_notes_go_by_topic_with_each_finding_once_and_none_flagged():
    assert list(sections(page(NOTE))) == ["Summary", *sections(NOTE.read_text())]
    found = findings(NOTE)
    assert {each.check for each in found} == {"ok"}
    assert len({each.text for each in found}) == len(found)
    assert [each.kind for each in found].count("task") == 3
    assert {"decision", "question", "risk"} < {each.kind for each in found}


def test_an_outline_of_the_users_is_filled_by_what_its_headings_mean():
    written = sections(page(NOTE, outline="mine", outlines={"mine": "## Soup\nLentils.\n## Next steps"}))
    assert "lentil" in written["Soup"]
    assert written["Next steps"].count("- [ ]") == 3
    assert "PermitRootLogin" in written["Risks"]


def test_a_cue_of_the_users_feeds_the_section_that_it_names():
    Path("boats.md").write_text("List the boats.")
    Path("fga.toml").write_text(
        '[agents.boats]\npattern = "boats.md"\n'
        '[[agents.boats.cues]]\nheading = "Repairs"\nmatch = " wants mending"\nfeeds = "Next steps"\n'
    )
    [task] = findings("The harbour was calm all week. The rudder wants mending.", "task")
    assert task.text == "“The rudder wants mending.”"


def test_a_named_agents_findings_are_not_repeated():
    report = fga.analyze(NOTE, engine="offline", no_save=True, agents=["action_items"]).text
    assert report.count("two quotes for managed hosting") == 1


def test_a_book_gets_a_page_and_the_tasks_left_out_are_counted():
    tasks = "\n".join(f"- [ ] Repaint berth {n} and its pontoon" for n in range(200))
    written = page(text=f"{prose(150)}\n\n# Last chapter\n\n{tasks}")
    assert len(written.split()) < 1300
    assert f"{200 - written.count('- [ ]')} more tasks left out" in written


def test_a_report_is_well_under_its_source():
    text = prose(6)
    assert 600 < len(text.split()) < 700
    assert len(fga.analyze(text=text, engine="offline", no_save=True).text.split()) < 450


def test_a_log_opens_with_who_attacked_how_often_and_who_got_in():
    attack, login, *_ = findings(sshd_log())
    assert re.match(r"240 failed logins.* 203\.0\.113\.9", attack.text)
    assert "mira from 198.51.100.7" in login.text


def test_logs_and_a_post_mortem_give_one_timeline(machine):
    Path("auth.log").write_text(sshd_log())
    Path("post-mortem.md").write_text(POST_MORTEM)
    machine.run("analyze", "auth.log", "post-mortem.md", "--combine", "--engine=offline")
    timeline = sections(machine.report())["Timeline"]
    assert re.findall(r"- \*\*.*?(\d\d:\d\d)", timeline) == ["09:05", "09:10", "09:40", "09:55", "10:27"]


def test_a_merge_keeps_each_findings_own_citation(machine):
    Path("a.md").write_text("The shed leaks in the north bay.\n\n- [ ] Call the roofer\n")
    Path("b.md").write_text("- [ ] Buy slates for the roof\n")
    sessions = [fga.analyze(name, engine="offline").session.id for name in ("a.md", "b.md")]
    report = machine.run("session", "merge", *sessions, "--engine=offline").stdout
    tasks = sections(report)["Tasks"]
    assert re.findall(r"“(\w+).*\[(\w\.md):", tasks) == [("Call", "a.md"), ("Buy", "b.md")]
    assert "removed" not in report


def test_the_engine_reads_values_and_not_the_prompt():
    passages = tuple(cut(from_text(POST_MORTEM, "n.md")))
    call = Call("wisdom_synthesis", "", "", pieces=passages, brief=Brief(outlines=("## Timeline",), words=200))
    assert "**09:40** “The disk fills" in asyncio.run(OfflineEngine([]).answer(call))


def test_a_date_with_no_year_takes_that_of_its_own_document(machine):
    Path("a.md").write_text(POST_MORTEM.replace("2026", "2019"))
    Path("b.md").write_text(POST_MORTEM.replace("- 10:27", "- 5 March 10:27"))
    machine.run("analyze", "a.md", "b.md", "--combine", "--engine=offline")
    assert re.findall(r"\*\*(.*?)\*\*", sections(machine.report())["Timeline"])[-2:] == ["09:40", "5 March 10:27"]


def test_a_question_gets_the_sentences_that_match_and_nothing_else():
    session = fga.analyze(NOTE, engine="offline").session.id
    lines = fga.ask("How long does the stock query take?", session=session).answer.split("\n")
    assert "stock query" in lines[0]
    assert all(line.startswith("- “") for line in lines)
