"""Finding, looking at and cleaning sessions."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support.machine import FGA, ROOT, age, snapshot

from fga.store.store import Store


@pytest.mark.quick
def test_list_view_stats_status_and_use(machine, server):
    assert machine.json("session", "status") == {"status": "not_initialized"}
    first, second = machine.analyze("--name", "first")["session"], machine.analyze()["session"]

    assert re.search(rf"\* {second['id']} +\d+[sm] +complete", machine.run("session", "list").stdout)
    assert machine.json("session", "use", "fga-fir") == machine.json("session", "use", "first") == first
    view = machine.run("session", "view").stdout
    assert re.search(r"On security +security +10-15 +threat_intelligence", view)
    assert "wisdom_synthesis: done" in view
    stats = machine.json("session", "stats", first["id"][:5])
    assert (stats["dimensions"], stats["outputs"], stats["calls"], stats["estimated"]) == (5, 6, 8, True)
    assert stats["size_bytes"] == sum(map(len, snapshot(first["path"]).values()))
    assert "estimates" in machine.run("session", "stats").stdout
    machine.env["FGA_SESSION"] = second["id"]
    assert second["name"] in machine.run("session", "status").stdout
    assert "matches 2 sessions" in machine.run("session", "view", "fga-", code=2).stderr
    assert "No session matches" in machine.run("session", "view", "../..", code=2).stderr


def test_where_the_store_is(machine):
    def store(*flags, cwd):
        cwd.mkdir(exist_ok=True)
        return Path(machine.analyze(*flags, file=machine.project / "notes.md", cwd=cwd)["session"]["path"]).parent

    assert store(cwd=machine.project) == store(cwd=machine.project / "below") == machine.store
    assert store(cwd=machine.home) == machine.home / ".cache/fga/sessions"
    assert store("--cache-dir", "elsewhere", cwd=machine.project) == machine.project / "elsewhere/sessions"


def test_clean_goes_by_last_work_and_leaves_no_trace(machine, server):
    machine.write("secret.txt", "The zebra code is private, and we agreed to keep it so.")
    kept = machine.analyze()["session"]
    old = machine.analyze(file="secret.txt")["session"]
    age(old["path"], days=8)
    age(kept["path"], days=6.5)
    machine.run("session", "view")

    preview = machine.json("session", "clean", "--dry-run")
    assert [each["id"] for each in preview["removed"]] == [old["id"]]
    assert machine.files_with("zebra")
    assert re.search(r"Removed 1 session, and freed \d+ kB", machine.run("session", "clean").stdout)

    assert not machine.files_with("zebra")
    assert not machine.files_with(old["name"])
    assert not (machine.store / "current-session").exists()
    assert "no current session" in machine.run("ask", "Which zebra?", code=2).stderr
    machine.run("session", "verify", kept["id"])
    machine.run("session", "clean", "--days", "6.4")
    assert not machine.fabric_sessions()


def test_a_turn_with_plain_fabric_counts_as_work(machine, server):
    session = machine.analyze()["session"]
    age(session["path"], days=30)
    machine.fabric(f"--session={session['name']}", input="Still here")

    assert machine.json("session", "clean")["removed"] == []
    machine.run("session", "export", "-o", "notes.html")  # which adopts the turn
    assert machine.json("session", "clean")["removed"] == []


@pytest.mark.quick
def test_clean_removes_only_what_fga_made(machine, server):
    session = Path(machine.analyze()["session"]["path"])
    precious = machine.write("precious/file.txt", "keep")
    (session / "link").symlink_to(precious.parent)
    (machine.store / "fga-link-20200101-000000-abcdef0").symlink_to(precious.parent)
    stranger = machine.write(machine.store / "other/file.txt", "keep")
    for name in ("mine", f"{session.name}-mine"):
        machine.write(machine.fabric_home / f"sessions/{name}.json", "[]")
    (session / "session-info.json").write_text('{"format": 1, "session_name": "mine"}')
    abandoned = machine.write(
        machine.store / ".fga/partial/fga-x-20200101-000000-1234567/input/1.txt", "left by a kill"
    )

    machine.run("session", "clean", "--days", "0")

    assert not session.exists()
    assert not abandoned.exists()
    assert precious.exists()
    assert stranger.exists()
    assert machine.fabric_sessions() == [f"{session.name}-mine", "mine"]


def test_links_in_a_cloned_store_lead_nowhere(machine):
    session = Path(machine.analyze()["session"]["path"])
    private = machine.write("private/key.txt", "my private key")
    shutil.rmtree(machine.store / ".fga")
    (machine.store / ".fga").symlink_to(private.parent)
    (session / "FINAL-REPORT.md").unlink()
    (session / "FINAL-REPORT.md").symlink_to(private)

    for command in ("view", "export"):
        assert "private key" not in machine.run("session", command, code=1).stdout
    machine.run("session", "clean", "--days", "0")

    assert snapshot(private.parent) == {private: b"my private key"}


def test_the_documented_crontab_line(machine, server):
    machine.env["XDG_STATE_HOME"] = str(machine.home / "state")
    age(machine.analyze()["session"]["path"], days=8)
    cron = {"HOME": str(machine.home), "PATH": "/usr/bin:/bin"}
    assert "--everywhere" in machine.run("session", "clean", cwd=machine.home, env=cron).stderr
    assert machine.sessions()

    [line] = re.findall(r"(?m)^(?:[\d*]+ ){5}(.*)", (ROOT / "docs/sessions.md").read_text())
    done = subprocess.run(
        ["/bin/sh", "-c", line.replace("/path/to/fga", FGA)], cwd=machine.home, env=cron, capture_output=True
    )

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not machine.sessions()
    assert not machine.fabric_sessions()


def test_shell_completion_knows_sessions_and_agents(machine):
    id = machine.analyze()["session"]["id"]

    def complete(words):
        asked = {"_FGA_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return machine.run(env=machine.env | asked).stdout.split()

    assert id in complete(f"fga session view {id[:2]}")
    assert complete("fga analyze --agent thr") == ["threat_intelligence"]


def test_a_copied_project_is_cleaned_without_harm_to_the_original(machine, server):
    session = machine.analyze()["session"]
    copy = shutil.copytree(machine.project, machine.home / "copy")
    machine.fabric(f"--session={session['name']}", input="And the zebra?")

    machine.run("session", "clean", session["id"], cwd=copy)

    machine.run("ask", "What was decided?")
    assert "And the zebra?" in server.requests[-1].text
    machine.run("session", "clean", session["id"])
    assert not machine.fabric_sessions()


def test_the_fabric_sessions_of_a_deleted_project_are_pointed_out(machine, server):
    name = machine.analyze()["session"]["name"]
    assert "no known store" not in machine.run("session", "clean", "--everywhere", cwd=machine.home).stderr
    shutil.rmtree(machine.store)

    assert name in machine.run("session", "clean", "--everywhere", cwd=machine.home).stderr


def test_on_macos_a_store_is_also_listed_where_cron_looks(machine, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(machine.home / "state"))
    monkeypatch.setattr("sys.platform", "darwin")

    Store(machine.store).prepare()

    [entry] = (machine.home / "Library/Application Support/fga/stores").iterdir()
    assert entry.read_text() == str(machine.store)
