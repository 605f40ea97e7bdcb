"""How large a prompt may be: what was configured, and what providers' refusals have taught fga since."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import orjson

from fga.engines.base import Call, Model, RefusedError
from fga.errors import FgaError
from fga.folders import state_folder, write_atomically

SMALL = 2000
"""Tokens that fit any model. Size does not explain the refusal of so small a prompt."""


def limits_file() -> Path:
    return state_folder() / "limits.json"


def remembered() -> dict[str, int]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {model: int(limit) for model, limit in orjson.loads(limits_file().read_bytes()).items()}
    return {}


def _with_room_to_reply(context: int) -> int:
    return context - min(context // 4, 4096)


class Limits:
    def __init__(self, tpm: int | None) -> None:
        self._tpm = tpm
        self._learned = remembered()
        self._refused: set[tuple[str, str]] = set()

    def configured(self, model: Model) -> int:
        return _with_room_to_reply(min(model.context, self._tpm or model.context))

    def current(self, model: Model) -> int:
        return min(self.configured(model), self._learned.get(_key(model), model.context_tokens))

    def lower(self, call: Call, fitting: int | None) -> int:
        """After a refusal. The new limit is always below the size that was refused."""
        limit = _with_room_to_reply(min(fitting, call.tokens)) if fitting else call.tokens // 2
        self._learned[_key(call.model)] = min(limit, self.current(call.model))
        self._refused.add((_key(call.model), call.agent))
        return self.current(call.model)

    def confirm(self, call: Call) -> None:
        """Remember a lowered limit once a smaller call has passed, which shows that size was the trouble."""
        key = _key(call.model)
        if (key, call.agent) in self._refused and call.tokens <= self._learned[key]:
            self._refused.remove((key, call.agent))
            with suppress(OSError):  # forgetting it costs a few refused requests, and nothing else
                write_atomically(limits_file(), orjson.dumps(remembered() | {key: self._learned[key]}))


def _key(model: Model) -> str:
    """A new --context-tokens starts afresh: it is how a user says that the server has grown."""
    return f"{model} at {model.context_tokens}"


class Refusals:
    """What one command has seen of one model."""

    def __init__(self) -> None:
        self.has_answered = False
        self._in_doubt = False
        self._under_way = 0
        self._stop: FgaError | None = None
        self._turn = asyncio.Lock()
        self._halved: dict[tuple[str, str], int] = {}
        self._refused: defaultdict[str, set[int]] = defaultdict(set)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """While a model has refused and never answered, its calls go one at a time, and each learns from the last."""
        async with AsyncExitStack() as waiting:
            if self._in_doubt:
                await waiting.enter_async_context(self._turn)
            if self.has_answered:
                await waiting.aclose()
            if self._stop:
                raise self._stop
            self._under_way += 1
            try:
                yield
            except RefusedError:
                self._in_doubt = True
                raise
            finally:
                self._under_way -= 1

    def limit(self, session: str, call: Call) -> int:
        return self._halved.get((session, call.agent), call.model.context_tokens)

    def try_halves(self, session: str, call: Call) -> bool:
        """Whether to split a call that failed. It is a guess, so it is made once, and binds only this agent's work."""
        if call.tokens <= max(SMALL, self._halved.get((session, call.agent), 0)):
            return False
        self._halved.setdefault((session, call.agent), call.tokens * 3 // 4)  # halves are uneven, and share the pattern
        return True

    def verdict(self, call: Call, error: RefusedError) -> FgaError:
        """For a refusal that splitting does not mend: it fails one call, unless every call gets it."""
        prompts = self._refused[re.sub(r"\b(?=\w*\d)\w+", "", error.message)]  # without request ids
        prompts.add(hash(call.prompt))
        if len(prompts) < 2 or self.has_answered or self._under_way:
            return error
        self._stop = FgaError(
            f"{call.model} refuses every request, whatever its size: {error.message}",
            "Check the model's name and fabric's config.yaml. Then `fga run` resumes.",
        )
        return self._stop
