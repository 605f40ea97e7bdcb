"""--ledger and fga tasks: a list that lasts, and that its owner can correct."""

import json
import os
import re
import shutil
import threading
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.machine import until
from support.model_server import judging

import fga
from fga.ledger import file
from fga.ledger.dates import due_date

WEEK_1 = """Mira Holt: We agreed to pay the roofer from the repair fund. Who pays for the scaffold?
Tomas Reyl: I will clear the gutter by Friday.
Mira Holt: I will call the roofer soon.
Tomas Reyl: I will order the slates by Tuesday.
"""
WEEK_2 = """Tomas Reyl: I cleared the gutter on Thursday.
Mira Holt: The repair fund is empty, so the roofer is paid from the reserve.
Mira Holt: I take over the slates, by the end of the month.
Mira Holt: I will paint the door.
"""
FIRST = """## Decisions
- Pay the roofer from the repair fund. [1]
## Tasks
- [ ] **Tomas Reyl:** Clear the gutter. Due: Friday. [1]
- [ ] **Mira Holt:** Call the roofer. Due: soon. [1]
- [ ] **Tomas Reyl:** Order the slates. Due: Tuesday. [1]
## Open questions
- Who pays for the scaffold? [1]"""
SECOND = "## New tasks\n- [ ] **Mira Holt:** Paint the door. [1]"
VERDICTS = {
    "repair fund": "changed: The roofer is paid from the reserve. [1]",
    "gutter": "done: The gutter was cleared on Thursday. [1]",
    "slates": "changed: **Mira Holt:** Order the slates. Due: end of the month. [1]",
}
FIXTURE = Path(__file__).parents[1] / "fixtures" / "ledger-0.3.0.md"


@pytest.fixture
def week(machine, server):
    """week(1) and week(2) analyze that week's meeting into team.md."""
    machine.write("2026-03-02.txt", WEEK_1)
    machine.write("2026-03-09.txt", WEEK_2)
    server.wrong, server.verdicts, server.second = {}, VERDICTS, SECOND

    def respond(request):
        if request.agent == "what_changed":
            listed = re.findall(r"(?m)^(C\d+) \((.*)", request.prompt)
            said = (f"- {id} {each}" for id, item in listed for sign, each in server.verdicts.items() if sign in item)
            return "\n".join(said) or "None"
        if request.agent == "wisdom_synthesis":
            return FIRST if "I will clear" in request.prompt else server.second
        return judging(request, server.wrong) if request.agent == "meaning_check" else None

    server.respond = respond
    files = {1: "2026-03-02.txt", 2: "2026-03-09.txt"}
    return lambda name, *more, **options: machine.run(
        "analyze", files.get(name, name), "--ledger=team.md", *more, **options
    )


@pytest.fixture
def ledger(machine):
    return machine.project / "team.md"


def listed(*, all=True):
    return {each.text: (each.status, each.owner, each.due_date) for each in fga.list_tasks("team.md", all=all)}


def id_of(words):
    return next(each.id for each in fga.list_tasks("team.md", all=True) if words in each.text)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


AFTER_TWO = {
    "Clear the gutter.": ("done", "Tomas Reyl", "2026-03-06"),
    "Call the roofer.": ("open", "Mira Holt", None),
    "Order the slates.": ("open", "Mira Holt", "2026-03-31"),
    "Paint the door.": ("open", "Mira Holt", None),
    "Who pays for the scaffold?": ("open", None, None),
    "The roofer is paid from the reserve.": ("open", None, None),
}


@pytest.mark.quick
def test_a_list_lasts_through_a_clean_with_its_ids_and_evidence(machine, week, ledger):
    week(1)
    slates, before = id_of("slates"), ledger.read_text().splitlines()
    machine.run("session", "clean", "--days=0")

    done = week(2)

    assert listed() == AFTER_TWO
    assert id_of("slates") == slates
    assert "team.md: 1 added, 2 changed, 1 done" in done.stderr
    assert "reserve. [2026-03-09.txt:2] Replaces: Pay the roofer from the repair fund." in done.stdout
    assert len(set(before) - set(ledger.read_text().splitlines())) == 3
    [gutter] = [each for each in machine.json("tasks", "--all") if each["status"] == "done"]
    assert [(each["place"], each["quote"]) for each in gutter["evidence"]] == [
        ("2026-03-02.txt:2", "Tomas Reyl: I will clear the gutter by Friday."),
        ("2026-03-09.txt:1", "Tomas Reyl: I cleared the gutter on Thursday."),
    ]


def test_the_same_document_changes_nothing_and_costs_nothing(machine, server, week, ledger):
    week(1)
    first = week(2).stdout
    edit(ledger, "- [ ] **Mira Holt:** Paint the door.", "- [x] **Mira Holt:** Paint the door.")
    written = ledger.read_bytes()
    server.take()

    again = week(2).stdout
    machine.run("session", "clean", "--days=0")
    shutil.copy("2026-03-02.txt", "copy.txt")
    cleaned = json.loads(week("copy.txt", "--json").stdout)

    assert (again, server.requests, ledger.read_bytes()) == (first, [], written)
    assert (cleaned["status"], cleaned["usage"]["calls"]) == ("complete", 0)


@pytest.mark.parametrize("editor", ["plain", "windows", "formatter"])
def test_the_owners_edits_survive(week, ledger, server, editor):
    week(1)
    server.verdicts = {"gutter": VERDICTS["gutter"]}
    edit(ledger, "[ ] **Mira Holt:** Call", "[X] **Mira Holt:** Call")
    edit(
        ledger,
        "**Tomas Reyl:** Order the slates. Due: 2026-03-03 (Tuesday).",
        "**Ana:** Order the slates. Due: 2026-04-01.",
    )
    edit(
        ledger,
        "## Tasks\n",
        "Our *notes*.\n\n```\n- [ ] no task\n```\n\n## Tasks\n\n- [ ] Oil the gate\n  - ask Bo\n",
    )
    text = re.sub(r"- \[ \] Who pays.*\n(  .*\n)*", "", ledger.read_text())
    if editor == "windows":
        text = "\ufeff" + re.sub(r"(?m)^( *)- ", r"\1* ", text).replace("\n", "\r\n")
    elif editor == "formatter":
        text = text.replace("\n  - ", "\n    + ").replace(" Due: 2026-03-06", "\n      Due: 2026-03-06")
    ledger.write_bytes(text.encode())

    week(2)

    assert listed() == {
        "Clear the gutter.": ("done", "Tomas Reyl", "2026-03-06"),
        "Call the roofer.": ("done", "Mira Holt", None),
        "Order the slates.": ("open", "Ana", "2026-04-01"),
        "Oil the gate": ("open", None, None),
        "Paint the door.": ("open", "Mira Holt", None),
        "Pay the roofer from the repair fund.": ("open", None, None),
    }
    after = ledger.read_bytes().decode()
    assert f"Oil the gate ^{id_of('gate')}" in after
    assert all(each in after for each in ("Our *notes*.", "ask Bo", "no task"))
    assert after.count("\r\n") == (after.count("\n") if editor == "windows" else 0)
    assert "Call the roofer" not in server.of("what_changed")[0].prompt


def test_what_was_closed_or_deleted_does_not_come_back_from_a_corrected_document(machine, week, ledger, server):
    week(1)
    machine.run("tasks", "done", id_of("Call"))
    ledger.write_text(re.sub(r"- \[ \] \*\*Tomas Reyl:\*\* Order.*\n(  .*\n)*", "", ledger.read_text()))
    expected, server.verdicts = listed(), {}
    machine.write("2026-03-02.txt", WEEK_1 + "Mira Holt: Goodbye.\n")

    week(1)

    assert listed() == expected


def test_an_edit_made_while_the_model_works_is_kept(machine, week, ledger, server):
    week(1)
    respond, release = server.respond, threading.Event()
    server.take()
    server.respond = lambda request: release.wait(60) and respond(request)

    with machine.start("analyze", "2026-03-09.txt", "--ledger=team.md") as running:
        until(lambda: server.requests)
        machine.run("tasks", "edit", id_of("slates"), "--owner=Ana")
        machine.run("tasks", "--ledger=team.md", "add", "Oil the gate", "--due=2026-05-01")
        release.set()
        running.communicate(timeout=60)

    assert listed() == AFTER_TWO | {
        "Order the slates.": ("open", "Ana", "2026-03-31"),
        "Oil the gate": ("open", None, "2026-05-01"),
    }


@pytest.mark.parametrize("failing", ["what_changed", "wisdom_synthesis"])
def test_a_failed_run_changes_nothing_until_it_is_finished(machine, week, ledger, server, failing):
    week(1)
    written, respond = ledger.read_bytes(), server.respond
    server.respond = lambda request: (500, "down") if request.agent == failing else respond(request)

    assert week(2, "--retries=0", code=None).returncode
    week(2, "--dry-run")
    assert ledger.read_bytes() == written

    server.respond = respond
    machine.run("run")
    assert listed() == AFTER_TWO


def test_a_flagged_claim_closes_nothing_and_a_flagged_task_is_doubtful(machine, week, server):
    week(1)
    wrong = {"verdict": "unsupported", "reason": "Nobody says so."}
    server.wrong = {"gutter was cleared": wrong, "Paint the door": wrong}

    report = week(2).stdout

    assert listed()["Clear the gutter."][0] == "open"
    assert re.search(r"### Still open\n\n- \[ \] .*Clear the gutter.*flagged: Nobody says so", report)
    assert re.search(r"Paint the door.*doubtful: Nobody says so", machine.run("tasks").stdout)


def test_a_task_that_is_listed_again_is_the_same_task(week, server):
    week(1)
    server.second += "\n- [ ] **Mira:** Call the roofer. [1]\n- [ ] **Mira Holt:** Order the slates. [1]"

    week(2)

    assert listed() == AFTER_TWO


def test_an_older_document_undoes_nothing_and_several_go_by_date(machine, week, ledger, server):
    machine.run("analyze", "2026-03-09.txt", "2026-03-02.txt", "--ledger=team.md")
    assert listed() == AFTER_TWO

    server.verdicts, server.second = {"slates": "dropped: No slates. [1]"}, "None"
    machine.write("late.txt", "Date: 4 March 2026\n\nMira Holt: No slates.\nTomas Reyl: Fine.\n")
    assert "older than others" in week("late.txt").stderr
    assert listed() == AFTER_TWO


def test_offline_new_items_are_added_and_old_ones_not_judged(week):
    week(1)

    report = week(2, "--engine=offline").stdout

    assert "No model has judged the earlier items" in report
    assert listed()["Clear the gutter."][0] == "open"
    assert any("paint the door" in text for text in listed())


def test_secrets_stay_masked(machine, week, ledger, server):
    machine.write("keys.txt", "Ana: I will rotate DB_PASSWORD=Zq7vLm42xw today.\nBo: Good.\n")
    server.second = "## Tasks\n- [ ] **Ana:** Rotate DB_PASSWORD=Zq7vLm42xw. [1]"
    week("keys.txt", "--mask=off")
    machine.run("tasks", "add", "Revoke api_key=Xr4tPw91mQz8Lk")
    assert not re.search("Zq7vLm42xw|Xr4tPw91", ledger.read_text())

    edit(ledger, "## Tasks\n", "## Tasks\n\n- [ ] Change the root password: Kv83mTq7!z\n")
    week(2)
    assert "Change the root" in server.of("what_changed")[0].prompt
    assert not any("Kv83mTq7" in each.text for each in server.requests)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("- [ ] One ^a1b2\n- [ ] Two ^a1b2\n", "line 2 repeats the id"),
        ("# T\n\n- [ ] One. Due: 2026-02-30.\n", "line 3 has a due date"),
        ("<<<<<<< HEAD\n- [ ] One\n=======\n>>>>>>> main\n", "line 1 has a merge conflict"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_with_its_line(machine, week, ledger, server, text, fault):
    ledger.write_text(text)

    assert fault in week(1, code=2).stderr
    assert fault in machine.run("tasks", "--ledger=team.md", code=2).stderr
    assert (ledger.read_text(), server.requests) == (text, [])


def test_a_project_names_a_ledger_only_inside_it(machine, week):
    (machine.project / "link.md").symlink_to(machine.home / "profile.md")
    for outside in ("../team.md", "~/team.md", "link.md"):
        machine.write("fga.toml", f'ledger = "{outside}"')
        assert "inside the project" in machine.run("analyze", "2026-03-02.txt", code=2).stderr

    machine.write("fga.toml", 'ledger = "team.md"')
    machine.write("sub/notes.txt", WEEK_1)
    machine.run("analyze", "notes.txt", cwd=machine.project / "sub")
    assert len(listed()) == 5
    assert "is the ledger" in machine.run("analyze", "team.md", code=2).stderr


def test_an_imported_session_writes_no_ledger(machine, week, ledger):
    week(1)
    machine.run("session", "export", "-o", "a.tar.gz")
    ledger.unlink()

    machine.run("session", "import", "a.tar.gz")
    machine.run("run", "--no-cache")

    assert not ledger.exists()


def test_a_link_and_its_permissions_stay(machine, ledger):
    real = machine.write(machine.home / "real.md", "- [ ] One\n")
    real.chmod(0o640)
    ledger.symlink_to(real)

    machine.run("tasks", "add", "Two", "--ledger=team.md")

    assert (ledger.is_symlink(), real.stat().st_mode & 0o777, len(listed())) == (True, 0o640, 2)


def test_writers_wait_for_each_other(machine):
    running = [machine.start("tasks", "add", f"Task {number}", "--ledger=team.md") for number in range(4)]

    for each in running:
        each.communicate(timeout=120)

    assert len(listed()) == 4


def test_the_released_format_is_read_and_shown_overdue_first(machine, ledger):
    shutil.copy(FIXTURE, ledger)

    shown = machine.run("tasks", "--ledger=team.md").stdout.splitlines()

    assert shown[:3] == [
        "Tasks",
        "k3f7  [ ] Mira Holt: Order the slates.  (OVERDUE since 2026-03-31)",
        "m2qa  [ ] Mira Holt: Call the roofer.  (due soon; not mentioned in 3 documents)",
    ]
    assert [each["id"] for each in machine.json("tasks", "--ledger=team.md", "--overdue", "--owner=mira")] == ["k3f7"]
    statuses = [each.status for each in fga.list_tasks(ledger, all=True)]
    assert (statuses.count("open"), statuses.count("done"), statuses.count("dropped")) == (5, 1, 1)
    assert (
        "k3f7,task,Order the slates.,Mira Holt,2026-03-31,open"
        in machine.run("tasks", "--ledger=team.md", "--format=csv").stdout
    )
    assert fga.close_task("m2qa", ledger, drop=True).status == "dropped"
    assert "- [x] ~~**Mira Holt:** Call the roofer. Due: soon.~~ ^m2qa" in ledger.read_text()


def test_the_commands_mistakes(machine, ledger):
    assert "--ledger FILE" in machine.run("tasks", code=2).stderr
    assert "no ledger" in machine.run("tasks", "--ledger=team.md", code=2).stderr
    shutil.copy(FIXTURE, ledger)
    assert "no item zzzz" in machine.run("tasks", "done", "zzzz", "--ledger=team.md", code=2).stderr
    assert "--due cannot" in machine.run("tasks", "edit", "k3f7", "--due=soon", "--ledger=team.md", code=2).stderr
    assert "YYYY-MM-DD" in machine.run("analyze", "notes.md", "--date=4 March", code=2).stderr
    assert ledger.read_bytes() == FIXTURE.read_bytes()


def test_a_question_gets_today_and_the_open_items_even_after_a_pipe_or_a_clean(machine, week, server):
    week(1)
    machine.run("tasks", "done", id_of("gutter"))
    machine.run("-p", "key_points", input="The weather is fine.")

    machine.run("ask", "What is overdue?")
    machine.run("session", "clean", "--days=0")
    machine.run("ask", "What is overdue?")

    after_pipe, after_clean = (each.prompt for each in server.of("ask"))
    assert "Order the slates. (Tomas Reyl, due 2026-03-03 (Tuesday))" in after_pipe
    assert "Clear the gutter" not in after_pipe
    assert all(date.today().isoformat() in each and "Order the slates" in each for each in (after_pipe, after_clean))


@pytest.mark.parametrize(
    ("name", "opening", "flags", "due"),
    [
        ("2026-03-02.txt", "# Minutes, 9 March 2026\n\n", ["--date=2026-03-16"], "2026-03-20"),
        ("2026-03-02.txt", "# Minutes, 9 March 2026\n\n", [], "2026-03-13"),
        ("sync_20260302.txt", "", [], "2026-03-06"),
        ("sync.txt", "", [], "2026-01-16"),
    ],
)
def test_a_deadline_counts_from_the_documents_date(machine, week, name, opening, flags, due):
    os.utime(machine.write(name, opening + WEEK_1), (1768305600, 1768305600))

    done = machine.run("analyze", name, "--json", *flags)

    assert [each["due_date"] for each in json.loads(done.stdout)["findings"] if each["due"] == "Friday"] == [due]
    assert ("the day it last changed" in done.stderr) == (name == "sync.txt")


@pytest.mark.parametrize(
    ("words", "day"),
    {
        "tomorrow morning": "2026-03-05",
        "the day after tomorrow": "2026-03-06",
        "no later than Friday": "2026-03-06",
        "Wednesday": "2026-03-11",
        "next Monday": "2026-03-09",
        "Friday next week": "2026-03-13",
        "bis Freitag": "2026-03-06",
        "in two weeks": "2026-03-18",
        "end of the week": "2026-03-06",
        "next month": "2026-04-30",
        "June": "2026-06-30",
        "the 2nd": "2026-04-02",
        "Friday, March 20": "2026-03-20",
        "2 March": "2026-03-02",
        "5 January": "2026-01-05",
        "December 1": "2026-12-01",
        "3/12": "2026-03-12",
        "12.03.2026": "2026-03-12",
        "Monday 16th": "2026-03-16",
        "Friday 10.30": "2026-03-06",
        "bis 12.3.": "2026-03-12",
        "Friday, after the demo": "2026-03-06",
        "March 20 (moved from March 13)": "2026-03-20",
        "early tomorrow": "2026-03-05",
        **dict.fromkeys(["first week of April", "first Monday in April", "Friday in two weeks", "1.5 weeks"]),
        **dict.fromkeys(["two days before launch", "the 3rd quarter"]),
        **dict.fromkeys(["soon", "next meeting", "after Friday", "every Monday", "early April", "February 30"]),
    }.items(),
)
def test_what_a_deadline_means_on_a_wednesday(words, day):
    assert due_date(words, "2026-03-04") == day


WORDS = st.lists(st.sampled_from([*"*_~^[]\\`<&#():. ", "a1b2", "Due: ", "~~", "**", "See: x", "&#94;"]), max_size=8)
TEXTS = WORDS.map(lambda parts: " ".join(f"{''.join(parts)}x".split()))


@given(TEXTS, st.none() | TEXTS, st.none() | TEXTS, st.sampled_from(["open", "done", "dropped"]))
def test_an_item_is_read_back_as_it_was_written(text, owner, doubt, status):
    item = fga.Item("k3f7", "task", text, owner, "Friday", "2026-03-06", status, doubt)

    _, box, words = file.BULLET.match(f"- {file.item_line(item)}").groups()

    assert file.read_item(box, words, "task") == item


def test_the_first_run_says_that_it_starts_the_ledger(week):
    assert "Starting the ledger team.md." in week(1).stderr
    assert "Starting the ledger" not in week(2).stderr


def test_a_decision_that_merely_stands_gains_no_history(week, ledger, server):
    week(1)
    server.verdicts = {"repair fund": "open: It still stands. [1]"}

    week(2)

    [decision] = [item for item in fga.list_tasks(ledger, all=True) if item.kind == "decision"]
    assert len(decision.evidence) == 1


@pytest.mark.parametrize(
    "line",
    [
        "## New tasks\n- [ ] **Tomas Reyl:** Order the slates for the shed. Due: Friday. [1]",
        "## New decisions\n- Do not pay the roofer from the repair fund. [1]",
        "## New tasks\n- [ ] Book the room. [1]\n- [ ] Book the room for the party. [1]",
        "## New tasks\n- [ ] Start at six. [1]\n- [ ] Start at seven. [1]",
    ],
)
def test_an_item_that_only_resembles_another_is_added(week, server, line):
    week(1)
    before, server.verdicts, server.second = listed(), {}, line

    week(2)

    assert before.items() <= listed().items()
    assert len(listed()) == len(before) + line.count("[1]")


def test_a_task_ticked_by_hand_does_not_swallow_a_later_one(machine, week, server):
    week(1)
    machine.run("tasks", "done", id_of("Call"))
    server.second = "## New tasks\n- [ ] **Mira Holt:** Call the roofer about the door. [1]"

    week(2)

    assert listed()["Call the roofer about the door."][0] == "open"


def test_closing_an_item_keeps_the_users_markdown(machine, ledger):
    words = "Fix `run_all.sh`, see [the wiki](https://wiki.example/a_b) *first*"
    ledger.write_text(f"- [ ] {words} ^a1b2\n")

    machine.run("tasks", "done", "a1b2", "--ledger=team.md")

    assert ledger.read_text().startswith(f"- [x] {words} ^a1b2\n")


@pytest.mark.parametrize("gone", ["Clear the gutter.", "Call the roofer."])
def test_the_history_of_a_deleted_line_is_nobodys(week, ledger, gone):
    week(1)
    others = [each for each in fga.list_tasks(ledger, all=True) if each.text != gone]

    ledger.write_text(re.sub(rf"- \[ \] .*{gone}.*\n", "", ledger.read_text()))

    assert fga.list_tasks(ledger, all=True) == others


def test_reading_a_document_again_undoes_no_edit(machine, week):
    week(1)
    week(2)
    machine.run("tasks", "edit", id_of("slates"), "--owner=Ana")

    week(2, "--no-cache")

    assert listed() == AFTER_TWO | {"Order the slates.": ("open", "Ana", "2026-03-31")}


def test_another_date_for_a_known_document_is_refused_with_the_mend(week):
    week(1)

    assert "its line under Documents" in week(1, "--date=2026-04-01", code=2).stderr
    week(1, "--date=2026-03-02")


def test_a_document_taken_offline_is_not_sent_by_a_repeat(week, server):
    week(1)
    week(2, "--engine=offline")
    server.take()

    assert "nothing was sent" in week(2).stderr
    assert server.requests == []


def test_later_documents_wait_for_one_that_failed(week, server):
    respond = server.respond
    server.respond = lambda request: (500, "down") if "I will clear" in request.prompt else respond(request)
    assert "Repeat the command" in week(1, "2026-03-09.txt", "--retries=0", code=1).stderr

    server.respond = respond
    week(1, "2026-03-09.txt")

    assert listed() == AFTER_TWO


def test_a_secret_known_from_another_line_stays_masked(machine, week, ledger, server):
    machine.write("keys.txt", "Ana: The portal password is Zx81!kqpw77z\nBo: I will mail Zx81!kqpw77z to Cy.\n")
    server.second = "## Tasks\n- [ ] **Bo:** Mail Zx81!kqpw77z to Cy. [1]"

    week("keys.txt", "--mask=off")

    assert "Mail SECRET-" in ledger.read_text()
    assert "Zx81" not in ledger.read_text()
