"""What the calls of one command share: the engine, the workers, the budget, the limits and a listener."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field

from fga.calls.budget import Budget
from fga.calls.limits import Limits, Refusals
from fga.calls.usage import Usage
from fga.engines.base import Engine
from fga.events import Event, Progress
from fga.masking import Masker
from fga.settings import Settings
from fga.store.cache import Cache
from fga.store.session import Session

_TURNS_TO_START_A_CALL = 12
"""Of the event loop, with some to spare."""


class Workers:
    def __init__(self, count: int) -> None:
        self._free = asyncio.Semaphore(count)
        self._back_of_queue = asyncio.Lock()

    @asynccontextmanager
    async def one(self, *, can_wait: bool) -> AsyncIterator[None]:
        """Calls that can wait join the queue one at a time, so the others pass them.

        That keeps them in reserve for the end of a batch, when the last documents cannot fill the pool alone.
        """
        async with self._back_of_queue if can_wait else nullcontext():
            await self._free.acquire()
        try:
            yield
        finally:
            self._free.release()


class CallPool:
    """Shared by every agent and every document of a command."""

    def __init__(self, engine: Engine, settings: Settings, cache: Cache) -> None:
        self.engine = engine
        self.settings = settings
        self.cache = cache
        self.limits = Limits(settings.tpm)
        self.budget = Budget(settings)
        self.refusals: defaultdict[str, Refusals] = defaultdict(Refusals)
        """By model."""
        self.workers = Workers(settings.jobs)
        self.pacing_queue = asyncio.Lock()
        """Its calls wait for the rate limit in turn, so that a large one is not passed for ever."""
        self.successes = 0
        self.destinations: set[str] = set()
        """The models that the user has been told of."""
        self.is_batch = False
        self.foreseen: set[str] = set()
        """In a dry run, the keys of the calls that would be sent."""
        self.unconfirmed: set[str] = set()
        """The keys of the replies that were streamed with no sign of their end."""
        self.listener: Progress | None = None
        self._giving_way = asyncio.Lock()

    async def give_way(self) -> None:
        """Before work that holds up the loop. When many replies come at once, the next calls must not wait for it."""
        async with self._giving_way:
            for _ in range(_TURNS_TO_START_A_CALL):
                await asyncio.sleep(0)

    def progress(self, event: Event) -> None:
        is_real = event.kind == "notice" or not self.settings.dry_run  # a dry run gets nothing "done"
        if self.listener and is_real:
            self.listener(event)

    def notice(self, message: str) -> None:
        self.progress(Event("notice", message))


@dataclass(frozen=True)
class Caller:
    """One session's share of a command: where its calls are recorded, what masks them, and what they have cost."""

    pool: CallPool
    session: Session
    masker: Masker
    usage: Usage = field(default_factory=Usage)
