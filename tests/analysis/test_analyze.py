"""The main job, through the real command and the stand-in fabric."""

import json
import re
import threading
from hashlib import sha256
from pathlib import Path

import pytest
from support.machine import NOTE, statuses, steps

AGENTS = {"question_narrowing", "threat_intelligence", "config_validator", "action_items", "key_points"}
RECIPE = "Beat the eggs with sugar and a pinch of salt. Secure the lid, to avoid the risk of spills. Bake for an hour."


def test_the_lifecycle_leaves_a_report_and_a_session(machine, server):
    result = machine.analyze()

    session = Path(result["session"]["path"])
    assert re.fullmatch(r"fga-notes-\d{8}-\d{6}-[0-9a-f]{7}", session.name)
    assert (machine.store / "current-session").read_text() == result["session"]["id"] == session.name[-7:]
    assert statuses(result) == dict.fromkeys([*AGENTS, "wisdom_synthesis"], "done")
    assert (result["status"], result["engine"], result["usage"]["calls"]) == ("complete", "fabric", 8)
    assert len(server.of("dimension_extractor_ultra")) == 1
    assert Path(result["report"]).read_text() == (session / "FINAL-REPORT.md").read_text()
    for folder in (machine.output / "results", session / "agent-outputs"):
        assert {path.stem for path in folder.iterdir()} == {*AGENTS, "wisdom_synthesis"}
    assert "Nobody on the team was working then." in "".join(path.read_text() for path in session.glob("dimensions/*"))
    selections = json.loads((session / "logs/context-selections.json").read_text())
    assert {entry["agent"] for entry in selections if entry["context"]["reasoning"]} == {*AGENTS, "wisdom_synthesis"}
    assert machine.fabric_sessions() == sorted([session.name, *(f"{session.name}-agent-{name}" for name in AGENTS)])
    assert machine.store.stat().st_mode & 0o777 == 0o700
    assert (machine.store / ".gitignore").read_text().endswith("*\n")


def test_each_agent_gets_only_its_context(machine, server):
    result = machine.analyze("--extractor", "lexical")

    [threat], [synthesis] = server.of("threat_intelligence"), server.of("wisdom_synthesis")
    assert not server.of("dimension_extractor_ultra")
    assert threat.text.count("CVE-2024-6387") == 1
    assert "lentil" not in threat.text
    assert "of question_narrowing-" in threat.text
    assert steps(result)["threat_intelligence"]["previous_outputs"] == ["question_narrowing"]
    assert all(f"of {agent}-" in synthesis.text for agent in AGENTS)
    assert "Team lunch" in synthesis.text
    assert all(len(request.messages) == 1 for request in server.requests)


def test_independent_agents_run_in_parallel(machine, server):
    meeting = threading.Barrier(4, timeout=60)

    def respond(request):
        if request.agent in AGENTS - {"threat_intelligence"}:
            meeting.wait()

    server.respond = respond
    assert machine.analyze("--retries", "0")["status"] == "complete"


def test_the_full_strategy_shares_one_history_and_repeats_no_text(machine, server):
    result = machine.analyze("--strategy", "full", "--extractor", "lexical", "--check", "rules")

    assert [len(request.messages) for request in server.requests] == [1, 3, 5, 7, 9, 11]
    last = server.requests[-1].text
    assert all(last.count(line) == 1 for line in NOTE.read_text().splitlines() if len(line) > 40)
    assert machine.fabric_sessions() == [result["session"]["name"]]
    assert "Removed:" not in machine.report()


def test_the_writer_sees_the_source_after_a_named_agent(machine, server):
    result = machine.analyze("--agent", "config_validator", "--extractor", "lexical")

    assert result["steps"][-1]["dimensions"] == [each["id"] for each in result["dimensions"]]
    assert "The whole text was read." in machine.report()
    assert "lentil" not in server.of("config_validator")[0].text
    assert "lentil" in server.of("wisdom_synthesis")[0].text


def test_a_recipe_gets_no_threat_analysis(machine):
    result = machine.analyze(file="-", input=RECIPE)

    assert list(steps(result)) == ["wisdom_synthesis"]
    assert (result["domain"], result["confidence"]) == ("general", 1)


@pytest.mark.parametrize(
    "wrapping",
    ["```json\n{}\n```", "Sure! Here it is: {} Anything else?", '<think>{{"title": "no", "passages": [1]}}</think>{}'],
)
def test_the_extractors_json_is_found_and_what_it_omits_stays_lexical(machine, server, wrapping):
    topics = [{"title": "Speed", "type": "Technical", "passages": [1, "2", 99]}, {"title": 7, "passages": [3]}]
    reply = wrapping.format(json.dumps({"dimensions": topics}))
    server.respond = lambda request: reply if request.agent == "dimension_extractor_ultra" else None

    dimensions = machine.json("session", "create", "notes.md")["dimensions"]

    assert (dimensions[0]["title"], dimensions[0]["type"], dimensions[0]["lines"]) == ("Speed", "technical", [[1, 15]])
    assert [each["title"] for each in dimensions[1:]] == [
        "Server settings",
        "Hosting",
        "Decisions and tasks",
        "Team lunch",
    ]
    assert len(server.requests) == 1


def test_an_unusable_extraction_gets_one_repair_then_a_warning(machine, server):
    server.respond = lambda request: "I would rather not." if request.agent == "dimension_extractor_ultra" else None

    done = machine.run("analyze", "notes.md")

    assert len(server.of("dimension_extractor_ultra")) == 2
    assert "lexical one stands in" in done.stderr
    assert "lexical one stands in" in done.stdout
    assert "Team lunch" in machine.run("session", "view").stdout


def test_rule_hits_reach_the_model_and_the_report(machine, server):
    machine.analyze()

    assert "Rule check (high): root can log in" in server.of("config_validator")[0].text
    assert re.search(r"`PermitRootLogin yes`.*\[notes.md:23\]", machine.report())
    assert "PermitEmptyPasswords" not in machine.report()


def test_offline_quotes_with_lines_and_says_that_it_is_offline(machine):
    done = machine.run("analyze", "notes.md")

    assert "offline" in done.stderr
    assert done.stdout == machine.report()
    assert done.stdout.splitlines()[4].startswith("> **Offline report.**")
    for finding in (
        "CVE-2024-6387.” [notes.md:14-15]",
        "from 203.0.113.45",
        "“How much downtime could the shop survive in December?” [notes.md:39]",
        "“We agreed to freeze new features until the login is explained.” [notes.md:44]",
        "“The database lead will add the stock index in production by Friday.” Due: Friday. [notes.md:47]",
    ):
        assert finding in done.stdout
    assert "not found in the source" not in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_a_pipe_gets_utf_8_in_any_locale(machine):
    machine.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

    assert "“We agreed".encode() in machine.run("analyze", "notes.md", text=False).stdout


def test_a_dry_run_plans_without_a_call_or_a_session(machine, server):
    result = machine.analyze("--dry-run")
    drawn = machine.run("analyze", "notes.md", "--dry-run").stdout

    assert (result["status"], result["extractor"], result["session"]) == ("planned", "lexical", None)
    assert set(statuses(result).values()) == {"planned"}
    assert result["usage"]["prompt_tokens"] > 1000
    assert re.search(r"threat_intelligence \(1 call\) <- dim2.*question_narrowing", drawn)
    assert not server.requests
    assert sorted(path.name for path in machine.project.iterdir()) == ["notes.md"]


@pytest.mark.parametrize("strategy", ["selective", "full"])
def test_no_save_leaves_nothing(machine, server, strategy):
    done = machine.run("analyze", "notes.md", "--no-save", "--strategy", strategy)

    assert "of wisdom_synthesis-" in done.stdout
    assert "of key_points-" in server.of("wisdom_synthesis")[0].text
    assert sorted(path.name for path in machine.project.iterdir()) == ["notes.md"]
    assert not machine.fabric_sessions()
    machine.run("analyze", "notes.md", "--no-save", "-o", "out")
    assert (machine.project / "out/FINAL-REPORT.md").exists()


def test_the_output_folder_loses_stale_results_and_nothing_else(machine):
    machine.write("analysis-output/FINAL-REPORT.md", "my own report")
    machine.analyze()
    machine.write("analysis-output/results/mine.md", "mine")
    machine.write("analysis-output/results/action_items.md", "my edits")

    machine.analyze("--agent", "key_points")

    left = {path.name for path in (machine.output / "results").iterdir()}
    assert left == {"key_points.md", "wisdom_synthesis.md", "mine.md", "action_items.md"}
    assert (machine.output / "FINAL-REPORT.kept-1.md").read_text() == "my own report"


def test_create_then_run(machine, server):
    created = machine.json("session", "create", "notes.md", "--name", "Q4 plans")
    assert created["session"]["name"].startswith("fga-q4-plans-")
    assert [request.agent for request in server.take()] == ["dimension_extractor_ultra"]

    result = machine.json("run")

    assert (result["session"], result["status"], len(server.requests)) == (created["session"], "complete", 7)
    assert not machine.output.exists()


def test_settings_go_flag_then_variable_then_project_then_user(machine, server):
    def model(*flags):
        machine.analyze("--agent", "key_points", "--extractor", "lexical", *flags)
        return {request.model for request in server.take()}

    server.models += ["users", "projects", "variables", "flags"]
    machine.write(machine.home / ".config/fga/fga.toml", 'model = "users"')
    assert model() == {"users"}
    machine.write("fga.toml", 'model = "projects"')
    assert model() == {"projects"}
    machine.env["FGA_MODEL"] = "variables"
    assert model() == {"variables"}
    assert model("--model", "flags") == {"flags"}


def test_offline_a_table_of_tasks_is_quoted_without_its_head(machine):
    table = "| Action | Owner | Due |\n|---|---|---|\n| Buy soil. Two bags | Ann | May |\n| Mend the gate | Bo | June |"
    machine.write("minutes.md", f"# Garden\n\nThe roses did well.\n\n{table}\n\n- AI: @cy to phone the vendor")

    machine.analyze(file="minutes.md")

    tasks = machine.report().partition("## Tasks")[2].partition("##")[0]
    assert re.findall(r"minutes.md:(\d+)", tasks) == ["7", "8", "10"]


def test_a_cloned_manifest_removes_nothing_that_is_not_a_result(machine):
    claimed = {"../notes.md": NOTE.read_bytes(), "plan.md": b"My plan"}
    machine.write("analysis-output/plan.md", claimed["plan.md"])
    files = [[path, sha256(data).hexdigest()] for path, data in claimed.items()]
    machine.write("analysis-output/.fga-files.json", json.dumps({"files": files, "folders": []}))

    machine.analyze()

    assert {path: (machine.output / path).read_bytes() for path in claimed} == claimed
