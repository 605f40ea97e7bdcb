"""Hold one command to --max-cost and --max-total-tokens."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fga.calls.prices import Prices
from fga.calls.usage import Usage, dollars
from fga.engines.base import Call, Model
from fga.errors import FgaError, InputError
from fga.folders import user_file
from fga.settings import Settings
from fga.text import tokens

TYPICAL_REPLY = "word " * 360
"""What a forecast takes a reply to be: about as many tokens as 300 words of prose."""
_TYPICAL_TOKENS = 450


class BudgetError(FgaError):
    """The next call would pass a limit. That stops the whole command, and is no fault of one document."""


class Budget:
    def __init__(self, settings: Settings) -> None:
        self._max_cost, self._max_tokens = settings.max_cost, settings.max_total_tokens
        self._prices = Prices(settings.prices)
        self._reserved: list[Usage] = []
        self._settled = asyncio.Event()
        self.spent = Usage()
        self.wants_forecast = self._max_cost is not None or self._max_tokens is not None
        """A command is judged once, as a whole."""
        self._promised = Usage()
        """The forecast that was approved, and the optional calls that have been let in beside it."""

    def bill(self, model: Model, prompt_tokens: int, completion_tokens: int) -> Usage:
        cost = self._prices.cost(model, prompt_tokens, completion_tokens)
        return Usage(1, 0, prompt_tokens, completion_tokens, cost=cost)

    def expected(self, call: Call) -> Usage:
        """Its reply is taken to be as long as the text that it rewrites, else typical or as long as those so far."""
        if call.rewrites:
            return self.bill(call.model, call.tokens, tokens(call.input) + call.model.thinking_tokens)
        usual = self.spent.completion_tokens // max(self.spent.calls - self.spent.failed, 1)
        return self.bill(call.model, call.tokens, max(_TYPICAL_TOKENS + call.model.thinking_tokens, usual))

    def approve(self, *forecast: Usage) -> None:
        self.wants_forecast = False
        for part in forecast:
            self._promised.add(part)
        if excess := self._excess(self._promised):
            raise InputError(f"Nothing was sent: the plan {excess[0]}.", f"{excess[1]} --dry-run shows a plan.")

    @asynccontextmanager
    async def reserving(self, call: Call) -> AsyncIterator[None]:
        """Calls under way are paid for, and may cost less than expected, so they finish before the run stops."""
        expected = self.expected(call)
        if call.is_optional:
            if excess := self._excess(self._promised, expected):
                raise self._stop(*excess)
            self._promised.add(expected)
        while excess := self._excess(self.spent, expected, *self._reserved):
            if not self._reserved:
                raise self._stop(*excess)
            self._settled.clear()
            await self._settled.wait()
            expected = self.expected(call)
        self._reserved.append(expected)
        try:
            yield
        finally:
            self._reserved.remove(expected)
            self._settled.set()

    def _stop(self, reason: str, mend: str) -> BudgetError:
        if self.spent.calls:
            return BudgetError(
                f"Stopped: with the next call, the run {reason}.", "Finished calls are kept, and `fga run` carries on."
            )
        error = BudgetError(f"Nothing was sent: the call {reason}.", mend)
        error.exit_code = InputError.exit_code
        return error

    def _excess(self, *parts: Usage) -> tuple[str, str] | None:
        """Which limit these would pass together, and the mend."""
        total = Usage()
        for part in parts:
            total.add(part)
        count = total.prompt_tokens + total.completion_tokens
        if self._max_tokens is not None and count > self._max_tokens:
            reason = f"would take about {count:,} tokens, over --max-total-tokens {self._max_tokens:,}"
            return reason, "Raise the limit."
        if self._max_cost is None:
            return None
        if total.cost is None:
            mend = f"Give the price under [prices] in {user_file()}, or use --max-total-tokens."
            return "uses a model whose price is unknown, so --max-cost cannot hold", mend
        if total.cost > self._max_cost:
            reason = f"would cost about {dollars(total.cost)}, over --max-cost {dollars(self._max_cost)}"
            return reason, "Raise the limit, or choose a cheaper --model."
        return None
