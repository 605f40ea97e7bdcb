"""One command's standing with the gateway: what answers its calls, on which terms, and what it has learnt."""

import asyncio

from fga.calls.limits import Limits
from fga.calls.workers import Workers
from fga.engines.base import Engine
from fga.events import Event, Progress
from fga.settings import Settings
from fga.store.cache import Cache


class Account:
    """Shared by every agent and every document of a command."""

    def __init__(self, engine: Engine, settings: Settings, cache: Cache, listener: Progress | None = None) -> None:
        self.engine = engine
        self.settings = settings
        self.cache = cache
        self.limits = Limits(settings.tpm)
        self.workers = Workers(settings.jobs)
        self.pacing_queue = asyncio.Lock()
        """Its calls wait for the rate limit in turn, so that a large one is not passed for ever."""
        self.successes = 0
        self._listener = listener

    def progress(self, event: Event) -> None:
        is_real = event.kind in ("notice", "document") or not self.settings.dry_run  # a dry run gets nothing "done"
        if self._listener and is_real:
            self._listener(event)

    def notice(self, message: str) -> None:
        self.progress(Event("notice", message))
