"""Rate limits and retries, on a clock that takes no time."""

import asyncio
from itertools import pairwise

import pytest
from support.texts import mixed_text

import fga
from fga.calls import gateway, limits

pytestmark = pytest.mark.quick

ONE_AGENT = {"agents": ["key_points"], "extractor": "lexical", "no_save": True}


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
    for module in (limits, gateway):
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


def test_a_reply_counts_towards_tpm(clock):
    class Wordy(Timed):
        async def answer(self, call):
            return await super().answer(call) + " word" * 8000

    engine = Wordy(clock)
    for number in range(2):
        fga.analyze(text=f"Note {number}.", engine=engine, tpm=8000, extractor="lexical", no_save=True)

    [(first, _), (second, _)] = engine.sent
    assert second - first >= 60


def test_a_short_pause_does_not_end_a_long_one(clock):
    pacer = limits.Pacer()
    pacer.pause(40)
    pacer.pause(1)

    assert pacer.admit(1, None, None) >= 40


def test_a_rate_limit_costs_no_retry_while_other_calls_get_through(clock):
    class Crowded(Timed):
        refusals = 0

        async def answer(self, call):
            if "ref0x" in call.input and self.refusals < 3:
                self.refusals += 1
                await asyncio.sleep(1.5)
                raise fga.TransientError("429", shared=True)
            return await super().answer(call)

    options = {"context_tokens": 2000, "jobs": 2, "retries": 1, **ONE_AGENT}
    result = fga.analyze(text=mixed_text(20_000), engine=(engine := Crowded(clock)), **options)

    assert (result.status, engine.refusals) == ("complete", 3)
