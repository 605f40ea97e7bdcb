"""Every agent that a run could use: built in, defined by the user, or installed with fabric."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from fga.agents.agent import Agent, has_plugins
from fga.errors import InputError, suggestion
from fga.readers.decoding import as_written, decode
from fga.settings import Settings
from fga.settings.loading import NAME, Definition, plain_name, validated
from fga.text import shorten

EXTRACTOR = "dimension_extractor_ultra"
FALLBACK = "key_points"

_HERE = Path(__file__).parent


@cache
def pattern_text(name: str) -> str:
    """One of the patterns that ship with fga."""
    return (_HERE / "patterns" / f"{name}.md").read_text("utf-8").strip()


@cache
def _built_in() -> dict[str, Agent]:
    tables = tomllib.loads((_HERE / "builtin.toml").read_text("utf-8"))
    return {
        name: Agent(name=name, pattern=pattern_text(name), origin="built-in", **table) for name, table in tables.items()
    }


@dataclass(frozen=True)
class InstalledPattern:
    path: Path
    description: str = ""
    tags: Sequence[str] = ()


class Catalogue:
    def __init__(
        self,
        definitions: Iterable[Definition] = (),
        installed: Mapping[str, InstalledPattern] | None = None,
        settings: Settings | None = None,
        stored: Sequence[Agent] = (),
    ) -> None:
        """A later definition replaces an earlier one. The settings' variables and `parts` beat an agent's own.

        `stored` are a session's own copies. They serve where this machine has nothing newer.
        """
        self._installed = {plain_name(name): each for name, each in (installed or {}).items()}
        self._settings = settings or Settings()
        self.defined = dict(_built_in())
        self.pattern_files: dict[str, Path] = {}
        """The files of the patterns that a workflow or a flag brought."""
        for definition in definitions:
            self.defined[definition.name] = self._define(definition)
        for agent in stored:
            local = self.defined.get(agent.name)
            if local.origin == "built-in" if local else agent.origin != "fabric" or agent.name not in self:
                self.defined[agent.name] = agent
        for agent in self.defined.values():
            for name in {*agent.depends_on, *(agent.uses if agent not in stored else ())} - {"*"}:
                if name not in self:
                    raise self._unknown(name, f"{agent.name} depends on '{name}', but there is no such agent.")

    def __contains__(self, name: str) -> bool:
        return name in self.defined or name in self._installed

    def __getitem__(self, name: str) -> Agent:
        if (name := plain_name(name)) not in self:
            raise self._unknown(name, f"There is no agent named '{name}'.")
        agent = self.defined.get(name) or validated(Agent, {"name": name, **self._from_fabric(name)}, name)
        parts = (self._settings.parts if name in self._settings.agents else None) or agent.parts
        return agent.model_copy(update={"variables": {**agent.variables, **self._settings.variables}, "parts": parts})

    def names(self) -> list[str]:
        return [*self.defined, *sorted(self._installed.keys() - self.defined.keys())]

    def tags(self, name: str) -> Sequence[str]:
        return self._installed[name].tags if name in self._installed else ()

    def _unknown(self, name: str, message: str) -> InputError:
        return InputError(message, suggestion(name, self.names()) or "`fga agents` lists them.")

    def _define(self, definition: Definition) -> Agent:
        name, table, where = (definition.name, dict(definition.table), f"{definition.file}, agent {definition.name}")
        if reserved := table.keys() & {"name", "origin", "installed_as"}:
            raise InputError(f"{where}: '{min(reserved)}' cannot be set.", "Remove that key.")
        if not re.fullmatch(NAME, name):
            raise InputError(f"{where}: an agent's name cannot be '{name}'.", "Use letters, digits, _ and -.")
        if name == EXTRACTOR:
            raise InputError(f"{where}: that is the extractor's name.", "Choose another.")
        replaced = self.defined.get(name)
        fields = dict(replaced) if replaced else {}
        if "pattern" in table or not replaced:
            fields |= self._pattern(str(table.pop("pattern", name)), definition, where)
        return validated(Agent, {**fields, **table, "name": name, "origin": definition.origin}, where)

    def _pattern(self, reference: str, definition: Definition, where: str) -> dict[str, Any]:
        if (name := plain_name(reference)) in self._installed:
            return self._from_fabric(name) | {"routed": bool(definition.table.keys() & {"domain", "keywords"})}
        if reference in _built_in():
            return {"pattern": pattern_text(reference), "installed_as": None}
        path = (definition.file.parent / Path(reference).expanduser()).resolve()
        if definition.root and not path.is_relative_to(definition.root.resolve()):
            raise InputError(f"{where}: the pattern {reference} is outside the project.", "Copy it inside.")
        if not path.is_file():
            raise InputError(
                f"{where}: '{reference}' is neither a file nor an installed fabric pattern.",
                suggestion(reference, self.names()) or f"Paths are relative to {definition.file.parent}.",
            )
        if definition.origin == "workflow":
            self.pattern_files[definition.name] = path
        fields: dict[str, Any] = _from_file(path) | {"installed_as": str(path) if definition.is_named else None}
        # Fabric reads such a file itself, so fga cannot add its rules for citing.
        return fields | {"cites": False} if definition.is_named and has_plugins(fields["pattern"]) else fields

    def _from_fabric(self, name: str) -> dict[str, Any]:
        installed = self._installed[name]
        fields = _from_file(installed.path) | {"origin": "fabric", "cites": False, "routed": False}
        fields["installed_as"] = installed.path.parent.name
        fields["description"] = installed.description or fields["description"]
        rewrites = name in (_HERE / "rewriting.txt").read_text("utf-8").splitlines()
        return fields | {"parts": "join" if rewrites else "merge"}


def is_built_in(pattern: str) -> bool:
    return any(pattern == agent.pattern for agent in _built_in().values())


def refreshed(agent: Agent, file: Path) -> Agent:
    """A stored agent with its pattern as the file now has it, if the file is still there."""
    if not file.is_file():
        return agent.model_copy(update={"installed_as": None})
    return agent.model_copy(
        update={"pattern": _from_file(file)["pattern"], "installed_as": agent.installed_as and str(file)}
    )


def _from_file(path: Path) -> dict[str, Any]:
    text = as_written(decode(path.read_bytes(), str(path))[0])
    if not text.strip():
        raise InputError(f"The pattern {path} is empty.", "Write the agent's instructions in it.")
    prose = (line for line in text.split("\n") if line.strip() and not line.startswith("#"))
    return {"pattern": text, "description": shorten(next(prose, ""), 120)}
