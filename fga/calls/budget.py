"""What a model's tokens cost, and holding one command to --max-cost and --max-total-tokens."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import astuple
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec

import orjson

from fga.calls.usage import Usage, dollars
from fga.engines.base import Call, Model
from fga.errors import FgaError, InputError
from fga.folders import state_folder, user_file, write_atomically
from fga.settings import Price, Settings
from fga.text import tokens

_PROVIDERS = {
    **{name: name for name in "anthropic azure cerebras deepseek groq minimax mistral".split()},  # noqa: SIM905
    **{name: name for name in ("openai", "openrouter", "perplexity", "together")},
    "azureentra": "azure",
    "bedrock": "aws",
    "gemini": "google",
    "grokai": "x-ai",
    "novita ai": "novita",
    "vertexai": "google",
    "z ai": "zai",
}
"""The library's name for each vendor. Another vendor that serves the same model has a price of its own."""
_STEP = 32_000
"""Some models charge more for a long prompt, so a price is looked up for each multiple of this."""
TYPICAL_REPLY = "word " * 360
"""What a forecast takes a reply to be: about as many tokens as 300 words of prose."""
_TYPICAL_TOKENS = 450


class Prices:
    """The user's own, else the list prices in the data that genai-prices ships."""

    def __init__(self, own: Mapping[str, Price]) -> None:
        self._own = {name.casefold(): price for name, price in own.items()}
        self._listed = cache(_remembered)

    def cost(self, model: Model, prompt_tokens: int, completion_tokens: int) -> float | None:
        """Of one request, in US dollars. None if the price is unknown."""
        if not (price := self.of(model, prompt_tokens)):
            return None
        return round((price.input * prompt_tokens + price.output * completion_tokens) / 1e6 + price.request, 9)

    def of(self, model: Model, prompt_tokens: int = 0) -> Price | None:
        for name in filter(None, (str(model), model.name, model.vendor)):
            if price := self._own.get(name.casefold()):
                return price
        if model.is_free:
            return Price(0, 0)
        if not (provider := _PROVIDERS.get(model.vendor.casefold())):
            return None
        if model.vendor.casefold() == "vertexai" and model.name.casefold().startswith("gemini"):
            return None  # the library has Vertex's prices for other makers' models, but the Gemini API's for these
        return self._listed(provider, model.name, (prompt_tokens // _STEP + 1) * _STEP)


def _remembered(provider: str, model: str, size: int) -> Price | None:
    """Importing the library takes as long as the rest of a run, so its answers are kept for the day."""
    if not (library := find_spec("genai_prices")) or not library.origin:
        return None
    path, key = state_folder() / "prices.json", f"{provider} {model} {size}"
    edition = f"{datetime.now(UTC).date()} {os.stat(library.origin).st_mtime}"
    known = {}
    with suppress(OSError, ValueError, TypeError, KeyError):
        known = dict(orjson.loads(path.read_bytes())[edition])
        return known[key] and Price(*map(float, known[key]))
    price = _look_up(provider, model, size)
    with suppress(OSError):
        write_atomically(path, orjson.dumps({edition: known | {key: price and astuple(price)}}))
    return price


def _look_up(provider: str, model: str, size: int) -> Price | None:
    import genai_prices

    usage, prices = genai_prices.Usage(input_tokens=size, output_tokens=size), []
    for hour in range(0, 24, 2):  # some vendors are cheaper at night, and the dearest hour is the safe one
        moment = datetime.now(UTC).replace(hour=hour)
        try:
            bill = genai_prices.calc_price(usage, model, provider_id=provider, genai_request_timestamp=moment)
        except LookupError:
            return None
        rates = (float(each * 1_000_000 / size) for each in (bill.input_price, bill.output_price))
        prices.append((*rates, float(bill.total_price - bill.input_price - bill.output_price)))
    # The library also gives nothing for a model that it lists without a price.
    return Price(*max(prices)) if any(max(prices)) or model.endswith(":free") else None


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
