"""Any length, and citations that survive it."""

import re

import pytest
from support.model_server import sensible
from support.texts import mixed_text


@pytest.mark.quick
def test_a_citation_survives_parts_combining_and_synthesis(machine, server):
    text = mixed_text(12_000)
    line = next(number for number, each in enumerate(text.split("\n"), 1) if "ref77x" in each)
    machine.write("long.txt", text)

    def respond(request):
        numbers = [number for number, passage in request.passages.items() if "ref77x" in passage]
        numbers += re.findall(r"- The needle \[(\d+)\]", request.prompt)
        if request.agent != "dimension_extractor_ultra" and numbers:
            return f"- The needle [{numbers[0]}]\n{sensible(request, 200)}"
        return sensible(request, 200)

    server.respond = respond
    result = machine.analyze("--context-tokens", "2000", file="long.txt")

    assert f"- The needle [long.txt:{line}]" in (machine.output / "results/wisdom_synthesis.md").read_text()
    assert max(len(request.text) for request in server.requests) <= 2000 * 4
    assert sum("# THIS STEP" in request.text for request in server.of("key_points")) > 1
    parts = [request for request in server.of("threat_intelligence") if "# THIS STEP" not in request.text]
    assert len(parts) > 1
    assert not any("output of question_narrowing" in request.text for request in parts)
    assert len(machine.fabric_sessions()) == len(result["steps"])


def test_a_refused_part_is_named_and_the_others_are_not_paid_for_again(machine, server):
    machine.write("long.txt", mixed_text(12_000))
    server.respond = lambda request: (400, "content filter") if "ref1x" in request.text else None

    result = machine.analyze(
        "--context-tokens=3000", "--agent=key_points", "--extractor=lexical", file="long.txt", code=3
    )

    assert re.match(r"1 part failed \(long.txt:1 to long.txt:\d+\)", result["steps"][0]["error"])
    assert "**Gap.**" in machine.report()
    assert "of key_points-" in machine.report()
    assert len(server.take()) > 8
    server.respond = lambda request: None
    machine.run("run")
    assert sum("# THIS STEP" not in request.text for request in server.of("key_points")) == 1


def test_the_full_strategy_says_when_it_cannot_cope(machine, server):
    machine.write("long.txt", mixed_text(5000))

    early = machine.run("analyze", "long.txt", "--strategy=full", "--context-tokens=3000", code=2)
    assert "--strategy selective" in early.stderr
    assert not server.requests

    late = machine.run("analyze", "notes.md", "--strategy=full", "--context-tokens=2000", code=3)
    assert "--strategy selective" in late.stderr
    assert machine.json("run", "--strategy=selective")["status"] == "complete"


def test_a_request_over_the_whole_allowance_is_split_not_waited_on(machine, server):
    machine.write("long.txt", mixed_text(9000))
    refusal = "tokens per minute (TPM): Limit 7000, Used 0, Requested {}. Please try again in 59s."
    server.respond = lambda request: (429, refusal.format(size)) if (size := len(request.text) // 4) > 7000 else None

    done = machine.run("analyze", "long.txt", "--agent=key_points", "--extractor=lexical")

    assert sum(request.status == 429 for request in server.requests) == 1
    assert "retrying" not in done.stderr
