"""Keep all workers together under a provider's rate limit."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import monotonic

MINUTE = 61.0
"""A little over, because the provider sees each request a moment after it is released here."""


class Pacer:
    def __init__(self, rpm: float | None, tpm: int | None) -> None:
        self._interval = MINUTE / rpm if rpm else 0.0
        self._tpm = tpm
        self._next = 0.0
        self._spent: deque[tuple[float, int]] = deque()
        self._queue = asyncio.Lock()

    def pause(self, seconds: float) -> None:
        """Hold back every call, not only the one that was refused."""
        self._next = max(self._next, monotonic() + seconds)

    def spend(self, tokens: int) -> None:
        if self._tpm:
            self._spent.append((monotonic(), tokens))

    async def admit(self, tokens: int, on_wait: Callable[[float], object]) -> None:
        """Return when a request of this size may be sent. Requests are spaced evenly, in turn."""
        async with self._queue:
            while (delay := max(self._next, self._room_at(tokens)) - monotonic()) > 0:
                on_wait(delay)
                await asyncio.sleep(delay)
            self._next = monotonic() + self._interval
            self.spend(tokens)

    def _room_at(self, tokens: int) -> float:
        """When enough of the last minute's tokens will have aged out."""
        while self._spent and self._spent[0][0] + MINUTE <= monotonic():
            self._spent.popleft()
        excess = sum(amount for _, amount in self._spent) + tokens - (self._tpm or tokens)
        moment = 0.0
        for time, amount in self._spent:
            if excess <= 0:
                break
            moment, excess = time + MINUTE, excess - amount
        return moment
