"""What a model's tokens cost: the user's own price, else the list price in the data that genai-prices ships."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec

import orjson

from fga.engines.base import Model
from fga.folders import state_folder, write_atomically
from fga.settings import Price

_FREE = Price(0, 0)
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


class Prices:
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
            return _FREE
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
    from genai_prices import Usage, calc_price

    usage, prices = Usage(input_tokens=size, output_tokens=size), []
    for hour in range(0, 24, 2):  # some vendors are cheaper at night, and the dearest hour is the safe one
        moment = datetime.now(UTC).replace(hour=hour)
        try:
            bill = calc_price(usage, model, provider_id=provider, genai_request_timestamp=moment)
        except LookupError:
            return None
        rates = (float(each * 1_000_000 / size) for each in (bill.input_price, bill.output_price))
        prices.append((*rates, float(bill.total_price - bill.input_price - bill.output_price)))
    # The library also gives nothing for a model that it lists without a price.
    return Price(*max(prices)) if any(max(prices)) or model.endswith(":free") else None
