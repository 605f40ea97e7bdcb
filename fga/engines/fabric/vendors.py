"""Which vendor serves a model, and within what limits. No vendor is guessed: the text could go to the wrong company."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

import orjson

from fga.engines.base import Model
from fga.errors import FgaError, suggestion
from fga.text import printable, shorten

Listing = Sequence[tuple[str, str]]
"""Each model of each vendor that is set up and reachable, as (vendor, model)."""

NOT_OPENAI_STYLE = {"anthropic", "bedrock", "gemini", "lm studio", "ollama", "perplexity", "vertexai"}
COUNTS_IN_A_STREAM = {"anthropic": 2, "gemini": None, "perplexity": None, "vertexai": None}
"""A count of tokens is the only sign that a stream is whole. Most vendors send one, at its end; some, at any time."""

_CAP = 4096
_LOCAL = {"ollama": ("OLLAMA_API_URL", r"(?::\d+)?"), "lm studio": ("LM_STUDIO_API_URL", ":1234")}
OLLAMA_CONTEXT_TOKENS = 8192
"""Ollama sets aside memory for the whole context, so its default is modest."""


def parse_listing(output: str) -> Listing:
    """Older versions of fabric print the vendor as a heading, newer ones on each line."""
    found = []
    heading = ""
    for line in output.splitlines():
        if item := re.search(r"\[\d+\]\s+(?:(.+?)\|)?(\S+)", line):
            found.append((item[1] or heading, item[2]))
        elif line.strip():
            heading = line.strip()
    return found


def locate(model: str, vendor: str | None, listing: Listing) -> tuple[str, str]:
    """The vendor and the model's own name, for `model` or `vendor/model`."""
    offers = _offers(model, listing)
    if vendor:
        own = [offer for offer in offers if offer[0].casefold() == vendor.casefold()]
        if offers and not own:
            raise FgaError(f"'{model}' is a model of {offers[0][0]}, not {vendor}.", f"Give --vendor {offers[0][0]}.")
        return own[0] if own else (vendor, model)  # a vendor that is named may have models that it does not list
    if len(offers) > 1:
        vendors = " and ".join(name for name, _ in offers)
        raise FgaError(f"Both {vendors} have the model '{model}', so nothing was sent.", "Choose with --vendor.")
    if not offers:
        known = [f"{name}/{each}" for name, each in listing]
        close = [each for each in known if model.casefold() in each.casefold()]
        hint = f"Did you mean '{close[0]}'?" if close else suggestion(model, known)
        raise FgaError(
            f"No vendor lists the model '{model}', so nothing was sent.",
            f"{hint} Check that its server is running and `fabric --listmodels` has it, or give --vendor.".strip(),
        )
    return offers[0]


def is_local(vendor: str, model: str, environment: Mapping[str, str]) -> bool:
    """Whether a model is certain to run on this machine.

    The LM Studio vendor serves for any server, a proxy too, so only its own port counts. Ollama relays cloud models.
    """
    variable, port = _LOCAL.get(vendor.casefold(), ("", ""))
    address = rf"(?:https?://)?(?:localhost|127\.0\.0\.1|\[::1\]){port}(?:/.*)?"
    return bool(variable and re.fullmatch(address, environment.get(variable, ""))) and not model.endswith("cloud")


def reply_cap(vendor: str, environment: Mapping[str, str]) -> int:
    """The tokens at which fabric has a vendor's replies cut, or 0. It has no flag for that."""
    if vendor.casefold() == "azureaigateway":
        return _CAP if (environment.get("AZUREAIGATEWAY_BACKEND") or "bedrock").casefold() == "bedrock" else 0
    return _CAP if vendor.casefold() in ("anthropic", "vertexai") else 0


def _offers(model: str, listing: Listing) -> Listing:
    """As in fabric, a listed name with a slash in it comes before the reading `vendor/model`."""
    exact = dict.fromkeys(offer for offer in listing if offer[1].casefold() == model.casefold())
    prefix, _, name = model.partition("/")
    named = [offer for offer in listing if name and offer[0].casefold() == prefix.casefold()]
    listed = [offer for offer in named if offer[1].casefold() == name.casefold()]
    return list(exact) or listed[:1] or [(vendor, name) for vendor, _ in named[:1]]


def with_ollamas_limits(model: Model, environment: Mapping[str, str]) -> Model:
    """Ollama cuts a prompt at the model's maximum without a word, and fabric cannot tell that.

    Only the model's name is sent, and only to fabric's address: `http.client` follows no proxy and no redirect.
    """
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    key, body = environment.get("OLLAMA_API_KEY"), orjson.dumps({"model": model.name})
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    try:
        address = urlsplit(environment["OLLAMA_API_URL"])
        connect = {"http": HTTPConnection, "https": HTTPSConnection}[address.scheme]
        with closing(connect(address.netloc.rpartition("@")[2], timeout=3)) as connection:
            connection.request("POST", f"{address.path.rstrip('/')}/api/show", body, headers)
            response = connection.getresponse()
            shown = orjson.loads(response.read())
        if response.status == 404 and "model" in shown["error"]:
            name = shorten(printable(model.name), 100)
            raise FgaError(f"Ollama has no model '{name}'.", "`ollama list` shows its models; `ollama pull` adds one.")
        info, cap = shown["model_info"], re.search(r"(?m)^num_predict +(\d+)$", shown.get("parameters", ""))
        context = int(info.get(f"{info['general.architecture']}.context_length", 0))
        return replace(model, max_context_tokens=context, reply_tokens=int(cap[1]) if cap else 0)
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
        raise FgaError(
            "Ollama does not answer at fabric's OLLAMA_API_URL.", "Start it, or correct that with `fabric --setup`."
        ) from None
