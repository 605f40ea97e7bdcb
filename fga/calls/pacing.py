"""Keep all calls to one provider under its rate limit, whichever thread or event loop they come from."""

from collections import deque
from threading import Lock
from time import monotonic

MINUTE = 61.0
"""A little over, because the provider sees each request a moment after it is released here."""


class Pacer:
    def __init__(self) -> None:
        self._paused_until = self._last = float("-inf")
        self._spent: deque[tuple[float, int]] = deque()
        self._lock = Lock()

    def pause(self, seconds: float) -> None:
        """Hold back every call, not only the one that was refused."""
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def spend(self, tokens: int) -> None:
        with self._lock:
            self._spent.append((monotonic(), tokens))

    def admit(self, tokens: int, rpm: float | None, tpm: int | None) -> float:
        """Take a turn now, or say how long to wait before asking again. Requests are spaced evenly."""
        with self._lock:
            now = monotonic()
            while self._spent and self._spent[0][0] + MINUTE <= now:
                self._spent.popleft()
            ready = max(self._paused_until, self._last + (MINUTE / rpm if rpm else 0))
            if tpm and self._spent and sum(amount for _, amount in self._spent) + tokens > tpm:
                ready = max(ready, self._spent[0][0] + MINUTE)
            if ready <= now:
                self._last = now
                self._spent.append((now, tokens))
            return ready - now
