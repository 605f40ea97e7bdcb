"""Kills, full disks and crowds."""

import errno
import itertools
import json
import os
import random
import threading
from collections import Counter
from contextlib import suppress

import pytest
from support.machine import NOTE, processes_of, until

import fga
from fga.analysis.modes import stored
from fga.analysis.request import Request
from fga.concurrency import wait
from fga.store.store import Store


class Counting(fga.Engine):
    name = "counting"

    def __init__(self):
        self.prompts = Counter()

    async def answer(self, call):
        self.prompts[call.prompt] += 1
        return '[{"title": "Start", "passages": [1]}]' if "extractor" in call.agent else f"- By {call.agent} [1]"


def recorded_prompts(store):
    return {record.prompt for name in store.session_names() for record in store.open(name).records()}


@pytest.mark.parametrize("lasting", [False, True], ids=["one write fails", "every later write fails too"])
@pytest.mark.parametrize(
    "agents", [["question_narrowing", "threat_intelligence"], ["key_points"]], ids=["selective", "full"]
)
def test_a_failure_at_any_write_loses_nothing(tmp_path, monkeypatch, agents, lasting):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    expected = fga.analyze(NOTE, engine=Counting(), agents=agents, no_save=True).text
    for doomed in itertools.count():
        writes = itertools.count()

        def failing(write, writes=writes, doomed=doomed):
            def attempt(*arguments, **keywords):
                number = next(writes)
                if number == doomed or (lasting and number > doomed):
                    raise OSError(errno.ENOSPC, "No space left on device")
                return write(*arguments, **keywords)

            return attempt

        engine, folder = Counting(), tmp_path / str(doomed)
        with monkeypatch.context() as patch, suppress(OSError, fga.FgaError):
            for name in ("replace", "rename"):
                patch.setattr(os, name, failing(getattr(os, name)))
            fga.analyze(NOTE, engine=engine, agents=agents, cache_dir=folder, output=folder / "out")
        if next(writes) <= doomed:
            break

        store = Store.at(folder)
        finished = recorded_prompts(store)
        for name in store.session_names():
            with store.edit(name, "run") as session:  # this refuses a session that looks tampered with
                request = Request.of({"engine": engine, "cache_dir": folder}, session)
                assert wait(stored.run(request, session, folder / "out")).text == expected
            assert fga.open_session(name, cache_dir=folder).verified
            assert not list(folder.glob("out/**/*kept*"))
        assert all(engine.prompts[prompt] == 1 for prompt in finished)
    assert doomed > 30


@pytest.mark.parametrize("seed", range(5))
def test_after_kill_9_run_finishes_without_repeating_a_finished_call(machine, server, seed):
    chance, reached = random.Random(seed), threading.Event()
    server.respond = lambda request: reached.set() if len(server.requests) >= (1, 3, 5, 6, 7)[seed] else None
    with machine.start("analyze", "notes.md") as process:
        assert reached.wait(60)
        threading.Event().wait(chance.uniform(0, 0.02))
        process.kill()
    finished = recorded_prompts(Store.at())

    assert machine.json("session", "list")[0]["status"] in ("unfinished", "complete")
    machine.run("session", "verify")
    assert machine.json("run")["status"] == "complete"

    sent = Counter(request.prompt for request in server.requests)
    assert all(sent[prompt] == 1 for prompt in finished)
    assert not machine.json("session", "view")["turns"]


def test_kill_9_leaves_no_fabric_to_write_after_a_clean(machine, server, hold):
    hold("threat_intelligence")
    with machine.start("analyze", "notes.md") as process:
        until(lambda: server.of("threat_intelligence"))
        assert processes_of(machine)
        process.kill()

    until(lambda: not processes_of(machine))
    machine.run("session", "clean", "--days=0")
    assert not machine.files_with("203.0.113.45")


def test_eight_processes_start_on_a_new_store(machine, server):
    processes = [machine.start("analyze", "notes.md", "--json") for _ in range(8)]
    outputs = [process.communicate() for process in processes]

    assert [process.returncode for process in processes] == [0] * 8, outputs
    assert len({json.loads(stdout)["session"]["id"] for stdout, _ in outputs}) == 8
    assert all(fga.open_session(each.id).verified for each in fga.list_sessions())
    assert not list(machine.output.rglob("*kept*"))


def test_a_running_session_is_shown_guarded_and_spared(machine, server, hold):
    release = hold("key_points")
    with machine.start("analyze", "notes.md") as process:
        until(lambda: server.of("key_points"))

        assert f"`analyze` (pid {process.pid}" in machine.run("run", code=1).stderr
        assert f"analyze, pid {process.pid}" in machine.run("session", "list", "--active").stdout
        assert machine.json("session", "status")["live"]
        assert machine.json("session", "clean", "--days", "0")["skipped"][0]["skipped"] == "running"
        release.set()
        process.communicate()

    assert process.returncode == 0
    assert machine.json("session", "list", "--active") == []


def test_a_damaged_session_stops_nothing_and_a_newer_one_is_refused(machine):
    for _ in range(3):
        machine.analyze()
    damaged, newer, _ = machine.sessions()
    (damaged / "session-info.json").write_text('{"format": 1, "sess')
    (newer / "session-info.json").write_text('{"format": 99}')

    assert {each["status"] for each in machine.json("session", "list")} == {"damaged", "newer-format", "complete"}
    assert "damaged" in machine.run("session", "view", damaged.name, code=1).stderr
    assert "Upgrade fga" in machine.run("session", "view", newer.name, code=1).stderr
    machine.run("session", "clean", "--days", "0")
    assert not machine.sessions()
