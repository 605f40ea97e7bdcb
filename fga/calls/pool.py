"""What the calls of one command share: the engine, the workers, the budget, the limits and a listener."""

import asyncio
from weakref import WeakValueDictionary

from fga.calls.budget import Budget
from fga.calls.limits import Limits, key_of
from fga.engines.base import Engine, Model
from fga.events import Event, Progress
from fga.settings import Settings
from fga.store.cache import Cache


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
        self.progress(Event("notice", message))
