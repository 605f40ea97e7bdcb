"""Failures that give no reason. The cause is the prompt's size, its content or the set-up, and trying tells which."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from fga.engines.base import Call, RefusedError
from fga.errors import FgaError

SMALL = 2000
"""Tokens that fit any model. Size does not explain the refusal of so small a prompt."""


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
