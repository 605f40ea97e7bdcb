"""Find a session again: search, titles, pins, and its findings."""

import csv
import io
import json

import pytest
from rich.cells import cell_len
from support.machine import age, snapshot

import fga

PASSWORD = "Tr0ub4dor-3xq9"
MINUTES = """# Boat club

## Tasks

- [ ] Ines: order the flares by Friday
- [x] Tomas: paint the hull

## Decisions

- We decided to close the south slipway.
"""


def analyzed(text, **options):
    return fga.analyze(text=text, **options).session


def inputs(hits):
    return [(hit.place, hit.text) for hit in hits if hit.place.startswith("input")]


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("policies", "The policy changed."),
        ("hoping", "We hope so."),
        ("timeout", "POSTGRES_TIMEOUT=45"),
        ("cafe", "Meet at the Café."),
        ("STRASSE", "In der Straße."),
        ("屋顶", "船棚的屋顶漏水。"),
        ("船", "船棚的屋顶漏水。"),
        ("지붕", "지붕이 샌다."),
        ("10.0.0.7", "It came from 10.0.0.7 again."),
        ("art", "The art is sold."),
    ],
)
def test_search_finds_a_word_in_its_other_forms(words, line):
    analyzed(f"Let us start over.\n\n{line}\n")

    assert inputs(fga.search_sessions(words)) == [("input:3", line)]


@pytest.mark.quick
def test_search_ranks_lets_sessions_take_turns_and_writes_nothing(machine):
    busy = analyzed("\n\n".join(f"The gutter is number {number}." for number in range(50)))
    best = analyzed("Filler words here. " * 400 + "The gutter leaks on the porch. " + "More filler. " * 400)
    quiet = analyzed("Clear the gutter, if there is time for that after all the rest.")
    (analyzed("A gutter too.").path / "session-info.json").write_text("{")
    before = snapshot(machine.store)

    hits = fga.search_sessions("leaking gutters", limit=8)

    assert hits[0].session == best
    assert "The gutter leaks on the porch." in hits[0].text
    assert len(hits[0].text) < 310
    assert {hit.session for hit in hits} == {busy, best, quiet}
    assert snapshot(machine.store) == before
    with pytest.raises(fga.InputError, match="no words"):
        fga.search_sessions(" ? ")


def test_search_looks_in_findings_and_in_other_stores(machine, server):
    server.respond = lambda request: "- A zeppelin is needed [1]" if request.agent == "wisdom_synthesis" else None
    there = fga.analyze("notes.md", cache_dir=machine.home / "elsewhere").session
    analyzed("Nothing of note.", engine="offline")

    assert machine.json("search", "zeppelins") == []
    [hit] = machine.json("search", "zeppelins", "--everywhere")
    assert (hit["session"]["id"], hit["place"]) == (there.id, "agent-outputs/wisdom_synthesis.md:1")
    shown = machine.run("search", "lentil", "soup", "--everywhere")
    assert f"{there.id}  notes.md:" in shown.stdout
    assert f"--cache-dir {machine.home / 'elsewhere'}" in shown.stderr
    assert there.id in machine.run("session", "list", "--everywhere").stdout
    assert [len(fga.list_sessions(everywhere=each)) for each in (False, True)] == [1, 2]


@pytest.mark.parametrize("mask", ["secrets", "off"])
def test_no_hit_or_title_shows_a_secret(mask):
    analyzed(f"# Rotate {PASSWORD} today\n\nDB_PASSWORD={PASSWORD}\n\nThe safe opens with {PASSWORD}.\n", mask=mask)

    shown = repr([fga.search_sessions("password"), fga.search_sessions("safe"), fga.list_sessions()])

    assert "The safe opens with SECRET-" in shown
    assert "Rotate SECRET-" in shown
    assert PASSWORD not in shown
    assert fga.search_sessions(PASSWORD) == []


def test_the_list_has_titles_and_fits_80_columns(machine):
    analyzed(MINUTES, name="a-label-that-goes-on-and-on-and-on")
    analyzed(f"# {'船棚的屋顶' * 20}\n\n漏水。")
    fga.analyze(machine.write("plan.md", "---\ntitle: Harbour plan\n---\nDredge in May."))

    lines = machine.run("session", "list").stdout.splitlines()

    assert max(map(cell_len, lines)) <= 80
    assert all(title in line for title, line in zip(("TITLE", "Harbour plan", "船棚", "Boat club"), lines, strict=True))


def test_a_pin_is_no_work_and_keeps_a_session_until_it_is_named(machine):
    kept, unpinned, plain = (analyzed(MINUTES) for _ in range(3))
    age(machine.store, days=30)

    machine.run("session", "pin", kept.id)
    assert fga.pin_session(unpinned).age_seconds > 29 * 86400
    machine.run("session", "unpin", unpinned.id)
    removed = machine.json("session", "clean", "--days", "0", "--everywhere")["removed"]

    assert {each["id"] for each in removed} == {unpinned.id, plain.id}
    assert "(pinned) Boat club" in machine.run("session", "list").stdout
    machine.run("session", "verify", kept.id)
    machine.run("session", "clean", kept.id)
    assert not machine.sessions()


def test_a_folder_with_no_store_sees_the_users_own(machine, monkeypatch):
    monkeypatch.chdir(machine.home)
    session = analyzed(MINUTES)
    monkeypatch.chdir(machine.project)

    assert "slipway" in fga.ask("What was closed?", session=session.id).answer
    assert [each.id for each in fga.list_sessions()] == [session.id]
    assert not (machine.project / ".cache").exists()
    own = analyzed(MINUTES)
    assert [each.id for each in fga.list_sessions()] == [own.id]


@pytest.mark.quick
def test_findings_are_listed_filtered_and_exported(machine, server):
    reply = """## Tasks
- [ ] **Ines:** order the flares by Friday [2]
- [x] **Tomas:** paint the hull [2]
## Decisions
- =Close the south slipway for $90,000 [3]"""
    server.respond = lambda request: reply if request.agent == "wisdom_synthesis" else None
    machine.write("club.md", MINUTES)
    result = machine.analyze("--check=rules", file="club.md")
    id = result["session"]["id"]

    assert machine.json("findings") == result["findings"]
    assert [each.owner for each in fga.list_findings(id, kind="task", open=True)] == ["Ines"]
    assert [each.kind for each in fga.list_findings(id, flagged=True)] == ["decision"]
    [heading, row] = machine.run("findings", id, "--owner", "tomas").stdout.splitlines()
    assert (heading, row.split()[:4]) == ("Tasks", ["f2", "[x]", "Tomas:", "paint"])
    assert "- [ ] **Ines:** order the flares" in machine.run("findings", "--format", "markdown").stdout
    rows = list(csv.DictReader(io.StringIO(machine.run("findings", "--format", "csv").stdout)))
    assert rows[2]["text"].startswith("'=Close")
    assert json.loads(machine.run("findings", "--kind", "risk", "--json").stdout) == []
    assert "task" in machine.run("findings", "--kind", "tsak", code=2).stderr
