"""Text goes only where it was sent, and nothing that is in use is removed or called up to date."""

import ctypes
import os
import sys
from pathlib import Path

import pytest
from support.machine import age, snapshot, statuses

import fga
from fga.sessions import cleaning
from fga.store.store import Store

MINE = '[agents.mine]\npattern = "mine.md"\nvariables = { who = "me" }'


@pytest.mark.quick
def test_clean_spares_a_session_that_is_used_while_it_works(machine, monkeypatch):
    first, used = (fga.analyze("notes.md", name=name).session for name in ("a-first", "b-used"))
    for session in (first, used):
        age(session.path, days=30)
    measure = cleaning.size_of

    def ask_meanwhile(path):
        if str(path) == str(first.path):
            fga.ask("What goes in the soup?", session=used)
        return measure(path)

    monkeypatch.setattr(cleaning, "size_of", ask_meanwhile)
    cleaned = cleaning.clean(Store.at(), (), 7, everywhere=False, dry_run=False)

    assert [each.id for each in cleaned] == [first.id]
    assert len(fga.open_session(used).turns) == 2


@pytest.mark.parametrize("length", [1, 7])
def test_a_reference_that_can_mean_two_sessions_is_refused(machine, length):
    id = machine.analyze()["session"]["id"]
    labelled = machine.analyze("--name", id[:length])["session"]

    assert "matches 2 sessions" in machine.run("session", "clean", id[:length], code=2).stderr
    assert len(machine.sessions()) == 2
    machine.run("session", "use", machine.sessions()[1].name)
    assert machine.json("session", "status")["id"] in (id, labelled["id"])


def test_the_name_of_a_combined_batch_means_the_combined_session(machine):
    for name in "abc":
        machine.write(f"docs/{name}.txt", f"The garden of {name} has grown.")

    for label in ("inc1", "inc2"):
        machine.run("analyze", "docs", "--combine", "--name", label)
        assert machine.json("session", "view", label)["origin"] == "merge"


def test_a_merge_never_chooses_where_the_text_goes(machine, server):
    online, offline = (machine.analyze(f"--engine={each}")["session"]["id"] for each in ("fabric", "offline"))
    server.take()

    for order in ((online, offline), (offline, online)):
        assert "--engine" in machine.run("session", "merge", *order, code=2).stderr
        assert machine.json("session", "merge", *order, "--engine=offline")["engine"] == "offline"
    assert not server.requests
    assert machine.json("session", "merge", offline, online, "--engine=fabric")["engine"] == "fabric"


@pytest.mark.parametrize("flags", [["--agent=mine"], ["--workflow=flow.toml"]], ids=["fga.toml", "workflow"])
def test_run_notices_an_edited_pattern_and_a_new_variable(machine, server, flags):
    def sent(*arguments):
        server.take()
        machine.run("run", *arguments)
        return [request.prompt.partition("# END OF INPUT\n\n")[2].partition(".")[0] for request in server.of(None)]

    machine.write("mine.md", "Read for {{who}}.")
    machine.write("flow.toml" if "flow" in flags[0] else "fga.toml", MINE)
    machine.analyze(*flags, "--extractor=lexical")

    assert sent() == sent("--var=unused=1") == []
    machine.write("mine.md", "Study for {{who}}.")
    assert sent() == ["Study for me"]
    assert sent("--var=who=you") == ["Study for you"]
    assert sent("mine", "--var=who=them") == ["Study for them"]
    assert set(statuses(machine.json("run")).values()) == {"cached"}


def test_the_users_cache_dir_is_read_in_one_way(machine):
    machine.write(machine.home / ".config/fga/fga.toml", f'cache-dir = "{machine.home}/kept"'.encode("utf-16"))

    session = machine.analyze()["session"]

    assert Path(session["path"]).is_relative_to(machine.home / "kept")
    assert [each["id"] for each in machine.json("session", "list")] == [session["id"]]


def without_roots_privileges():
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(24, 1)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE


@pytest.mark.skipif(sys.platform != "linux", reason="it gives up a Linux capability")
def test_a_read_only_store_can_be_exported_and_verified(machine, server):
    name = machine.analyze()["session"]["name"]
    machine.fabric(f"--session={name}", input="A turn of my own")
    folders = [machine.store, *(path for path in machine.store.rglob("*") if path.is_dir())]
    for path in [*folders, *snapshot(machine.store)]:
        path.chmod(0o500)
    before = snapshot(machine.store)

    exported = machine.run("session", "export", "--format=markdown", preexec_fn=without_roots_privileges)
    machine.run("session", "verify", preexec_fn=without_roots_privileges)

    assert "A turn of my own" in exported.stdout
    assert (snapshot(machine.store), machine.store.stat().st_mode & 0o777) == (before, 0o500)
    for folder in folders:
        folder.chmod(0o700)
