"""Branch, diff, merge and replay."""

from pathlib import Path

from support.machine import NOTE, snapshot, statuses


def test_branch_rerun_diff_and_clean(machine, server):
    parent = machine.analyze()["session"]
    machine.fabric(f"--session={parent['name']}", input="A turn of my own")
    before = snapshot(parent["path"]) | snapshot(machine.fabric_home)
    server.take()

    child = machine.json("session", "branch", "--name", "try")["session"]
    result = machine.json("run", "threat_intelligence", "--model", "other")

    assert result["session"] == child
    assert [(each.agent, each.model) for each in server.take()] == [
        ("threat_intelligence", "other"),
        ("wisdom_synthesis", "test-model"),
        ("meaning_check", "test-model"),
    ]
    assert statuses(result)["key_points"] == "cached"
    assert before.items() <= (snapshot(parent["path"]) | snapshot(machine.fabric_home)).items()
    assert f"branch of {parent['id']}" in machine.run("session", "list").stdout
    diff = machine.json("session", "diff", parent["id"], child["id"])
    assert diff["settings"] == {"model of threat_intelligence": ["Groq/test-model", "Groq/other"]}
    assert set(diff["outputs"]) == {"threat_intelligence", "wisdom_synthesis"}
    assert (diff["cost"]["a"]["calls"], diff["cost"]["b"]["calls"]) == (8, 3)
    assert "+- Point 1 of threat_intelligence" in machine.run("session", "diff", parent["id"], child["id"]).stdout

    machine.run("session", "clean", parent["id"])
    machine.run("session", "verify")
    assert "A turn of my own" in (machine.fabric_home / f"sessions/{child['name']}.json").read_text()
    assert machine.json("run")["usage"]["calls"] == 0


def test_a_failed_rerun_keeps_the_earlier_file_and_another_model_mends_it(machine, server):
    output = Path(machine.analyze()["session"]["path"], "agent-outputs/key_points.md")
    before = output.read_text()
    server.respond = lambda request: (400, "no") if request.model == "other" else None

    assert "`fga run key_points`" in machine.run("run", "key_points", "--model", "other", code=3).stderr

    assert output.read_text() == before
    assert machine.json("run", "--model", "test-model", "--check=rules")["usage"]["calls"] == 0


def test_flags_on_a_finished_session_apply_to_all_and_every_call_is_counted(machine, server):
    machine.analyze("--engine", "offline")
    assert "Offline report" in machine.run("run", "--engine", "auto").stdout

    for flags in (["--engine=fabric"], ["--model=other"], ["--no-cache"]):
        assert "Offline report" not in machine.run("run", *flags).stdout
        assert len(server.take()) == 7

    assert machine.json("session", "stats")["calls"] == 6 + 3 * 7
    assert "6 of the calls were answered offline" in machine.run("session", "stats").stdout
    assert "Partly offline" in machine.run("run", "key_points", "--engine=offline").stdout


def test_a_model_that_has_gone_is_undone_at_no_cost(machine, server):
    machine.analyze()
    server.respond = lambda request: (404, "no such model")

    assert "`fga run key_points`" in machine.run("run", "key_points", "--model", "other", code=1).stderr

    again = machine.json("run", "key_points", "--check=rules")
    assert (again["status"], again["usage"]["calls"]) == ("complete", 0)


def test_a_model_for_an_offline_session_is_refused_and_not_ignored(machine, server):
    machine.analyze("--engine", "offline")

    assert "--engine fabric" in machine.run("session", "replay", "--live", "--model=other", code=2).stderr
    assert len(machine.sessions()) == 1


def test_an_interrupted_live_replay_is_still_sent_afresh(machine, server):
    machine.analyze()
    server.respond = lambda request: (401, "no")
    machine.run("session", "replay", "--live", code=1)
    server.respond = lambda request: None

    assert machine.json("run")["usage"]["calls"] == 7


def test_merging_branches_keeps_both_versions_and_the_rest_once(machine, server):
    a = machine.analyze()
    machine.run("ask", "Who logged in?")
    b = machine.json("session", "branch")["session"]["id"]
    machine.run("run", "key_points", "--model", "other")
    server.take()

    merged = machine.json("session", "merge", a["session"]["id"], b, "--name", "both")

    synthesis, _check = server.requests
    assert synthesis.text.count("output of key_points") == 2
    assert synthesis.text.count("output of action_items") == 1
    assert {f"key_points@{a['session']['id']}", f"key_points@{b}", "action_items"} < statuses(merged).keys()
    assert merged["dimensions"] == a["dimensions"]
    assert len(machine.json("session", "view")["turns"]) == 2
    assert f"## Agent: key_points, from session {b}" in machine.run("run", "--full").stdout
    machine.run("session", "verify")


def test_merging_documents_of_one_name_keeps_citations_apart(machine):
    machine.write(
        "v2/notes.md",
        "## News\n\nWe agreed to adopt a zebra for the office.\n\n" + NOTE.read_text().partition("\n\n")[2],
    )
    ids = [machine.analyze(file=file)["session"]["id"] for file in ("notes.md", "v2/notes.md")]

    merged = machine.json("session", "merge", *ids)
    machine.run("session", "clean", *ids)

    report = Path(merged["report"]).read_text()
    assert "zebra for the office.” [notes (2).md:3]" in report
    assert "login is explained.” [notes.md:44]" in report
    assert [each["title"] for each in merged["dimensions"]].count("Team lunch") == 1
    assert "The whole text was read" in report
    assert [step["agent"] for step in merged["steps"]].count("threat_intelligence") == 1
    assert "[notes (2).md:3]" in machine.run("ask", "Which zebra?").stdout


def test_replay_shows_the_record_and_live_sends_it_again(machine, server):
    original = machine.analyze()["session"]
    sent = server.take()

    shown = machine.run("session", "replay").stdout
    assert all(request.prompt in shown for request in sent)
    assert not server.requests

    live = machine.json("session", "replay", "--live", "--model", "other")
    assert [request.model for request in server.requests] == ["other"] * 7
    assert server.of("key_points")[0].prompt in [request.prompt for request in sent]
    assert live["diff"]["a"] == original != live["session"]
    assert len(live["diff"]["outputs"]) == 6
