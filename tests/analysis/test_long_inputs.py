"""Any length, any rate limit, and citations that survive both."""

import asyncio
import re
from itertools import pairwise

import pytest
from support.model_server import sensible
from support.texts import mixed_text

import fga
from fga.calls import gateway, pacing

ONE_AGENT = {"agents": ["key_points"], "extractor": "lexical", "no_save": True}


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


@pytest.fixture
def clock(monkeypatch):
    """A clock that jumps ahead whenever every task is asleep, so that minutes pass at once."""
    now = [0.0]

    class Loop(asyncio.SelectorEventLoop):
        def __init__(self):
            super().__init__()
            select = self._selector.select

            def skip(timeout):
                now[0] += timeout or 0
                return select(None if timeout is None else 0)

            self._selector.select = skip

        def time(self):
            return now[0]

    def run(work):
        with asyncio.Runner(loop_factory=Loop) as runner:
            return runner.run(work)

    monkeypatch.setattr(asyncio, "run", run)
    for module in (pacing, gateway):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return lambda: now[0]


class Timed(fga.Engine):
    name = "timed"

    def __init__(self, clock, refuse=lambda now: None):
        self.clock, self.refuse, self.sent = clock, refuse, []

    async def answer(self, call):
        self.sent.append((self.clock(), call.tokens))
        if error := self.refuse(self.clock()):
            raise error
        await asyncio.sleep(1)
        return f"- Finding {len(self.sent)} [1]"


def test_rpm_and_tpm_hold_in_every_minute(clock):
    engine = Timed(clock)

    fga.analyze(text=mixed_text(30_000), engine=engine, rpm=4, tpm=9000, **ONE_AGENT)

    assert len(engine.sent) > 8
    for start, _ in engine.sent:
        minute = [tokens for moment, tokens in engine.sent if start <= moment < start + 60]
        assert len(minute) <= 4
        assert sum(minute) <= 9000


def test_rpm_holds_from_one_analysis_to_the_next(clock):
    engine = Timed(clock)

    for number in range(3):
        fga.analyze(text=f"Note {number}.", engine=engine, rpm=2, **ONE_AGENT)

    assert all(later - earlier >= 30 for (earlier, _), (later, _) in pairwise(engine.sent))


def test_a_refusal_holds_back_every_worker_for_as_long_as_asked(clock):
    events = []
    engine = Timed(clock, lambda now: len(engine.sent) == 1 and fga.TransientError("429", wait=40, shared=True))

    fga.analyze(text=mixed_text(30_000), engine=engine, context_tokens=4000, progress=events.append, **ONE_AGENT)

    assert len(engine.sent) > 8
    assert all(moment >= 40 for moment, _ in engine.sent[1:])
    assert any(event.kind == "waiting" and "retrying in 40 s" in event.message for event in events)


@pytest.mark.parametrize(("outage", "status"), [(85, "complete"), (10_000, "failed")])
def test_retries_outlast_a_minute_but_not_forever(clock, outage, status):
    engine = Timed(clock, lambda now: now < outage and fga.TransientError("429", shared=True))

    assert fga.analyze(text="Some notes.", engine=engine, **ONE_AGENT).status == status
    assert clock() < 300
