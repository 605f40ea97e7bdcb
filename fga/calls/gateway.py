"""The one way from a call to its reply: masking, the cache, the budget, the limits, the pacing and the retries."""

import asyncio
import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic
from weakref import WeakValueDictionary

from fga.calls.budget import TYPICAL_REPLY, Budget
from fga.calls.limits import SMALL, Limits, Pacer, key_of
from fga.calls.usage import Usage
from fga.engines.base import Call, CallError, Engine, Model, RefusedError, Reply, TooLongError, TransientError
from fga.errors import FgaError
from fga.events import Event, Progress
from fga.masking import Masker
from fga.settings import Settings
from fga.store import names
from fga.store.cache import Cache
from fga.store.session import Session
from fga.store.session.schema import Failure, Record, now
from fga.text import digest, plural, printable, shorten, tokens

_LONGEST_BACKOFF = 30
_PATIENCE = 30
"""Other calls' successes excuse this many refusals of one call under a rate limit, and no more."""


PACERS: defaultdict[tuple[str, str], Pacer] = defaultdict(Pacer)
"""By engine and vendor. They live as long as the process, so a rate limit holds across API and MCP calls."""


class CallPool:
    """Shared by every agent and every document of a command."""

    def __init__(self, engine: Engine, settings: Settings, cache: Cache) -> None:
        self.engine = engine
        self.settings = settings
        self.cache = cache
        self.budget = Budget(settings)
        self._limits: dict[str, Limits] = {}
        self.workers = asyncio.Semaphore(settings.jobs)
        self.pacing_queue = asyncio.Lock()
        """Its calls wait for the rate limit in turn, so that a large one is not passed for ever."""
        self.in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.successes = 0
        self.destinations: set[str] = set()
        """The models that the user has been told of."""
        self.is_batch = False
        self.foreseen: set[str] = set()
        """In a dry run, the keys of the calls that would be sent."""
        self.unconfirmed: set[str] = set()
        """The keys of the replies that were streamed with no sign of their end."""
        self.listener: Progress | None = None

    def limits(self, model: Model) -> Limits:
        if (key := key_of(model)) not in self._limits:
            self._limits[key] = Limits(model, self.settings.tpm)
        return self._limits[key]

    def progress(self, event: Event) -> None:
        is_real = event.kind == "notice" or not self.settings.dry_run  # a dry run gets nothing "done"
        if self.listener and is_real:
            self.listener(event)

    def notice(self, message: str) -> None:
        if message:
            self.progress(Event("notice", message))


@dataclass(frozen=True)
class Gateway:
    """One session's way to a model: where its calls are recorded, what masks them, and what they have cost."""

    pool: CallPool
    session: Session
    masker: Masker
    usage: Usage

    async def reply(self, call: Call) -> Record:
        """The call's record, `reused` unless it was sent just now, with the personal values back in its reply.

        It is in the session when this returns, and stays masked there.
        """
        pool, session = self.pool, self.session
        _require_room(call, pool.limits(call.model).configured)  # spares masking what must be split anyway
        call = self._masked(call)
        _require_room(call, pool.limits(call.model).configured)
        key = call.key(pool.engine.name)
        async with pool.in_flight.setdefault(key, asyncio.Lock()):  # twins wait, then reuse
            record = session.unseal(names.call_path(key), Record)
            if record and record.key == key:
                record.reused = True
            else:
                record = await self._obtain(call, key)
                pool.cache.announce(session, [record.key])
                session.seal(names.call_path(record.key), record)
                how = "reused" if record.reused else f"{record.seconds:.1f} s, about {record.prompt_tokens} tokens in"
                session.log(f"{call.agent}: call {record.key[:12]}, {how}")
        self.usage.cached += record.reused
        return record.model_copy(update={"reply": self.masker.restore(record.reply)})

    def _masked(self, call: Call) -> Call:
        """Where nothing leaves the machine, only secrets are masked, for the sake of the record."""
        mask = self.masker.without_secrets if call.model.quotes else self.masker.mask
        history = tuple(replace(turn, content=mask(turn.content)) for turn in call.history)
        text = mask(call.input)
        variables = {name: mask(value) for name, value in self.masker.variables(call.variables).items()}
        pattern = "{{input}}".join(map(mask, call.pattern.split("{{input}}")))
        self.usage.masked = self.masker.count
        pieces = call.pieces if call.model.quotes or text == call.input else ()
        return replace(call, pattern=pattern, input=text, history=history, variables=variables, pieces=pieces)

    async def _obtain(self, call: Call, key: str) -> Record:
        pool = self.pool
        # What a plugin gives, such as the date or a file, is not in the key.
        reusable = not (pool.settings.no_cache or self.session.info.workflow.fresh or call.template)
        if reusable and (found := pool.cache.record(key)):
            return found.model_copy(update={"reused": True})
        if not pool.settings.dry_run:
            return await self._persist(call, key)
        _require_room(call, pool.limits(call.model).current)
        expected = pool.budget.expected(call)
        reply = call.input if call.rewrites else f"{key[:8]} {TYPICAL_REPLY}"  # no two alike, as with real ones
        record = self._record(call, key, reply, expected, now(), 0)
        record.reused = reusable and key in pool.foreseen  # an earlier document of the batch would pay
        if not record.reused:
            pool.foreseen.add(key)
            self.usage.add(expected)
        return record

    async def _persist(self, call: Call, key: str) -> Record:
        pool, pacer = self.pool, PACERS[self.pool.engine.name, call.model.vendor.casefold()]
        failures = excused = 0
        while True:
            successes = pool.successes
            try:
                return await self._send(call, key, pacer)
            except RefusedError as error:
                if error.hints_at_size and call.tokens > SMALL:
                    self._lower_limit(call, None)
                    raise TooLongError(error.message) from None
                self._try_halves(call, error)
                raise pool.limits(call.model).verdict(call, error) from None
            except TransientError as error:
                never_reached = error.unreachable and not pool.successes
                most = 2 if never_reached else error.retries
                allowed = pool.settings.retries if most is None else min(pool.settings.retries, most)
                if error.unexplained and failures >= min(allowed, 1):
                    self._try_halves(call, error)
                if failures >= allowed:
                    failure = (FgaError if never_reached else CallError)(error.message, error.hint)
                    is_slow = error.billed and not error.unexplained
                    raise pool.limits(call.model).verdict(call, failure) if is_slow else failure from None
                backoff = min(2**failures, _LONGEST_BACKOFF)
                delay = max(error.wait, backoff) + random.uniform(0, backoff / 2)
                if error.shared and pool.successes > successes and excused < _PATIENCE:
                    excused += 1
                else:
                    failures += 1
                self._explain(call, f"retrying in {delay:.0f} s", error)
                call = replace(call, listener=None)  # only a reply that is not streamed is sure to be whole
                if error.shared:
                    pacer.pause(delay)
                await asyncio.sleep(delay)

    async def _send(self, call: Call, key: str, pacer: Pacer) -> Record:
        pool, limits = self.pool, self.pool.limits(call.model)
        async with pool.workers, limits.turn():
            # Only now, since another worker may have been refused while this one waited.
            _require_room(call, limits.of(self.session.name, call))
            async with pool.budget.reserving(call):
                async with pool.pacing_queue:
                    while (delay := pacer.admit(call.tokens, pool.settings.rpm, pool.settings.tpm)) > 0:
                        if delay >= 2:
                            pool.progress(Event("waiting", f"Waiting {delay:.0f} s for the rate limit.", call.agent))
                        await asyncio.sleep(delay)
                self._name_destination(call.model)
                record = await self._request(call, key)
            limits.note_answer(call)
        pool.successes += 1
        pacer.spend(record.completion_tokens)
        return record

    async def _request(self, call: Call, key: str) -> Record:
        """One attempt, which is counted however it ends."""
        pool, started, clock, output = self.pool, now(), monotonic(), 0
        try:
            answer = await _in_time(pool.engine, call, pool.settings.timeout)
            reply = printable(answer).strip()
            output = tokens(reply) + (answer.thinking_tokens if isinstance(answer, Reply) else 0)
            if not reply:
                raise TransientError.blank()
        except FgaError as error:
            is_billed = isinstance(error, TransientError) and error.billed
            used = pool.budget.bill(call.model, call.tokens, output) if is_billed else Usage(calls=1)
            self._charge(replace(used, failed=1))
            model = str(call.model) or pool.engine.name
            self.session.state.failures.append(Failure(agent=call.agent, model=model, **vars(used)))
            if isinstance(error, TooLongError):
                self._lower_limit(call, error.fitting)
            raise
        seconds = round(monotonic() - clock, 3)
        self._charge(used := pool.budget.bill(call.model, call.tokens, output))
        if isinstance(answer, Reply) and answer.may_be_cut:
            pool.unconfirmed.add(key := digest(key, started))  # on record, under a key that no call has
        return self._record(call, key, reply, used, started, seconds)

    def _name_destination(self, model: Model) -> None:
        pool = self.pool
        if model.quotes or str(model) in pool.destinations:
            return
        pool.destinations.add(str(model))
        values = plural(self.masker.count, "value") if self.masker.count else "nothing"
        masked = "masking off" if self.masker.level == "off" else f"{values} masked{' so far' if pool.is_batch else ''}"
        pool.notice(f"Sending the text to {str(model) or pool.engine.name}, with {masked}.")
        if model.cuts_silently and not (model.max_context_tokens or pool.settings.context_tokens):
            mend = "If it is less, give --context-tokens, or the server may cut the text unseen."
            pool.notice(f"The context of {model} is taken to be {model.context:,} tokens. {mend}")

    def _charge(self, used: Usage) -> None:
        self.usage.add(used)
        self.pool.budget.spent.add(used)

    def _record(self, call: Call, key: str, reply: str, used: Usage, started: str, seconds: float) -> Record:
        history = [message.to_dict() for message in call.history]
        asked = {"key": key, "agent": call.agent, "model": str(call.model), "history": history, "prompt": call.prompt}
        answered = {"engine": self.pool.engine.name, "reply": reply, "started": started, "seconds": seconds}
        return Record.model_validate(asked | answered | vars(used))

    def _lower_limit(self, call: Call, fitting: int | None) -> None:
        limits = self.pool.limits(call.model)
        limits.lower(call, fitting)
        self.session.log(f"{call.agent}: about {call.tokens} tokens were refused; the limit is now {limits.current}")
        self.pool.progress(Event("waiting", f"{call.model} refused a long prompt; splitting it.", call.agent))

    def _try_halves(self, call: Call, error: CallError) -> None:
        if self.pool.limits(call.model).try_halves(self.session.name, call):
            self._explain(call, "a long prompt failed, so it is tried in halves", error)
            raise TooLongError(error.message) from None

    def _explain(self, call: Call, remedy: str, error: CallError) -> None:
        message = f"{call.agent}: {remedy}. {shorten(error.message, 160)}"
        self.session.log(message)
        self.pool.progress(Event("waiting", message, call.agent))


def _require_room(call: Call, limit: int) -> None:
    if call.room > limit:
        raise TooLongError(f"A prompt of about {call.room:,} tokens is over the limit of {limit:,}.")


async def _in_time(engine: Engine, call: Call, seconds: float) -> str:
    """A hosted server may have stalled. One's own is still at work on the prompt, and a retry would wait behind it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await engine.answer(call)
    hint = "If the model is slow, lower --jobs or raise --timeout."
    if not call.model.reply_tokens:
        cap = "num_predict in Ollama's Modelfile" if call.model.vendor.casefold() == "ollama" else "its server"
        hint = f"It may be writing without end: cap its replies with {cap}, or choose another --model. {hint}"
    retries = 0 if call.model.cuts_silently else 1
    raise TransientError(f"No reply within {seconds:g} s.", hint, retries=retries, billed=True)
