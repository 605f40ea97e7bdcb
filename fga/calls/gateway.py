"""The one way from a call to its reply: masking, the cache, the budget, the limits, the pacing and the retries."""

import asyncio
import random
from collections import defaultdict
from dataclasses import replace
from time import monotonic
from weakref import WeakValueDictionary

from fga.calls.budget import TYPICAL_REPLY
from fga.calls.limits import SMALL
from fga.calls.pacing import Pacer
from fga.calls.pool import Caller, CallPool
from fga.calls.usage import Usage
from fga.engines.base import (
    Call,
    CallError,
    RefusedError,
    Reply,
    TooLongError,
    TransientError,
    UnreachableError,
    blank_reply,
)
from fga.errors import FgaError
from fga.events import Event
from fga.store import names
from fga.store.session.schema import Failure, Record, now
from fga.text import digest, plural, printable, shorten, tokens

_LONGEST_BACKOFF = 30
_PATIENCE = 30
"""Other calls' successes excuse this many refusals of one call under a rate limit, and no more."""


class Gateway:
    """It lives as long as the process, so a rate limit holds across API and MCP calls."""

    def __init__(self) -> None:
        self._pacers: defaultdict[tuple[str, str], Pacer] = defaultdict(Pacer)
        self._in_flight: WeakValueDictionary[tuple[CallPool, str], asyncio.Lock] = WeakValueDictionary()

    async def reply(self, call: Call, caller: Caller) -> Record:
        """The call's record, `reused` unless it was sent just now, with the personal values back in its reply.

        It is in the session when this returns, and stays masked there.
        """
        pool, session = caller.pool, caller.session
        _require_room(call, pool.limits.configured(call.model))  # spares masking what must be split anyway
        call = _masked(call, caller)
        _require_room(call, pool.limits.configured(call.model))
        key = call.key(pool.engine.name)
        async with self._in_flight.setdefault((pool, key), asyncio.Lock()):  # twins wait, then reuse
            own = session.unseal(names.call_path(key), Record)
            if own and own.key == key:
                record = own.model_copy(update={"reused": True})
            else:
                record = await self._obtain(call, key, caller)
                pool.cache.announce(session, [record.key])
                session.seal(names.call_path(record.key), record)
                how = "reused" if record.reused else f"{record.seconds:.1f} s, about {record.prompt_tokens} tokens in"
                session.log(f"{call.agent}: call {record.key[:12]}, {how}")
        caller.usage.cached += record.reused
        return record.model_copy(update={"reply": caller.masker.restore(record.reply)})

    async def _obtain(self, call: Call, key: str, caller: Caller) -> Record:
        pool = caller.pool
        # What a plugin gives, such as the date or a file, is not in the key.
        reusable = not (pool.settings.no_cache or caller.session.info.workflow.fresh or call.template)
        if reusable and (found := pool.cache.record(key)):
            return found.model_copy(update={"reused": True})
        if not pool.settings.dry_run:
            return await self._persist(call, key, caller)
        _require_room(call, pool.limits.current(call.model))
        expected = pool.budget.expected(call)
        reply = call.input if call.rewrites else f"{key[:8]} {TYPICAL_REPLY}"  # no two alike, as with real ones
        record = _record(call, key, pool, reply, expected)
        record.reused = reusable and key in pool.foreseen  # an earlier document of the batch would pay
        if not record.reused:
            pool.foreseen.add(key)
            caller.usage.add(expected)
        return record

    async def _persist(self, call: Call, key: str, caller: Caller) -> Record:
        pool = caller.pool
        failures = excused = 0
        while True:
            successes = pool.successes
            try:
                return await self._send(call, key, caller)
            except RefusedError as error:
                if error.hints_at_size and call.tokens > SMALL:
                    raise _too_long(call, caller, TooLongError(error.message)) from None
                _try_halves(call, caller, error)
                raise pool.refusals[str(call.model)].verdict(call, error) from None
            except TransientError as error:
                never_reached = isinstance(error, UnreachableError) and not pool.successes
                most = 2 if never_reached else error.retries
                allowed = pool.settings.retries if most is None else min(pool.settings.retries, most)
                if error.unexplained and failures >= min(allowed, 1):
                    _try_halves(call, caller, error)
                if failures >= allowed:
                    raise (FgaError if never_reached else CallError)(error.message, error.hint) from None
                backoff = min(2**failures, _LONGEST_BACKOFF)
                delay = max(error.wait, backoff) + random.uniform(0, backoff / 2)
                if error.shared and pool.successes > successes and excused < _PATIENCE:
                    excused += 1
                else:
                    failures += 1
                _explain(call, caller, f"retrying in {delay:.0f} s", error)
                call = replace(call, listener=None)  # only a reply that is not streamed is sure to be whole
                if error.shared:
                    self._pacer(call, pool).pause(delay)
                await asyncio.sleep(delay)

    async def _send(self, call: Call, key: str, caller: Caller) -> Record:
        pool = caller.pool
        refusals, pacer = pool.refusals[str(call.model)], self._pacer(call, pool)

        def require_room() -> None:
            _require_room(call, min(pool.limits.current(call.model), refusals.limit(caller.session.name, call)))

        def show_wait(seconds: float) -> None:
            if seconds >= 2:
                pool.progress(Event("waiting", f"Waiting {seconds:.0f} s for the rate limit.", call.agent))

        require_room()
        async with pool.workers.one(can_wait=call.can_wait), refusals.turn():
            require_room()  # another worker may have been refused while this one waited
            async with pool.budget.reserving(call):
                async with pool.pacing_queue:
                    await pacer.admit(call.tokens, pool.settings.rpm, pool.settings.tpm, show_wait)
                _name_destination(call, caller)
                record = await _request(call, key, caller)
            refusals.has_answered = True
        pool.successes += 1
        pacer.spend(record.completion_tokens)
        pool.limits.confirm(call)
        return record

    def _pacer(self, call: Call, pool: CallPool) -> Pacer:
        return self._pacers[pool.engine.name, call.model.vendor.casefold()]


GATEWAY = Gateway()


async def _request(call: Call, key: str, caller: Caller) -> Record:
    """One attempt, which is counted however it ends."""
    pool = caller.pool
    started, clock, output = now(), monotonic(), 0
    try:
        try:
            async with asyncio.timeout(pool.settings.timeout):
                answer = await pool.engine.answer(call)
        except TimeoutError:
            raise _timed_out(call, pool.settings.timeout) from None
        reply = printable(answer).strip()
        output = tokens(reply) + (answer.thinking_tokens if isinstance(answer, Reply) else 0)
        if not reply:
            raise blank_reply()
    except FgaError as error:
        is_billed = isinstance(error, TransientError) and error.billed
        used = pool.budget.bill(call.model, call.tokens, output) if is_billed else Usage(calls=1)
        _charge(caller, replace(used, failed=1))
        model = str(call.model) or pool.engine.name
        caller.session.state.failures.append(Failure(agent=call.agent, model=model, **vars(used)))
        if isinstance(error, TooLongError):
            _too_long(call, caller, error)
        raise
    seconds = round(monotonic() - clock, 3)
    used = pool.budget.bill(call.model, call.tokens, output)
    _charge(caller, used)
    if isinstance(answer, Reply) and answer.may_be_cut:
        pool.unconfirmed.add(key := digest(key, started))  # on record, under a key that no call has
    return _record(call, key, pool, reply, used).model_copy(update={"started": started, "seconds": seconds})


def _timed_out(call: Call, seconds: float) -> TransientError:
    """A hosted server may have stalled. One's own is still at work on the prompt, and a retry would wait behind it."""
    hint = "If the model is slow, lower --jobs or raise --timeout."
    if not call.model.reply_tokens:
        cap = "num_predict in Ollama's Modelfile" if call.model.vendor.casefold() == "ollama" else "its server"
        hint = f"It may be writing without end: cap its replies with {cap}, or choose another --model. {hint}"
    retries = 0 if call.model.cuts_silently else 1
    return TransientError(f"No reply within {seconds:g} s.", hint, retries=retries, billed=True)


def _masked(call: Call, caller: Caller) -> Call:
    """Where nothing leaves the machine, only secrets are masked, for the sake of the record."""
    masker = caller.masker
    mask = masker.without_secrets if call.model.quotes else masker.mask
    history = tuple(replace(turn, content=mask(turn.content)) for turn in call.history)
    text = mask(call.input)
    variables = {name: mask(value) for name, value in masker.variables(call.variables).items()}
    pattern = "{{input}}".join(map(mask, call.pattern.split("{{input}}")))
    caller.usage.masked = masker.count
    pieces = call.pieces if call.model.quotes or text == call.input else ()
    return replace(call, pattern=pattern, input=text, history=history, variables=variables, pieces=pieces)


def _name_destination(call: Call, caller: Caller) -> None:
    pool, model = caller.pool, call.model
    if model.quotes or str(model) in pool.destinations:
        return
    pool.destinations.add(str(model))
    values = plural(caller.masker.count, "value") if caller.masker.count else "nothing"
    count = f"{values} masked{' so far' if pool.is_batch else ''}"
    pool.notice(
        f"Sending the text to {str(model) or pool.engine.name}, "
        f"with {'masking off' if caller.masker.level == 'off' else count}."
    )
    if model.cuts_silently and not (model.max_context_tokens or pool.settings.context_tokens):
        pool.notice(
            f"The context of {model} is taken to be {model.context:,} tokens. "
            "If it is less, give --context-tokens, or the server may cut the text unseen."
        )


def _charge(caller: Caller, used: Usage) -> None:
    caller.usage.add(used)
    caller.pool.budget.spent.add(used)


def _record(call: Call, key: str, pool: CallPool, reply: str, used: Usage) -> Record:
    return Record(
        key=key,
        agent=call.agent,
        engine=pool.engine.name,
        model=str(call.model),
        history=[message.to_dict() for message in call.history],
        prompt=call.prompt,
        reply=reply,
        started=now(),
        seconds=0,
        prompt_tokens=used.prompt_tokens,
        completion_tokens=used.completion_tokens,
        cost=used.cost,
    )


def _too_long(call: Call, caller: Caller, error: TooLongError) -> TooLongError:
    limit = caller.pool.limits.lower(call, error.fitting)
    caller.session.log(f"{call.agent}: about {call.tokens} tokens were refused; the limit is now {limit}")
    caller.pool.progress(Event("waiting", f"{call.model} refused a long prompt; splitting it.", call.agent))
    return error


def _try_halves(call: Call, caller: Caller, error: CallError) -> None:
    if caller.pool.refusals[str(call.model)].try_halves(caller.session.name, call):
        _explain(call, caller, "a long prompt failed, so it is tried in halves", error)
        raise TooLongError(error.message) from None


def _explain(call: Call, caller: Caller, remedy: str, error: CallError) -> None:
    message = f"{call.agent}: {remedy}. {shorten(error.message, 160)}"
    caller.session.log(message)
    caller.pool.progress(Event("waiting", message, call.agent))


def _require_room(call: Call, limit: int) -> None:
    if call.room > limit:
        raise TooLongError(f"A prompt of about {call.room:,} tokens is over the limit of {limit:,}.")
