"""Find fabric, and read its configuration, patterns and contexts as fabric itself would, without running it."""

import os
import re
import shutil
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from fga.errors import FgaError, InputError, suggestion
from fga.text import regex

if TYPE_CHECKING:
    from fga.agents.catalogue import InstalledPattern

INSTALL_HINT = "Install it from github.com/danielmiessler/fabric, or name the program in FGA_FABRIC."
_COLON = regex(r"^([ \t]*(?:export[ \t]+)?[\w.]+[ \t]*):", re.MULTILINE)
_VARIABLE = regex(r"\\\$|\$\{?([A-Z0-9_]+)\}?")


def folder() -> Path:
    # Fabric ignores XDG_CONFIG_HOME.
    return Path.home() / ".config" / "fabric"


def find_binary(named: str | None) -> str | None:
    found = shutil.which(os.path.expanduser(named)) if named else shutil.which("fabric") or shutil.which("fabric-ai")
    if named and not found:
        raise FgaError(f"The fabric program '{named}' cannot be run.", "Correct or unset FGA_FABRIC.")
    return found and os.path.abspath(found)


class FabricHome:
    @cached_property
    def environment(self) -> dict[str, str]:
        """Environment variables beat the .env file."""
        return {name: value for name, value in parse(_text(folder() / ".env")).items() if value} | dict(os.environ)

    @cached_property
    def options(self) -> dict[str, Any]:
        """The user's config.yaml, which fabric applies without a word."""
        path = folder() / "config.yaml"
        if not path.is_file():
            return {}
        import yaml

        try:
            options = dict(yaml.safe_load(path.read_bytes()) or {})
            spelt = dict(yaml.load(path.read_bytes(), yaml.BaseLoader) or {})
        except (yaml.YAMLError, TypeError, ValueError):
            raise FgaError(f"{path} is not a YAML mapping.", "Mend or remove it.") from None
        # Fabric reads these as text, where PyYAML takes `off` for false and `4.10` for a number.
        return options | {
            key: spelt[key] for key in ("thinking", "model", "vendor") if options.get(key) is not None and key in spelt
        }

    def redact(self, text: str) -> str:
        """An error's text without keys, which providers echo, and without this machine's paths."""
        for name, value in self.environment.items():
            if len(value) >= 6 and re.search("KEY|TOKEN|SECRET|PASSWORD", name):
                text = text.replace(value, "[redacted]")
        text = re.sub(
            r"\b(?:sk-|gsk_|xai-|AIza)[\w*-]{8,}|(?<=[?&]key=)[^&\s\"]+|(?<=://)[^/\s]+(?=@)", "[redacted]", text
        )
        return text.replace(str(Path.home()) + os.sep, "~" + os.sep)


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


def patterns() -> dict[str, "InstalledPattern"]:
    """Installed patterns by name. A custom one hides a stock one, and the line and tags that fabric has for that."""
    from fga.agents.catalogue import InstalledPattern

    stock = folder() / "patterns"
    lines = dict(re.findall(r"(?m)^\d+\. \*\*(\S+)\*\*: *(.+)", _text(stock / "pattern_explanations.md")))
    tags: defaultdict[str, list[str]] = defaultdict(list)
    for tag, names in re.findall(r"(?m)^\*\*([A-Z ]+)\*\*: (.+)", _text(stock / "suggest_pattern/system.md")):
        for name in names.split(","):
            tags[name.strip()].append(tag.lower())
    found = {}
    for path in stock.glob("*/system.md"):
        name = path.parent.name
        found[name] = InstalledPattern(path, lines.get(name, "").strip(), tags[name])
    if custom := FabricHome().environment.get("CUSTOM_PATTERNS_DIRECTORY"):
        found |= {path.parent.name: InstalledPattern(path) for path in Path(custom).expanduser().glob("*/system.md")}
    return found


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
