"""Read `.env` as fabric's godotenv does. Python's readers differ from it, and so would find another model."""

import re

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(?P<name>[\w.]+)[ \t]*[=:][ \t]*
        (?:'(?P<literal>(?:\\'|[^'])*+)'|"(?P<quoted>(?:\\"|[^"])*+)"|(?P<bare>.*))""",
    re.MULTILINE | re.VERBOSE,
)
_VARIABLE = re.compile(r"\\\$|\$\{?([A-Z0-9_]+)\}?")
_ESCAPES = {"n": "\n", "r": "\r"}


def parse(text: str) -> dict[str, str]:
    """A variable is one from higher up in the same file, never from the environment."""
    values: dict[str, str] = {}
    for line in _ASSIGNMENT.finditer(text):
        if line["literal"] is not None:
            values[line["name"]] = line["literal"]
            continue
        if line["quoted"] is not None:
            value = re.sub(r"\\([^$])", lambda escape: _ESCAPES.get(escape[1], escape[1]), line["quoted"])
        else:
            value = re.sub(r"^(.*)\s#.*", r"\1", line["bare"]).strip()
        values[line["name"]] = _VARIABLE.sub(lambda use: values.get(use[1], "") if use[1] else "$", value)
    return values
