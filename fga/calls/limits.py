"""What a provider allows: a prompt's size, as configured or as refusals teach, and the pace of calls."""

import asyncio
import re
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from threading import Lock
from time import monotonic

import orjson

from fga.engines.base import Call, Model, RefusedError
from fga.errors import FgaError
from fga.folders import state_folder, write_atomically

SMALL = 2000
"""Tokens that fit any model. Size does not explain the refusal of so small a prompt."""
MINUTE = 61.0
"""A little over, because the provider sees each request a moment after it is released here."""


def limits_file() -> Path:
    return state_folder() / "limits.json"


def remembered() -> dict[str, int]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {model: int(limit) for model, limit in orjson.loads(limits_file().read_bytes()).items()}
    return {}


def _with_room_to_reply(context: int) -> int:
    return context - min(context // 4, 4096)


def key_of(model: Model) -> str:
    """A new --context-tokens starts afresh: it is how a user says that the server has grown."""
    return f"{model} at {model.context_tokens}"


class Limits:
    """One model's, as far as one command has seen them."""

    def __init__(self, model: Model, tpm: int | None) -> None:
        self.configured = _with_room_to_reply(min(model.context, tpm or model.context))
        self.current = min(self.configured, remembered().get(key_of(model), self.configured))
        self._too_long: set[str] = set()
        """The agents whose prompts were refused for their size."""
        self._halved: dict[tuple[str, str], int] = {}
        self._refused: defaultdict[str, set[int]] = defaultdict(set)
        self._has_answered = False
        self._under_way = 0
        self._stop: FgaError | None = None
        self._turn = asyncio.Lock()

    def of(self, session: str, call: Call) -> int:
        return min(self.current, self._halved.get((session, call.agent), self.current))

    def lower(self, call: Call, fitting: int | None) -> None:
        """After a refusal. The new limit is always below the size that was refused."""
        limit = _with_room_to_reply(min(fitting, call.tokens)) if fitting else call.tokens // 2
        self.current = min(limit, self.current)
        self._too_long.add(call.agent)

    def note_answer(self, call: Call) -> None:
        """Remember a lowered limit once a smaller call has passed, which shows that size was the trouble."""
        self._has_answered = True
        if call.agent in self._too_long and call.tokens <= self.current:
            self._too_long.remove(call.agent)
            with suppress(OSError):  # forgetting it costs a few refused requests, and nothing else
                write_atomically(limits_file(), orjson.dumps(remembered() | {key_of(call.model): self.current}))

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """While a model has refused and never answered, its calls go one at a time, and each learns from the last."""
        async with AsyncExitStack() as waiting:
            if self._too_long or self._halved or self._refused:
                await waiting.enter_async_context(self._turn)
            if self._has_answered:
                await waiting.aclose()
            if self._stop:
                raise self._stop
            self._under_way += 1
            try:
                yield
            finally:
                self._under_way -= 1

    def try_halves(self, session: str, call: Call) -> bool:
        """Whether to split a call that failed. It is a guess, so it is made once, and binds only this agent's work."""
        if call.tokens <= max(SMALL, self._halved.get((session, call.agent), 0)):
            return False
        self._halved.setdefault((session, call.agent), call.tokens * 3 // 4)  # halves are uneven, and share the pattern
        return True

    def verdict(self, call: Call, error: FgaError) -> FgaError:
        """For a timeout, or a refusal that splitting does not mend: it fails one call, unless every call gets it."""
        prompts = self._refused[re.sub(r"\b(?=\w*\d)\w+", "", error.message)]  # without request ids
        prompts.add(hash(call.prompt))
        if len(prompts) < 2 or self._has_answered or self._under_way:
            return error
        fault = "refuses every request, whatever its size" if isinstance(error, RefusedError) else "answers nothing"
        hint = error.hint or "Check the model's name and fabric's config.yaml."
        self._stop = FgaError(f"{call.model} {fault}: {error.message}", f"{hint} Then `fga run` resumes.")
        return self._stop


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
