"""The one step from a call to its reply, with the cache, the limits, the pacing and the retries around it."""

import asyncio
import random
from time import monotonic
from weakref import WeakValueDictionary

from fga.agents import SYNTHESIS
from fga.calls.limits import Limits
from fga.calls.pacing import Pacer
from fga.calls.workers import Workers
from fga.engines.base import Call, CallError, Engine, TooLongError, TransientError, UnreachableError
from fga.engines.fabric.failures import blank_reply
from fga.errors import FgaError
from fga.events import Event, Progress
from fga.settings import Settings
from fga.store import names
from fga.store.cache import Cache
from fga.store.schema import Record, now
from fga.store.session import Session
from fga.text import printable, shorten, tokens

_LONGEST_BACKOFF = 30
_PATIENCE = 30
"""Other calls' successes excuse this many refusals of one call under a rate limit, and no more."""


class Caller:
    """Shared by every agent and every document of a run."""

    def __init__(self, engine: Engine, settings: Settings, cache: Cache, progress: Progress) -> None:
        self.engine = engine
        self.limits = Limits(settings.tpm)
        self._settings = settings
        self._cache = cache
        self._progress = progress
        self._workers = Workers(settings.jobs)
        self._pacer = Pacer(settings.rpm, settings.tpm)
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._successes = 0

    async def reply(self, call: Call, session: Session) -> Record:
        """The call's record, `reused` unless it was sent just now. It is in the session when this returns."""
        _require_room(call, self.limits.configured(call.model))
        key = call.key(self.engine.name)
        async with self._in_flight.setdefault(key, asyncio.Lock()):  # twins wait, then reuse
            # What a plugin gives, such as the date or a file, is not in the key.
            reusable = not (self._settings.no_cache or session.info.workflow.fresh or call.template)
            own = session.unseal(names.call_path(key), Record)
            if own and own.key == key:
                return own.model_copy(update={"reused": True})
            if reusable and (found := self._cache.record(key)):
                record = found.model_copy(update={"reused": True})
            else:
                record = await self._persist(call, key, session)
            self._cache.announce(session, [key])
            session.seal(names.call_path(key), record)
        how = "reused" if record.reused else f"{record.seconds:.1f} s, about {record.prompt_tokens} tokens in"
        session.log(f"{call.agent}: call {key[:12]}, {how}")
        return record

    async def _persist(self, call: Call, key: str, session: Session) -> Record:
        failures = excused = 0
        while True:
            successes = self._successes
            try:
                return await self._send(call, key, session)
            except TransientError as error:
                never_reached = isinstance(error, UnreachableError) and not self._successes
                allowed = min(self._settings.retries, 2 if never_reached else error.retries or self._settings.retries)
                if failures >= allowed:
                    raise (FgaError if never_reached else CallError)(error.message, error.hint) from None
                backoff = min(2**failures, _LONGEST_BACKOFF)
                delay = max(error.wait, backoff) + random.uniform(0, backoff / 2)
                if error.shared and self._successes > successes and excused < _PATIENCE:
                    excused += 1
                else:
                    failures += 1
                message = f"{call.agent}: retrying in {delay:.0f} s. {shorten(error.message, 160)}"
                session.log(message)
                self._progress(Event("waiting", message, call.agent))
                if error.shared:
                    self._pacer.pause(delay)
                await asyncio.sleep(delay)

    async def _send(self, call: Call, key: str, session: Session) -> Record:
        def show_wait(seconds: float) -> None:
            if seconds >= 2:
                self._progress(Event("waiting", f"Waiting {seconds:.0f} s for the rate limit.", call.agent))

        _require_room(call, self.limits.current(call.model))
        async with self._workers.one(can_wait=call.agent == SYNTHESIS):  # no other step needs its reply
            # Another worker may have been refused while this one waited.
            _require_room(call, self.limits.current(call.model))
            await self._pacer.admit(call.tokens, show_wait)
            started, clock = now(), monotonic()
            try:
                async with asyncio.timeout(self._settings.timeout):
                    reply = printable(await self.engine.answer(call)).strip()
            except TimeoutError:
                message = f"No reply within {self._settings.timeout:g} s."
                raise TransientError(message, "Allow more with --timeout.", retries=2) from None
            except TooLongError as error:
                limit = self.limits.lower(call, error.fitting)
                session.log(f"{call.agent}: about {call.tokens} tokens were refused; the limit is now {limit}")
                self._progress(Event("waiting", f"{call.model} refused a long prompt; splitting it.", call.agent))
                raise
        if not reply:
            raise blank_reply()
        self._successes += 1
        self._pacer.spend(tokens(reply))
        self.limits.confirm(call)
        return Record(
            key=key,
            agent=call.agent,
            engine=self.engine.name,
            model=str(call.model),
            history=[message.to_dict() for message in call.history],
            prompt=call.prompt,
            reply=reply,
            started=started,
            seconds=round(monotonic() - clock, 3),
            prompt_tokens=call.tokens,
            completion_tokens=tokens(reply),
        )


def _require_room(call: Call, limit: int) -> None:
    if call.tokens > limit:
        raise TooLongError(f"A prompt of about {call.tokens:,} tokens is over the limit of {limit:,}.")
