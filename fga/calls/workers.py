"""The pool that holds a run to --jobs calls at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext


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
