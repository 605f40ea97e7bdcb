"""The one way from a call to its reply, with the cache, the limits, the pacing and the retries around it."""

import asyncio
import random
from collections import defaultdict
from time import monotonic
from weakref import WeakValueDictionary

from fga.calls.account import Account
from fga.calls.pacing import Pacer
from fga.engines.base import Call, CallError, TooLongError, TransientError, UnreachableError, blank_reply
from fga.errors import FgaError
from fga.events import Event
from fga.store import names
from fga.store.schema import Record, now
from fga.store.session import Session
from fga.text import printable, shorten, tokens

_LONGEST_BACKOFF = 30
_PATIENCE = 30
"""Other calls' successes excuse this many refusals of one call under a rate limit, and no more."""


class Gateway:
    """It lives as long as the process, so a rate limit holds across API and MCP calls."""

    def __init__(self) -> None:
        self._pacers: defaultdict[tuple[str, str], Pacer] = defaultdict(Pacer)
        self._in_flight: WeakValueDictionary[tuple[Account, str], asyncio.Lock] = WeakValueDictionary()

    async def reply(self, call: Call, session: Session, account: Account) -> Record:
        """The call's record, `reused` unless it was sent just now. It is in the session when this returns."""
        _require_room(call, account.limits.configured(call.model))
        key = call.key(account.engine.name)
        async with self._in_flight.setdefault((account, key), asyncio.Lock()):  # twins wait, then reuse
            # What a plugin gives, such as the date or a file, is not in the key.
            reusable = not (account.settings.no_cache or session.info.workflow.fresh or call.template)
            own = session.unseal(names.call_path(key), Record)
            if own and own.key == key:
                return own.model_copy(update={"reused": True})
            if reusable and (found := account.cache.record(key)):
                record = found.model_copy(update={"reused": True})
            else:
                record = await self._persist(call, key, session, account)
            account.cache.announce(session, [key])
            session.seal(names.call_path(key), record)
        how = "reused" if record.reused else f"{record.seconds:.1f} s, about {record.prompt_tokens} tokens in"
        session.log(f"{call.agent}: call {key[:12]}, {how}")
        return record

    async def _persist(self, call: Call, key: str, session: Session, account: Account) -> Record:
        failures = excused = 0
        while True:
            successes = account.successes
            try:
                return await self._send(call, key, session, account)
            except TransientError as error:
                never_reached = isinstance(error, UnreachableError) and not account.successes
                allowed = min(
                    account.settings.retries, 2 if never_reached else error.retries or account.settings.retries
                )
                if failures >= allowed:
                    raise (FgaError if never_reached else CallError)(error.message, error.hint) from None
                backoff = min(2**failures, _LONGEST_BACKOFF)
                delay = max(error.wait, backoff) + random.uniform(0, backoff / 2)
                if error.shared and account.successes > successes and excused < _PATIENCE:
                    excused += 1
                else:
                    failures += 1
                message = f"{call.agent}: retrying in {delay:.0f} s. {shorten(error.message, 160)}"
                session.log(message)
                account.progress(Event("waiting", message, call.agent))
                if error.shared:
                    self._pacer(call, account).pause(delay)
                await asyncio.sleep(delay)

    async def _send(self, call: Call, key: str, session: Session, account: Account) -> Record:
        def show_wait(seconds: float) -> None:
            if seconds >= 2:
                account.progress(Event("waiting", f"Waiting {seconds:.0f} s for the rate limit.", call.agent))

        _require_room(call, account.limits.current(call.model))
        async with account.workers.one(can_wait=call.can_wait):
            # Another worker may have been refused while this one waited.
            _require_room(call, account.limits.current(call.model))
            async with account.pacing_queue:
                await self._pacer(call, account).admit(
                    call.tokens, account.settings.rpm, account.settings.tpm, show_wait
                )
            started, clock = now(), monotonic()
            try:
                async with asyncio.timeout(account.settings.timeout):
                    reply = printable(await account.engine.answer(call)).strip()
            except TimeoutError:
                message = f"No reply within {account.settings.timeout:g} s."
                raise TransientError(message, "Allow more with --timeout.", retries=2) from None
            except TooLongError as error:
                limit = account.limits.lower(call, error.fitting)
                session.log(f"{call.agent}: about {call.tokens} tokens were refused; the limit is now {limit}")
                account.progress(Event("waiting", f"{call.model} refused a long prompt; splitting it.", call.agent))
                raise
        if not reply:
            raise blank_reply()
        account.successes += 1
        self._pacer(call, account).spend(tokens(reply))
        account.limits.confirm(call)
        return Record(
            key=key,
            agent=call.agent,
            engine=account.engine.name,
            model=str(call.model),
            history=[message.to_dict() for message in call.history],
            prompt=call.prompt,
            reply=reply,
            started=started,
            seconds=round(monotonic() - clock, 3),
            prompt_tokens=call.tokens,
            completion_tokens=tokens(reply),
        )

    def _pacer(self, call: Call, account: Account) -> Pacer:
        return self._pacers[account.engine.name, call.model.vendor.casefold()]


GATEWAY = Gateway()


def _require_room(call: Call, limit: int) -> None:
    if call.tokens > limit:
        raise TooLongError(f"A prompt of about {call.tokens:,} tokens is over the limit of {limit:,}.")
