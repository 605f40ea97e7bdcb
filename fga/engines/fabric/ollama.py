"""Ask Ollama about a model. It cuts a prompt at the model's maximum without a word, and fabric cannot tell that."""

import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlsplit

import orjson

from fga.errors import FgaError
from fga.text import printable, shorten

CONTEXT_TOKENS = 8192
"""Ollama sets aside memory for the whole context, so its default is modest."""
_TIMEOUT = 3


@dataclass(frozen=True)
class ModelCard:
    """Zero is unknown."""

    max_context_tokens: int = 0
    reply_tokens: int = 0


def show(model: str, environment: Mapping[str, str]) -> ModelCard:
    """Only the model's name is sent, and only to fabric's address: `http.client` follows no proxy and no redirect."""
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    key = environment.get("OLLAMA_API_KEY")
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    try:
        address = urlsplit(environment["OLLAMA_API_URL"])
        connect = {"http": HTTPConnection, "https": HTTPSConnection}[address.scheme]
        with closing(connect(address.netloc.rpartition("@")[2], timeout=_TIMEOUT)) as connection:
            connection.request("POST", f"{address.path.rstrip('/')}/api/show", orjson.dumps({"model": model}), headers)
            response = connection.getresponse()
            shown = orjson.loads(response.read())
        if response.status == 404 and "model" in shown["error"]:
            name = shorten(printable(model), 100)
            raise FgaError(f"Ollama has no model '{name}'.", "`ollama list` shows its models; `ollama pull` adds one.")
        info, cap = shown["model_info"], re.search(r"(?m)^num_predict +(\d+)$", shown.get("parameters", ""))
        return ModelCard(int(info.get(f"{info['general.architecture']}.context_length", 0)), int(cap[1]) if cap else 0)
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
        raise FgaError(
            "Ollama does not answer at fabric's OLLAMA_API_URL.", "Start it, or correct that with `fabric --setup`."
        ) from None
