"""Where settings come from: flag, workflow, `FGA_*` variable, project, then user."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_origin
from unicodedata import normalize

from pydantic import TypeAdapter, ValidationError

from fga.errors import InputError, suggestion
from fga.folders import read_table, user_file
from fga.settings import REMEMBERED, SETTINGS, Masking, Price, Settings
from fga.text import digest, printable, slug

_T = TypeVar("_T")

NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,79}"
"""That of an agent."""
_TABLES = {name for name, each in SETTINGS.items() if get_origin(each.type) is dict}
"""A layer adds to these, where it replaces the others."""
_FORBIDDEN = {
    "user": (),
    "project": ("fabric", "cache_dir", "output", "report", "since", "date", "prices"),
    "workflow": ("fabric", "prices"),
}
"""A project's file applies unasked, and may be a stranger's. A workflow is named, as a flag is."""
_STRICTER: dict[str, Callable[[Any, Any], Any]] = {
    "mask": lambda old, new: max(old or Settings.mask, new, key=get_args(Masking).index),
    "max_cost": lambda *limits: min((each for each in limits if each is not None), default=None),
    "max_total_tokens": lambda *limits: min((each for each in limits if each is not None), default=None),
}
"""Safeguards. What may come from somebody else can tighten them: a project, a workflow or a session."""
_PRIVATE = {"engine": "offline", "no_save": True, "one_vendor": True}


@dataclass(frozen=True)
class Definition:
    """An agent's table in a settings file."""

    name: str
    table: Mapping[str, Any]
    origin: str
    file: Path
    root: Path | None
    """The folder that its pattern file must be in, if it is confined to one."""
    is_named: bool = False
    """Whether the user has named its file in so many words, and so trusts it as fabric would."""


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    definitions: tuple[Definition, ...]
    input_file: Path | None = None


def load(
    flags: Mapping[str, Any], remembered: Mapping[str, Any] | None = None, named: Sequence[str] = ()
) -> Configuration:
    """Merge every source of settings. A flag that is None was not given. `named` are agents named beside the flags."""
    flags = {key: value for key, value in flags.items() if value is not None}
    values: dict[str, Any] = {}
    definitions: list[Definition] = []

    def add(layer: Mapping[str, Any], where: str, *, trusted: bool = True) -> None:
        settings = validated(Settings, _as_values(layer, where), where)
        checked = {key: getattr(settings, key) for key in layer}
        for key in () if trusted else checked.keys() & _STRICTER.keys():
            checked[key] = _STRICTER[key](values.get(key), checked[key])
        if "mask_terms" in checked:
            checked["mask_terms"] = tuple(dict.fromkeys((*values.get("mask_terms", ()), *checked["mask_terms"])))
        if "model" in checked and "model" in values:  # a vendor goes with the model that it was named with
            values.pop("vendor", None)
        if checked.get("one_vendor"):  # or the model that a file has named could take the text elsewhere
            values.pop("check_model", None)
        values.update({key: values.get(key, {}) | each if key in _TABLES else each for key, each in checked.items()})

    def add_file(table: dict[str, Any], path: Path, origin: str, root: Path | None) -> None:
        if forbidden := table.keys() & set(_FORBIDDEN[origin]):
            hint = f"Use a flag, an FGA_ variable or {user_file()}."
            raise InputError(f"{path}: a {origin} may not set '{min(forbidden)}'.", hint)
        if origin != "user" and table.get("mask") == "off":
            raise InputError(f"{path}: a {origin} may not turn masking off.", "Remove that, and give --mask off.")
        if origin == "project":  # it cannot undo the user's own choice to send or to keep nothing
            table = {key: each for key, each in table.items() if values.get(key) != _PRIVATE.get(key, ...)}
        if isinstance(name := table.get("ledger"), str):
            table["ledger"] = ledger = path.parent / Path(name).expanduser()
            if origin == "project" and not ledger.resolve().is_relative_to(path.parent.resolve()):
                raise InputError(f"{path}: a project's ledger must be inside the project.", "Name it with --ledger.")
        tables = _take_agent_tables(table, path, select=origin == "workflow")
        definitions.extend(Definition(name, each, origin, path, root) for name, each in tables.items())
        add(table, str(path), trusted=origin == "user")

    users, here = user_file(), Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / "fga.toml").is_file()), here)
    if users.is_file():
        add_file(read_table(users), users, "user", None)
    if (project_file := project / "fga.toml").is_file() and project_file != users:
        add_file(read_table(project_file), project_file, "project", project)
    add({key: value for key, value in (remembered or {}).items() if key in REMEMBERED}, "The session", trusted=False)
    for key in SETTINGS.keys() - _TABLES:
        if value := os.environ.get(variable := f"FGA_{key.upper()}"):
            add({key: value}, variable)
    input_file = None
    if workflow := flags.pop("workflow", None):
        path = Path(workflow).absolute()
        table, input_file = _read_workflow(path)
        add_file(table, path, "workflow", project if path.is_relative_to(project) else path.parent)
    add(({"one_vendor": True} if "vendor" in flags else {}) | flags, "Options")
    references = (*(values["agents"] if "agents" in flags else ()), *named)
    definitions += map(_from_pattern_file, filter(_is_file, references))
    if "agents" in values:
        values["agents"] = tuple(map(agent_name if "agents" in flags else plain_name, values["agents"]))
    return Configuration(Settings(**values), tuple(definitions), input_file)


def agent_name(reference: str) -> str:
    """The agent that a name or a pattern file's path stands for. Fabric keeps each pattern as NAME/system.md."""
    if not _is_file(reference):
        return plain_name(reference)
    path = Path(reference).absolute()
    return slug(path.parent.name if path.stem == "system" else path.stem, 60) or "pattern"


def plain_name(name: str) -> str:
    """A pattern's folder may be `résumé` or `my pat`, but an agent's name goes into paths and fabric's sessions."""
    if re.fullmatch(NAME, name):
        return name
    return f"{slug(name) or 'pattern'}-{digest(normalize('NFC', printable(name)))[:4]}"


def _is_file(reference: str) -> bool:
    return reference.endswith(".md") or Path(reference).name != reference


def _from_pattern_file(reference: str) -> Definition:
    path = Path(reference).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"There is no pattern file {reference}.", "Check the path, or see `fga agents` for names.")
    return Definition(agent_name(reference), {"pattern": str(path)}, "workflow", path, None, is_named=True)


def validated(kind: type[_T], values: Mapping[str, Any], where: str) -> _T:
    """Build a value from what a user wrote, or say which part is wrong."""
    try:
        return cast(_T, _adapter(kind).validate_python(values))  # type: ignore[arg-type]
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = ".".join(map(str, error["loc"]))
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = signature(Price if key.startswith("prices.") else kind).parameters
        raise InputError(
            f"{where}: unknown key '{key}'.", suggestion(key, known) or f"The keys are: {', '.join(known)}."
        )
    if error["type"] == "missing":
        raise InputError(f"{where}: {key} is missing.", "Add it.")
    hint = error["msg"].replace("Input", "It").replace("valid tuple", "list")
    raise InputError(f"{where}: {key} cannot be {error['input']!r}.", f"{hint}.")


_adapter = cache(TypeAdapter[Any])


def _as_values(layer: Mapping[str, Any], where: str) -> dict[str, Any]:
    """Lists and tables, from the strings that stand for them in a flag or a variable."""
    values = dict(layer)
    if isinstance(agents := values.get("agents"), str):
        values["agents"] = agents.replace(",", " ").split()
    if isinstance(terms := values.get("mask_terms"), str):
        values["mask_terms"] = [term.strip() for term in terms.split(",")]
    if day := values.get("date"):
        try:
            values["date"] = date.fromisoformat(str(day)).isoformat()
        except ValueError:
            raise InputError(f"{where}: date cannot be {day!r}.", "Write it as YYYY-MM-DD.") from None
    if isinstance(variables := values.get("variables"), list):
        if not all("=" in str(each) for each in variables):
            raise InputError(f"{where}: variables cannot be {variables!r}.", "Write each as NAME=VALUE.")
        values["variables"] = dict(str(each).split("=", 1) for each in variables)
    return values


def _take_agent_tables(table: dict[str, Any], path: Path, *, select: bool) -> dict[str, Mapping[str, Any]]:
    """Take the definitions out of `agents`, and leave there the names of the agents to run."""
    agents = table.get("agents")
    if isinstance(agents, list):
        if any(isinstance(each, dict) and not each.get("name") for each in agents):
            raise InputError(f"{path}: one of the agents has no name.", 'Give it a "name".')
        table["agents"] = [each.get("name") if isinstance(each, dict) else each for each in agents]
        return {str(each.pop("name", "")): each for each in agents if isinstance(each, dict)}
    if not isinstance(agents, dict):
        return {}
    if not all(isinstance(each, dict) for each in agents.values()):
        raise InputError(f"{path}: each agent needs a table of its own.", "Write [agents.NAME] above its keys.")
    del table["agents"]
    if select:
        table["agents"] = list(agents)
    return agents


def _read_workflow(path: Path) -> tuple[dict[str, Any], Path | None]:
    """A workflow's settings, and its input, which is looked for next to it and then in the working directory."""
    table = read_table(path)
    known = [*SETTINGS, "workflow_id", "input_file", "description"]
    if unknown := min(table.keys() - set(known), default=None):
        hint = suggestion(unknown, known) or "The keys are agents, workflow_id, input_file and the settings."
        raise InputError(f"{path}: unknown key '{unknown}'.", hint)
    if not table.get("agents"):
        raise InputError(f"{path} names no agents.", 'Add agents = ["key_points"], for example.')
    table.pop("description", None)
    if "workflow_id" in table:
        table["name"] = table.pop("workflow_id")
    if (name := table.pop("input_file", None)) is None:
        return table, None
    if not isinstance(name, str):
        raise InputError(f"{path}: input_file takes one path.", "For several documents, name their folder.")
    here, beside = Path(name).expanduser(), path.parent / Path(name).expanduser()
    return table, here if here.exists() and not beside.exists() else beside
