"""Check what fga depends on, and say how to mend each thing. No model is called."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal

from fga.agents import SYNTHESIS
from fga.analysis.request import Request, load_catalogue
from fga.calls import limits
from fga.calls.prices import Prices
from fga.engines import fabric
from fga.engines.base import Model
from fga.errors import FgaError, missing_extra
from fga.settings import Settings
from fga.settings.files import user_file
from fga.settings.loading import load
from fga.store.store import Store
from fga.text import plural

if TYPE_CHECKING:
    from fga.engines.fabric import FabricEngine

_TRY_A_CALL = "To try the server and the key: echo hello | fga -p key_points --no-save --no-cache"


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "note", "problem"]
    detail: str
    mend: str = ""


def examine(flags: Mapping[str, Any]) -> list[Check]:
    try:
        settings, catalogue = load(flags).settings, load_catalogue(flags)
    except FgaError as error:
        return [Check("settings", "problem", error.message, error.hint)]
    checks = [Check("settings", "ok", f"{plural(len(catalogue.names()), 'agent')} available")]
    checks.append(Check("masking", "note" if settings.mask == "off" else "ok", settings.mask))
    parts: dict[str, Callable[..., None]] = {"fabric": partial(_fabric, flags), "store": _store, "extras": _extras}
    for name, part in parts.items():
        try:
            part(settings, checks)
        except FgaError as error:
            checks.append(Check(name, "problem", error.message, error.hint))
    return checks


def _fabric(flags: Mapping[str, Any], settings: Settings, checks: list[Check]) -> None:
    if not (engine := fabric.connect(settings.fabric)):
        checks.append(Check("fabric", "note", "not found, so fga works offline", fabric.INSTALL_HINT))
        return
    checks.append(Check("fabric", "ok", engine.binary))
    if engine.is_supported:
        checks.append(Check("version", "ok", engine.version))
    else:
        checks.append(Check("version", "problem", f"{engine.version} is too old", "Upgrade fabric."))
    if settings.engine == "offline":
        checks.append(Check("engine", "note", "offline by your settings, so no vendor gets any text"))
    request = replace(Request.of(flags), engine=engine)
    try:
        _general_model(request, engine, checks)
    finally:  # an agent's own model may work where there is no default
        checks += _other_models(request, engine)


def _general_model(request: Request, engine: "FabricEngine", checks: list[Check]) -> None:
    model = request.model_for()
    checks += [Check("vendor", "ok", model.vendor), _model_check("model", model, model.name, engine)]
    checks.append(Check("server", "note", "no reply was tried, since doctor makes no call", _TRY_A_CALL))
    most = f", of the model's {model.max_context_tokens:,}" if model.max_context_tokens else ""
    checks.append(Check("context", "ok", f"{model.context:,} tokens{most}"))
    if price := Prices(request.settings.prices).of(model):
        checks.append(Check("price", "ok", f"${price.input:g} in and ${price.output:g} out, for a million tokens"))
    else:
        checks.append(Check("price", "note", "unknown", f"For costs and --max-cost, add [prices] to {user_file()}."))
    for key, limit in limits.remembered().items():
        if key.startswith(f"{model} at "):
            detail = f"{key} refused longer prompts, so they are kept to {limit:,} tokens"
            checks.append(Check("limit", "note", detail, f"To forget that, remove {limits.limits_file()}."))


def _other_models(request: Request, engine: "FabricEngine") -> Iterator[Check]:
    """Each agent that has a model of its own, and the check. All the rest use the general one."""
    agents = (request.catalogue[name] for name in dict.fromkeys([*request.catalogue.defined, *request.settings.agents]))
    choices: dict[str, Callable[[], Model]] = {
        f"agent {agent.name}": partial(request.model_for, agent)
        for agent in agents
        if agent.model or agent.vendor or agent.installed_as
    }
    if request.settings.check_model:
        choices["check_model"] = lambda: request.checking_model(request.model_for(request.catalogue[SYNTHESIS]))
    for name, choose in choices.items():
        try:
            yield _model_check(name, model := choose(), str(model), engine)
        except FgaError as error:
            yield Check(name, "problem", error.message, error.hint)


def _model_check(name: str, model: Model, shown: str, engine: "FabricEngine") -> Check:
    if model.vendor.casefold() == "ollama" and (error := engine.problems.get(model.name)):
        return Check(name, "problem", f"{shown}: {error.message}", error.hint)
    return Check(name, "ok", shown)


def _store(settings: Settings, checks: list[Check]) -> None:
    store = Store.at(settings.cache_dir)
    root = store.root
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise FgaError(f"{root} cannot be written.", "Choose another with --cache-dir or FGA_CACHE_DIR.")
    sessions = store.summaries()
    checks.append(Check("store", "ok", f"{root}, with {plural(len(sessions), 'session')}"))
    if damaged := [session.id for session in sessions if session.status == "damaged"]:
        checks.append(Check("store", "note", f"{len(damaged)} damaged", f"fga session clean {' '.join(damaged[:10])}"))


def _extras(settings: Settings, checks: list[Check]) -> None:
    for extra, module, purpose in (("documents", "selectolax", "HTML, PDF and EPUB"), ("mcp", "mcp", "fga mcp")):
        if find_spec(module):
            checks.append(Check(extra, "ok", f"installed, for {purpose}"))
        else:
            checks.append(
                Check(extra, "note", f"not installed; needed for {purpose}", missing_extra(extra, purpose).hint)
            )
