"""--since: what is still open, from week to week."""

import re

import pytest

import fga

WEEK_1 = """Mira Holt: We agreed to pay the roofer from the repair fund. Who pays for the scaffold?
Tomas Reyl: I will clear the gutter by Friday.
Mira Holt: I will call the roofer on Monday.
Tomas Reyl: I will order the slates by Tuesday.
"""
WEEK_2 = """Tomas Reyl: I cleared the gutter on Thursday.
Mira Holt: The repair fund is empty, so the roofer is paid from the reserve.
Tomas Reyl: The slates must wait until June.
Mira Holt: I will paint the door.
"""
FIRST = """## Decisions
- Pay the roofer from the repair fund. [1]
## Tasks
- [ ] **Tomas Reyl:** Clear the gutter. Due: Friday. [1]
- [ ] **Mira Holt:** Call the roofer. [1]
- [ ] **Tomas Reyl:** Order the slates. Due: Tuesday. [1]
- [x] **Mira Holt:** Agree on the fund. [1]
## Open questions
- Who pays for the scaffold? [1]"""
VERDICTS = """- C1 changed: The roofer is paid from the reserve. [1]
- **C2 done:** The gutter was cleared on Thursday. [1]
- C3 done: It was probably done.
- C4 changed: The slates wait. Due: June. [1]
- C99 done: Nothing. [1]"""


class Scripted(fga.Engine):
    name = "scripted"

    def __init__(self, report, verdicts="None"):
        self.replies, self.prompts = {"wisdom_synthesis": report, "what_changed": verdicts}, {}

    async def answer(self, call):
        self.prompts[call.agent] = call.prompt
        if not self.replies[call.agent]:
            raise fga.CallError("It broke.")
        return self.replies[call.agent]


def analyze(machine, text, engine, **options):
    return fga.analyze(machine.write("shed.txt", text), engine=engine, **options)


def open_tasks(result):
    tasks = fga.list_findings(result.session, kind="task", open=True)
    return sorted((task.owner or "", task.text.split(".")[0], task.due) for task in tasks)


def section(result, heading):
    return re.search(rf"### {heading}\n\n(.*?)\n\n", result.text, re.S)[1]


@pytest.mark.quick
def test_the_report_says_what_became_of_each_item_with_evidence_from_both(machine):
    first = analyze(machine, WEEK_1, Scripted(FIRST), name="week1")
    engine = Scripted("## New tasks\n- [ ] **Mira Holt:** Paint the door. [1]", VERDICTS)

    second = analyze(machine, WEEK_2, engine, since="week1")
    machine.run("session", "clean", first.session.id)

    assert "## New tasks" in engine.prompts["wisdom_synthesis"]
    assert "Agree on the fund" not in engine.prompts["what_changed"]
    assert "reserve. [shed.txt:2] Replaces: Pay the roofer from the repair fund." in section(second, "Changed")
    assert "Call the roofer" in section(second, "Not mentioned")
    assert open_tasks(second) == [
        ("Mira Holt", "Call the roofer", None),
        ("Mira Holt", "Paint the door", None),
        ("Tomas Reyl", "The slates wait", "June"),
    ]
    [done] = [each for each in fga.list_findings(second.session) if each.status == "done"]
    assert {(each.source, each.quote.removeprefix("Tomas Reyl: ")) for each in done.evidence} >= {
        (f"shed ({first.session.id}).txt", "I will clear the gutter by Friday."),
        ("shed.txt", "I cleared the gutter on Thursday."),
    }
    assert not fga.list_findings(second.session, flagged=True)
    assert (second.text.partition("\n")[0], fga.open_session(second.session).verified) == ("# Report on shed.txt", True)


def test_a_closed_item_cites_both_documents(machine):
    roles = "Roofer: My name is Ansel. I will fix the ridge.\nClerk: Thanks. Is the ridge tile still made?\n"
    report = "## Tasks\n- [ ] **Ansel:** Fix the ridge. [1]\n- [ ] **Boris:** Fix the ridge tile. [1]\n"
    analyze(machine, roles, Scripted(report + "## Open questions\n- Is the ridge tile still made? [1]"), name="Week 1")
    engine = Scripted(
        "## New tasks\n- [ ] **Ansel:** Paint the door. [1]\n- [ ] **Boris:** Paint the door. [1]",
        "C1 done: Finished. [1]\nC3 done: They sell them. [1]",
    )

    second = analyze(
        machine, "Roofer: That is finished, and they sell them. I will paint the door.", engine, since="Week 1"
    )

    assert "Answered: Is the ridge tile still made?" in section(second, "Done")
    assert [line.count("[shed") for line in section(second, "Done").splitlines()] == [2, 2]


def test_an_item_brings_along_all_the_lines_that_bear_it_out(machine):
    talk = "Ana: The slates cost 410 euros.\nBo: The lead costs 95 euros.\nAna: The scaffold costs 300 euros.\n"
    question = "## Open questions\n- Who pays for slates (410 euros), lead (95 euros) and scaffold (300 euros)? [1]"
    first = analyze(machine, talk, Scripted(question))

    second = analyze(machine, WEEK_2, Scripted("None"), since=first.session.id)

    assert [(each.check, len(each.evidence)) for each in fga.list_findings(second.session)] == [("ok", 3)]


def test_it_chains_without_the_prompt_growing(machine):
    result, sizes = analyze(machine, WEEK_1, Scripted(FIRST)), []

    for week in range(2, 9):
        tasks = "".join(f"- [ ] Mend berth {week}{n:02}. [1]\n" for n in range(20))
        engine = Scripted(tasks, "- C22 open: It came up again. [1]")
        result = analyze(machine, f"{WEEK_2}Mira Holt: Week {week}.", engine, since=result.session)
        sizes.append(len(engine.prompts["what_changed"]))

    assert max(sizes[3:]) < 1.1 * sizes[3]
    assert len(open_tasks(result)) == 3 + 7 * 20
    assert ("Tomas Reyl", "Clear the gutter", "Friday") in open_tasks(result)
    assert result.text.count("It came up again") == 1


@pytest.mark.parametrize("engine", ["offline", Scripted("- Fine. [1]", verdicts="")], ids=["offline", "failed"])
def test_without_a_verdict_items_are_carried_over_as_they_were(machine, engine):
    first = analyze(machine, WEEK_1, Scripted(FIRST))

    second = analyze(machine, WEEK_2, engine, since=first.session)

    assert set(open_tasks(first)) <= set(open_tasks(second))
    assert "Clear the gutter" in section(second, "Not judged")


def test_the_command_and_its_mistakes(machine):
    machine.write("week1.txt", WEEK_1)
    machine.write("week2.txt", WEEK_2)
    machine.analyze(file="week1.txt")

    gone = machine.run("analyze", "week2.txt", "--since=week0", code=2).stderr
    assert re.search("No session matches.*--ledger", gone)
    assert "--ledger" in machine.run("analyze", ".", "--since=week1", code=2).stderr
    assert len(machine.sessions()) == 1
    machine.analyze("--since=week1", file="week2.txt")
    assert "[week1.txt:3]" in machine.run("findings", "--kind=task", "--open", "--format=markdown").stdout


def test_decisions_stand_unlisted_and_the_latest_are_judged(machine):
    def decisions(week):
        return Scripted("## Decisions\n" + "".join(f"- Close berth {week}{n:02}. [1]\n" for n in range(15)))

    first = analyze(machine, WEEK_1, decisions(1))
    second = analyze(machine, WEEK_2, decisions(2), since=first.session)
    third = analyze(machine, "Mira Holt: All is well.", engine := Scripted("- Fine. [1]"), since=second.session)

    carried = re.findall(r"Close berth (\d)", engine.prompts["what_changed"])
    assert (carried.count("2"), carried.count("1")) == (15, 5)
    assert ("Close berth" in third.text, "30 earlier decisions" in third.text) == (False, True)
    assert len(fga.list_findings(third.session, kind="decision", open=True)) == 30


@pytest.mark.parametrize("was_offline", [True, False])
def test_it_says_when_an_offline_sessions_items_go_to_a_model(machine, was_offline):
    first, events = analyze(machine, WEEK_1, "offline" if was_offline else Scripted(FIRST)), []

    analyze(machine, WEEK_2, Scripted("- Fine. [1]"), since=first.session, progress=events.append)

    assert any("now go to the model" in event.message for event in events) is was_offline


def test_a_shared_label_means_the_newest_finished_session_and_ask_says_what_it_read(machine):
    analyze(machine, WEEK_1, Scripted(FIRST))
    newest = analyze(machine, WEEK_1, Scripted(FIRST))
    assert analyze(machine, WEEK_1 + "Mira Holt: Bye.", Scripted("")).status != "complete"

    second = analyze(machine, WEEK_2, Scripted("None"), since="shed")

    assert f"[shed ({newest.session.id}).txt:" in second.text
    answer = fga.ask("Who pays?", session=second.session, engine="offline")
    assert str(answer.read) == "Read all of shed.txt and the lines carried over."


def test_an_items_words_are_carried_whole(machine):
    first = analyze(machine, WEEK_1, Scripted("- [ ] Fix the pump. See: the red valve manual [1]"))
    second = analyze(machine, WEEK_2, Scripted("None"), since=first.session)

    third = analyze(machine, "Mira Holt: All is well.", Scripted("None"), since=second.session)

    assert [each.text for each in third.findings if each.kind == "task"] == ["Fix the pump. See: the red valve manual"]


def test_a_repeat_gives_the_same_report_at_no_cost(machine):
    analyze(machine, WEEK_1, Scripted(FIRST))
    second = analyze(machine, WEEK_2, Scripted("- [ ] Paint the door. [1]", VERDICTS), since="shed")

    again = analyze(machine, WEEK_2, engine := Scripted(""), since="shed")

    assert (again.text, engine.prompts) == (second.text, {})


def test_a_pin_passes_on_and_clean_names_the_end_of_a_series(machine):
    first, events = analyze(machine, WEEK_1, Scripted(FIRST), date="2026-03-02"), []
    fga.pin_session(first.session)
    second = analyze(machine, WEEK_2, Scripted("None"), since="shed", progress=events.append)
    third = analyze(machine, "Mira Holt: All is well.", Scripted("None"), since="shed")

    assert [each.pinned for each in fga.list_sessions()] == [True, True, True]
    assert any("of 2026-03-02" in event.message for event in events)
    assert "series" not in machine.run("session", "clean", second.session.id).stderr
    assert "series, with 3 open tasks" in machine.run("session", "clean", "-q", third.session.id).stderr
