"""The cheapest plan that loses nothing, and the page that each kind of document gets."""

import json
import re

import pytest
from support.machine import NOTE
from support.model_server import Request, sensible
from support.texts import mixed_text

import fga

PLAIN_PATTERN = 1900
"""Characters in a stock pattern such as summarize_meeting."""
GARDEN = [each for each in mixed_text(80_000).split("\n\n") if re.search("tomato|compost|mulch|trellis", each)]


class Recording(fga.Engine):
    name = "recording"

    def __init__(self, kind=None):
        self.calls, self.kind = [], kind

    async def answer(self, call):
        self.calls.append(call)
        if self.kind and "extractor" in call.agent:
            return json.dumps({"kind": self.kind, "dimensions": [{"title": "All", "passages": ["1-999"]}]})
        return sensible(Request("model", [("user", call.prompt)]), 300)

    def prompt(self, agent):
        return [call.prompt for call in self.calls if call.agent == agent][-1]


def run(text, kind=None, **options):
    engine = Recording(kind)
    return [step.agent for step in fga.analyze(text=text, engine=engine, no_save=True, **options).steps], engine


def meeting(words):
    turns = (f"{('Ann', 'Bo', 'Cy')[n % 3]}: {paragraph}" for n, paragraph in enumerate(GARDEN))
    return " ".join("\n".join(turns).split(" ")[:words])


@pytest.mark.parametrize(("words", "ratio"), [(1000, 1.5), (8000, 1.25)])
def test_one_subject_that_fits_is_read_once_by_the_writer(words, ratio):
    text = meeting(words)

    agents, engine = run(text)

    [call] = engine.calls
    assert (agents, "## Decisions" in call.prompt) == (["wisdom_synthesis"], True)
    assert len(call.prompt) <= ratio * (len(text) + PLAIN_PATTERN)
    assert all(tag in call.prompt for tag in re.findall(r"ref\d+x", text))


def test_an_articles_program_output_is_no_configuration():
    output = "```\n" + "".join(f"epoch: {n}\nloss: 0.{90 - n}\n" for n in range(9)) + "```"
    text = "\n\n".join(["# Training", *GARDEN[:6], "## Runs", output, *GARDEN[6:12], "## More runs", output])

    agents, engine = run(text, kind="article")

    assert (agents, len(engine.calls) <= 2) == (["wisdom_synthesis"], True)
    assert sum(len(call.prompt) for call in engine.calls) <= 1.5 * (len(text) + PLAIN_PATTERN)


@pytest.mark.parametrize(
    ("evidence", "specialist"),
    [("Ann: The scanner flags CVE-2024-6387.", "threat_intelligence"), ("\nPermitRootLogin yes", "config_validator")],
)
def test_hard_evidence_adds_a_reader_and_replaces_none(evidence, specialist):
    agents, engine = run(f"{meeting(600)}\n{evidence}", kind="meeting")

    assert agents == [specialist, "wisdom_synthesis"]
    assert evidence.strip() in engine.prompt("wisdom_synthesis")


def test_mixed_notes_keep_their_specialists_who_know_what_they_have_not_seen():
    agents, engine = run(NOTE.read_text(), extractor="lexical")

    threat = engine.prompt("threat_intelligence")
    assert len(agents) == 6
    assert ("PermitRootLogin yes" in threat, "lentil" in threat) == (True, False)
    assert re.search("Others read these topics: .*Team lunch", threat)
    assert "Soften two onions" in engine.prompt("wisdom_synthesis")
    assert "Soften two onions" not in run(f"{NOTE.read_text()}\n{mixed_text(3000)}", "notes")[1].calls[-1].prompt


def test_every_part_carries_its_headings_date_and_speaker():
    text = f"# Allotment\n\n## 2026-03-04\n\nAnn: Tell us.\nBo: {' '.join(GARDEN[:60])}\nAnn: Thanks.\nBo: Yes."

    _, engine = run(text, "meeting", context_tokens=3000)

    parts = [call.input for call in engine.calls if "# THIS PART" in call.pattern]
    assert len(parts) > 3
    assert all("Allotment" in part and "2026-03-04" in part and "Bo: " in part for part in parts)


def test_the_extractor_sees_something_of_every_stretch_of_one_long_segment():
    text = "\n\n".join(GARDEN)

    _, engine = run(text, extractor="model")

    assert len(engine.calls[0].pieces) >= len(text) // 6000
    assert len(engine.calls[0].input) < len(text) / 10


@pytest.mark.parametrize("strategy", ["selective", "full"])
def test_a_strategy_that_is_asked_for_keeps_the_routers_agents(strategy):
    assert run(meeting(500), strategy=strategy)[0] == ["key_points", "wisdom_synthesis"]


def test_outlines_and_the_language_are_the_users_to_change(machine):
    machine.write("fga.toml", '[outlines]\nmeeting = "## Votes"\nretro = "## Went well"')

    assert "## Votes" in run(meeting(200))[1].calls[0].prompt
    prompt = run(meeting(200), outline="retro", language="Welsh")[1].calls[0].prompt
    assert ("## Went well" in prompt, "## Votes" in prompt, "in Welsh" in prompt) == (True, False, True)
    with pytest.raises(fga.InputError, match="Did you mean 'retro'"):
        run("Text.", outline="retr")


def test_routed_outputs_are_appended_only_with_full_and_quiet_is_quiet(machine, server):
    done = machine.run("analyze", "notes.md", "-q")

    assert ("## Agent:" in done.stdout, done.stderr.count("\n")) == (False, 1)
    assert machine.run("run", "--full").stdout.count("## Agent:") == 5
    assert "## Agent: action_items" in machine.run("analyze", "notes.md", "--agent=action_items").stdout


def test_a_merge_keeps_what_only_a_writer_read(machine, server):
    ids = [
        machine.analyze(file=machine.write(name, meeting(size)))["session"]["id"]
        for name, size in [("a", 90), ("b", 200)]
    ]
    server.take()

    merged = machine.json("session", "merge", *ids)

    assert server.requests[0].prompt.count("output of report") == 2
    assert "The whole text was read" in fga.open_session(merged["session"]["id"]).text


@pytest.mark.parametrize(("count", "is_read"), [(3, True), (200, False)])
def test_harmless_configuration_is_background_for_the_threat_analyst_only_while_it_is_short(count, is_read):
    services = "".join(f"  berth{number}:\n    image: nginx:1.27\n    restart: always\n" for number in range(count))
    text = f"{NOTE.read_text()}\n# Docker compose\n\n```yaml\nservices:\n{services}```\n"

    threat = run(text, agents=["threat_intelligence"], extractor="lexical")[1].prompt("threat_intelligence")

    assert ("PermitRootLogin yes" in threat, "berth2:" in threat) == (True, is_read)
