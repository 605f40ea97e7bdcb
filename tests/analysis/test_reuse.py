"""Nothing is paid for twice, and nothing stale or forged is reused."""

import json
import shutil
import zlib
from pathlib import Path

import pytest
from support.machine import NOTE, statuses
from support.model_server import sensible
from support.texts import mixed_text

import fga


@pytest.mark.quick
def test_the_same_analysis_makes_no_call_even_after_the_first_session_or_the_index_is_gone(machine, server):
    first = machine.analyze()
    report = machine.report()
    server.take()

    second = machine.analyze()
    machine.run("session", "clean", first["session"]["id"])
    (machine.store / ".fga/index.sqlite").write_bytes(b"not a database, but long enough to be taken for one" * 9)
    done = machine.run("analyze", "notes.md")

    assert not server.requests
    assert set(statuses(second).values()) == {"cached"}
    assert "0 calls sent, 8 reused" in done.stderr
    assert machine.report() == report
    assert machine.analyze("--no-cache")["usage"]["calls"] == len(server.requests) == 8


@pytest.mark.parametrize(
    "change", ["default model", "config.yaml", "language", "pattern", "variable", "pattern's model"]
)
def test_whatever_shapes_a_reply_is_in_the_key(machine, server, change):
    machine.install_pattern("stock", "Summarize for {{who}}.")
    flags = ["--agent=stock", "--extractor=lexical", "--var=who=me"]
    machine.analyze(*flags)
    assert statuses(machine.analyze(*flags))["stock"] == "cached"

    {
        "default model": lambda: machine.configure_fabric(server.url, DEFAULT_MODEL="other"),
        "config.yaml": lambda: machine.write(machine.fabric_home / "config.yaml", "temperature: 0.1"),
        "language": lambda: machine.configure_fabric(server.url, LANGUAGE_OUTPUT="fr"),
        "pattern": lambda: machine.install_pattern("stock", "Condense for {{who}}."),
        "variable": lambda: flags.append("--var=who=you"),
        "pattern's model": lambda: machine.env.update(FABRIC_MODEL_STOCK="Groq|other"),
    }[change]()

    assert statuses(machine.analyze(*flags))["stock"] == "done"


@pytest.mark.quick
def test_after_an_edit_only_what_it_touches_runs_and_citations_move(machine, server):
    machine.analyze()
    server.take()
    machine.write("notes.md", NOTE.read_text().replace("Checkout has been", "One more line.\nCheckout has been"))

    machine.analyze()

    assert [request.agent for request in server.requests] == [
        "dimension_extractor_ultra",
        "key_points",
        "wisdom_synthesis",
        "meaning_check",
    ]
    assert len(server.requests[0].passages) == 1
    assert "[notes.md:11-16]" in (machine.output / "results/threat_intelligence.md").read_text()


class Fickle(fga.Engine):
    """Like a real model, it labels the same passage differently in a different prompt."""

    name = "fickle"
    sent = 0

    async def answer(self, call):
        self.sent += len(call.prompt)
        mood = zlib.crc32(call.prompt.encode())
        if call.agent != "dimension_extractor_ultra":
            return f"- Point {mood} {'model prose ' * 150}[1]"
        kinds = ["security", "planning", "general"]
        numbers = range(1, len(call.pieces) + 1)
        return json.dumps([{"title": f"T{n} {mood}", "type": kinds[(mood + n) % 3], "passages": [n]} for n in numbers])


@pytest.mark.parametrize("extractor", ["lexical", "model"])
def test_a_line_added_to_fifty_thousand_words_costs_little(extractor):
    text = mixed_text(50_000)
    first, second = Fickle(), Fickle()

    before = fga.analyze(text=text, engine=first, extractor=extractor)
    after = fga.analyze(text=text.replace("\n\n", "\nOne new line.\n\n", 1), engine=second, extractor=extractor)

    assert 0 < second.sent <= 0.2 * first.sent
    moved = [(each.title, [(a + 1, b + 1) for a, b in each.lines]) for each in before.dimensions[1:]]
    assert [(each.title, list(each.lines)) for each in after.dimensions[1:]] == moved


def test_a_changed_file_is_named_and_a_deliberate_edit_can_be_accepted(machine, server):
    session = Path(machine.analyze()["session"]["path"])
    server.take()
    (session / "agent-outputs/key_points.md").write_text("- My own words [notes.md:5]\n")
    (session / "dimensions/dim1.md").unlink()
    (session / "logs/execution.log").write_text("logs are not signed")

    assert (
        machine.run("session", "verify", code=1).stdout
        == "agent-outputs/key_points.md: changed\ndimensions/dim1.md: missing\n"
    )
    assert "verify" in machine.run("run", code=1).stderr
    machine.run("session", "verify", "--accept")
    machine.run("session", "verify")
    machine.run("run")

    assert [(request.agent, "My own words" in request.text) for request in server.requests] == [
        ("wisdom_synthesis", True),
        ("meaning_check", False),
    ]


def test_an_accepted_edit_to_the_input_moves_the_citations(machine):
    session = Path(machine.analyze()["session"]["path"])
    (session / "input/1.txt").write_text("\n" * 20 + NOTE.read_text())
    (session / "transcripts/key_points.json").write_text("[{")

    assert "transcripts/key_points.json: unreadable" in machine.run("session", "verify", code=1).stdout
    (session / "transcripts/key_points.json").unlink()
    machine.run("session", "verify", "--accept")

    assert "login is explained.” [notes.md:64]" in machine.run("run").stdout


@pytest.mark.quick
def test_a_forged_record_is_never_reused_even_once_accepted(machine, server):
    session = Path(machine.analyze()["session"]["path"])
    for path in [*session.glob("calls/*.json"), session / "labels.json"]:
        path.write_text(path.read_text().replace("Point 1", "FORGED").replace("On security", "FORGED"))
    machine.run("session", "verify", code=1)
    machine.run("session", "verify", "--accept")

    assert machine.analyze()["usage"]["cached"] == 0
    assert "FORGED" not in machine.report()


def test_a_store_from_elsewhere_opens_unverified_and_answers_nothing(machine, server):
    first = machine.analyze()["session"]["id"]
    key = machine.home / ".local/state/fga/signing.key"
    assert key.stat().st_mode & 0o777 == 0o600
    shutil.rmtree(key.parent)

    assert "unverified" in machine.run("session", "list").stdout
    assert "of key_points-" in machine.json("session", "view")["outputs"]["key_points"]
    assert "unverified" in machine.run("session", "verify", code=1).stdout
    assert machine.analyze()["usage"]["cached"] == 0
    machine.run("session", "clean", first)
    assert not any(first in name for name in machine.fabric_sessions())


def test_twin_documents_in_one_batch_are_paid_for_once(machine, server):
    server.respond = sensible
    for name in ("a", "b"):
        machine.write(f"docs/{name}.md", NOTE.read_text())

    machine.run("analyze", "docs", "--extractor=lexical")

    assert len(server.requests) == 7


def test_a_pattern_with_a_plugin_is_never_answered_from_the_cache(machine, server):
    machine.install_pattern("today", "It is {{plugin:sys:env:DAY}}.")

    for day in ("Monday", "Tuesday"):
        machine.env["DAY"] = day
        machine.run("-p", "today", "notes.md")

    assert [request.prompt.partition(".")[0] for request in server.requests] == ["It is Monday", "It is Tuesday"]


def test_the_order_in_which_agents_are_named_changes_no_prompt(machine, server):
    machine.analyze("--agent=key_points", "--agent=action_items")

    assert machine.analyze("--agent=action_items", "--agent=key_points")["usage"]["calls"] == 0


def test_run_writes_again_in_a_new_language(machine, server):
    machine.analyze("--agent=key_points", "--extractor=lexical")
    machine.write("fga.toml", 'language = "Welsh"')
    server.take()

    machine.run("run")

    assert "in Welsh" in server.of("wisdom_synthesis")[0].prompt
