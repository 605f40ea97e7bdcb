"""Read `.env` as fabric's godotenv does. python-dotenv alone differs from it, and so would find another model."""

import re
from io import StringIO

from fga.text import regex

_COLON = regex(r"^([ \t]*(?:export[ \t]+)?[\w.]+[ \t]*):", re.MULTILINE)
_VARIABLE = regex(r"\\\$|\$\{?([A-Z0-9_]+)\}?")


def parse(text: str) -> dict[str, str]:
    """`KEY: value` works too. A variable needs no braces, and comes from the same file, never from the environment."""
    from dotenv.parser import parse_stream

    values: dict[str, str] = {}
    for line in parse_stream(StringIO(_COLON.sub(r"\1=", text))):
        if line.key and line.value is not None:
            is_literal = line.original.string.partition("=")[2].lstrip().startswith("'")
            expanded = _VARIABLE.sub(lambda use: values.get(use[1], "") if use[1] else "$", line.value)
            values[line.key] = line.value if is_literal else expanded
    return values
