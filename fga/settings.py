"""Settings, and where they come from: flag, workflow, `FGA_*` variable, project, then user."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from fga.errors import InputError, suggestion
from fga.folders import config_folder

Strategy = Literal["hybrid", "selective", "full"]
Extractor = Literal["model", "lexical"]
EngineName = Literal["auto", "fabric", "offline"]

_Model = TypeVar("_Model", bound=BaseModel)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    agents: tuple[str, ...] = ()
    name: str | None = None
    strategy: Strategy = "hybrid"
    extractor: Extractor = "model"
    engine: EngineName = "auto"
    model: str | None = None
    vendor: str | None = None
    variables: dict[str, str] = {}
    encoding: str | None = None
    jobs: int = Field(4, ge=1, le=1024)
    context_tokens: int | None = Field(None, ge=1000)
    rpm: float | None = Field(None, gt=0)
    tpm: int | None = Field(None, ge=1000)
    timeout: float = Field(300, gt=0)
    retries: int = Field(7, ge=0)
    no_cache: bool = False
    no_save: bool = False
    dry_run: bool = False
    combine: bool = False
    output: Path | None = None
    cache_dir: Path | None = None
    fabric: str | None = None
    user: str | None = None

    @field_validator("agents", mode="before")
    @classmethod
    def _split_names(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("variables", mode="before")
    @classmethod
    def _split_assignments(cls, value: object) -> object:
        if not isinstance(value, list):
            return value
        if not all("=" in str(each) for each in value):
            raise ValueError("write each as NAME=VALUE")
        return dict(str(each).split("=", 1) for each in value)

    def remembered(self) -> dict[str, Any]:
        """The choices that a session keeps for its later runs."""
        return self.model_dump(mode="json", include=set(REMEMBERED), exclude_defaults=True)


REMEMBERED = (
    *("agents", "strategy", "extractor", "engine", "model", "vendor", "variables"),
    *("context_tokens", "jobs", "rpm", "tpm", "timeout"),
)
_FORBIDDEN = {"user": (), "project": ("fabric", "cache_dir", "output"), "workflow": ("fabric",)}
"""A project's file applies unasked, and may be a stranger's. A workflow is named, as a flag is."""


@dataclass(frozen=True)
class Definition:
    """An agent's table in a settings file."""

    name: str
    table: Mapping[str, Any]
    origin: str
    file: Path
    root: Path | None
    """The folder that its pattern file must be in, if it is confined to one."""


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    definitions: tuple[Definition, ...]
    input_file: Path | None = None


def load(flags: Mapping[str, Any], remembered: Mapping[str, Any] | None = None) -> Configuration:
    """Merge every source of settings. A flag that is None was not given."""
    flags = {key: value for key, value in flags.items() if value is not None}
    values: dict[str, Any] = {}
    definitions: list[Definition] = []

    def add(layer: Mapping[str, Any], where: str) -> None:
        checked = validated(Settings, layer, where).model_dump(exclude_unset=True)
        values.update(checked, variables=values.get("variables", {}) | checked.get("variables", {}))

    def add_file(table: dict[str, Any], path: Path, origin: str, root: Path | None) -> None:
        if forbidden := table.keys() & set(_FORBIDDEN[origin]):
            hint = f"Use a flag, an FGA_ variable or {config_folder() / 'fga.toml'}."
            raise InputError(f"{path}: a {origin} may not set '{min(forbidden)}'.", hint)
        tables = _take_agent_tables(table, path, select=origin == "workflow")
        definitions.extend(Definition(name, each, origin, path, root) for name, each in tables.items())
        add(table, str(path))

    user_file, project = config_folder() / "fga.toml", project_folder()
    if user_file.is_file():
        add_file(_read(user_file), user_file, "user", None)
    if (project_file := project / "fga.toml").is_file() and project_file != user_file:
        add_file(_read(project_file), project_file, "project", project)
    add({key: value for key, value in (remembered or {}).items() if key in REMEMBERED}, "The session")
    for key in Settings.model_fields.keys() - {"variables"}:
        if value := os.environ.get(variable := f"FGA_{key.upper()}"):
            add({key: value}, variable)
    input_file = None
    if workflow := flags.pop("workflow", None):
        path = Path(workflow).absolute()
        table, input_file = _read_workflow(path)
        add_file(table, path, "workflow", project if path.is_relative_to(project) else path.parent)
    add(flags, "Options")
    return Configuration(Settings(**values), tuple(definitions), input_file)


def project_folder() -> Path:
    """The nearest folder with an fga.toml, else the working directory."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / "fga.toml").is_file()), here)


def validated(model: type[_Model], values: Mapping[str, Any], where: str) -> _Model:
    """Build a model from a user's values, or say which one is wrong."""
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        hint = suggestion(key, model.model_fields) or f"The keys are: {', '.join(model.model_fields)}."
        raise InputError(f"{where}: unknown key '{key}'.", hint)
    hint = error["msg"].replace("Input", "It").replace("Value error, w", "W").replace("valid tuple", "list")
    raise InputError(f"{where}: {key} cannot be {error['input']!r}.", f"{hint}.")


def _read(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))  # also finds the BOM that Windows editors add
        is_json = path.suffix == ".json" or text.lstrip().startswith("{")
        table = json.loads(text) if is_json else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML or JSON: {error}.", "Mend it there.") from None
    if not isinstance(table, dict):
        raise InputError(f"{path} is not a JSON object.", 'Write it as {"agents": [...]}.')
    return {key.replace("-", "_"): value for key, value in table.items()}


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
    table = _read(path)
    known = [*Settings.model_fields, "workflow_id", "input_file", "description"]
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
