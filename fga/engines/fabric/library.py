"""What is installed beside fabric's patterns: their descriptions and tags, and the user's contexts and strategies."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import orjson

from fga.engines.fabric.home import folder
from fga.errors import InputError, suggestion


def descriptions() -> dict[str, tuple[str, list[str]]]:
    """Each stock pattern's one line and its tags, as far as `fabric --setup` has installed them."""
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for tag, names in re.findall(
        r"(?m)^\*\*([A-Z ]+)\*\*: (.+)", _text(folder() / "patterns/suggest_pattern/system.md")
    ):
        for name in names.split(","):
            tags[name.strip()].append(tag.lower())
    lines = re.findall(r"(?m)^\d+\. \*\*(\S+)\*\*: *(.+)", _text(folder() / "patterns/pattern_explanations.md"))
    return {name: (line.strip(), tags[name]) for name, line in lines}


def preamble(strategy: str | None, context: str | None) -> str:
    """What fabric's --strategy and --context put before a pattern."""
    texts = []
    if strategy:
        path = _named("strategy", folder() / "strategies", strategy.removesuffix(".json"), ".json")
        try:
            texts.append(str(orjson.loads(path.read_bytes())["prompt"]))
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{path} is not a strategy.", 'Write it as {"prompt": "..."}.') from None
    if context:
        texts.append(_text(_named("context", folder() / "contexts", context)))
    return "\n".join(filter(None, map(str.strip, texts)))


def _named(kind: str, parent: Path, name: str, suffix: str = "") -> Path:
    known = {path.name.removesuffix(suffix): path for path in parent.glob(f"*{suffix}") if path.is_file()}
    if name not in known:
        raise InputError(f"fabric has no {kind} named '{name}'.", suggestion(name, known) or f"They are in {parent}.")
    return known[name]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8-sig", errors="replace")
    return ""
