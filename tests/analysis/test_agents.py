"""Fabric's patterns, agents in fga.toml, and workflows."""

import json

import pytest
from support.machine import NOTE, ROOT, statuses, steps
from support.texts import mixed_text

LEGAL = """
[agents.legal_review]
pattern = "patterns/legal.md"
domain = "legal"
keywords = ["contract", "liability"]
depends_on = ["stock"]
model = "other"
variables = { law = "Irish" }
"""


def test_any_pattern_is_an_agent_with_parts_and_no_numbers(machine, server):
    machine.install_pattern("stock", "The stock version.")
    machine.write(machine.home / "custom/stock/system.md", "# IDENTITY\n\nThe custom version.\n\n# INPUT")
    machine.configure_fabric(server.url, CUSTOM_PATTERNS_DIRECTORY="~/custom")
    machine.write("long.txt", mixed_text(4000))
    server.respond = lambda request: None if request.agent else "An idea, as in [1]."

    machine.analyze("--agent=stock", "--context-tokens=3000", file="long.txt")

    assert len(server.of(None)) > 2
    assert all("The custom version." in request.text and not request.passages for request in server.of(None))
    assert (machine.output / "results/stock.md").read_text() == "An idea, as in [1].\n"
    assert "as in (1)." in server.of("wisdom_synthesis")[0].text
    assert [(each["name"], each["origin"]) for each in machine.json("agents", "custom")] == [("stock", "fabric")]
    assert "# IDENTITY" in machine.run("agents", "stock").stdout
    assert "needs a model" in machine.run("analyze", "long.txt", "--agent=stock", "--engine=offline", code=2).stderr


def test_a_projects_agent_is_routed_with_its_dependency_model_and_variables(machine, server):
    machine.install_pattern("stock", "Stock.")
    machine.write("patterns/legal.md", "Review under {{law}} law.")
    machine.write("patterns/points.md", "Our own key points.")
    machine.write("fga.toml", "\ufeff" + LEGAL + '[agents.key_points]\npattern = "patterns/points.md"')
    machine.write(
        "notes.md", NOTE.read_text() + "\n## Supplier\n\nThe contract caps our liability at one year of fees.\n"
    )

    result = machine.analyze("--extractor=lexical")

    [legal] = [request for request in server.requests if "under Irish law" in request.text]
    assert (legal.model, "caps our liability" in legal.text, "lentil" in legal.text) == ("other", True, False)
    assert steps(result)["legal_review"]["previous_outputs"] == ["stock"]
    assert any("Our own key points." in request.text and "lentil" in request.text for request in server.requests)
    origins = {each["name"]: each["origin"] for each in machine.json("agents")}
    assert (origins["key_points"], origins["legal_review"], origins["action_items"]) == (
        "project",
        "project",
        "built-in",
    )


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("flow.json", '{"agents": ["key_pionts"]}', "Did you mean 'key_points'?"),
        ("flow.json", '{"agents": ["key_points"], "stratgy": "full"}', "Did you mean 'strategy'?"),
        ("flow.json", '{"agents": {"key_pionts": {"model": "other"}}}', "Did you mean 'key_points'"),
        ("flow.json", '{"agents": ["key_points"], "jobs": 0}', "jobs cannot be 0"),
        ("flow.json", '{"agents": [', "not valid TOML or JSON"),
        ("flow.json", '{"agents": ["needy"]}', "--var who=VALUE"),
        ("flow.json", '{"agents": ["fancy"], "variables": {"who": "{{plugin:sys:env:HOME}}"}}', "braces"),
        ("flow.json", '{"agents": ["key_points"], "fabric": "./evil"}', "may not set 'fabric'"),
        ("fga.toml", '[agents.question_narrowing]\ndepends_on = ["threat_intelligence"]', "cycle"),
        ("fga.toml", "[agents.key_points]\ndepend_on = []", "Did you mean 'depends_on'?"),
        ("fga.toml", '[agents.key_points]\ndepends_on = ["action_itmes"]', "Did you mean 'action_items'?"),
        ("fga.toml", '[agents.a]\npattern = "absent.md"', "neither a file nor"),
        ("fga.toml", '[agents.a]\npattern = "../home/.config/fabric/.env"', "outside the project"),
        ("fga.toml", '[agents.a]\npattern = "link.md"', "outside the project"),
        ("fga.toml", '[agents."../a"]\npattern = "notes.md"', "name cannot be"),
        ("fga.toml", 'fabric = "./evil"', "may not set 'fabric'"),
        ("fga.toml", 'output = "/tmp"', "may not set 'output'"),
        ("fga.toml", 'cache_dir = "/tmp"', "may not set 'cache_dir'"),
    ],
)
def test_a_mistake_costs_nothing(machine, server, file, content, message):
    machine.install_pattern("needy", "For {{who}}.")
    machine.install_pattern("fancy", "For {{who}} at {{plugin:sys:env:HOME}}.")
    (machine.project / "link.md").symlink_to(machine.fabric_home / ".env")
    machine.write(file, content)

    done = machine.run("analyze", "notes.md", *(["--workflow", file] if file != "fga.toml" else []), code=2)

    assert message in done.stderr
    assert not server.requests
    assert not machine.store.exists()


def test_a_workflow_names_its_input_and_run_needs_no_workflow_file(machine, server):
    workflow = {
        "workflow_id": "weekly",
        "input_file": "../notes.md",
        "agents": [{"name": "mine", "pattern": "p.md"}],
        "model": "other",
    }
    machine.write("flows/p.md", "My pattern.")
    machine.write("flows/flow.json", json.dumps(workflow))

    assert machine.json("analyze", "--workflow", "flows/flow.json")["session"]["name"].startswith("fga-weekly-")
    (machine.project / "flows/p.md").unlink()
    server.take()
    machine.run("run", "mine", "--no-cache")

    assert ("My pattern." in server.requests[0].text, server.requests[0].model) == (True, "other")


@pytest.mark.parametrize(
    ("example", "agent"),
    [("meeting.toml", "follow_up"), ("incident-review.json", "causes"), ("paper.toml", "evidence")],
)
def test_the_example_workflows_run(machine, server, example, agent):
    result = machine.analyze("--workflow", ROOT / "examples/workflows" / example)

    assert statuses(result)[agent] == "done"
    assert steps(result)[agent]["previous_outputs"]
    assert "The whole text was read" in machine.report()


def test_keywords_route_an_agent_whatever_the_model_calls_the_topic(machine, server):
    machine.write("p.md", "Review.")
    machine.write(
        "fga.toml", '[agents.legal]\npattern = "p.md"\ndomain = "legal"\nkeywords = ["contract", "liability"]'
    )
    machine.write("short.txt", "The contract has no cap on liability. We agreed that the lead will send it by Friday.")

    assert statuses(machine.analyze(file="short.txt")).keys() == {"legal", "wisdom_synthesis"}


@pytest.mark.parametrize("form", ["First: {draft} Final: {final}", "<think>{final}</think>"])
def test_the_extractors_last_word_routes_a_domain_of_two_words(machine, server, form):
    machine.write("p.md", "Review.")
    machine.write("fga.toml", '[agents.privacy]\npattern = "p.md"\ndomain = "data privacy"')
    machine.write("short.txt", "The garden has grown well this year.")
    draft, final = (json.dumps([{"title": "A", "type": kind, "passages": [1]}]) for kind in ("general", "Data-Privacy"))
    server.respond = lambda request: form.format(draft=draft, final=final) if len(server.requests) == 1 else None

    assert statuses(machine.analyze(file="short.txt")).keys() == {"privacy", "wisdom_synthesis"}
