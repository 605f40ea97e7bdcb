"""Check what fga depends on, and say how to mend each thing. No model is called."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any, Literal

from fga.agents import SYNTHESIS
from fga.analysis.request import Request, load_catalogue
from fga.calls import limits
from fga.calls.budget import Prices
from fga.engines import fabric
from fga.engines.base import Model
from fga.errors import FgaError, missing_extra
from fga.folders import user_file
from fga.settings import Settings
from fga.settings.loading import load
from fga.store.store import Store
from fga.text import plural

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
    return [
        Check("settings", "ok", f"{plural(len(catalogue.names()), 'agent')} available"),
        Check("masking", "note" if settings.mask == "off" else "ok", settings.mask),
        *_or_problem("fabric", _fabric(flags, settings)),
        *_or_problem("store", _store(settings)),
        _extra("documents", "selectolax", "HTML, PDF, EPUB and office files"),
        _extra("mcp", "mcp", "fga mcp"),
    ]


def _or_problem(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    """An error ends one part of the examination, and becomes its last check."""
    try:
        yield from checks
    except FgaError as error:
        yield Check(name, "problem", error.message, error.hint)


def _fabric(flags: Mapping[str, Any], settings: Settings) -> Iterator[Check]:
    if not (engine := fabric.connect(settings.fabric)):
        yield Check("fabric", "note", "not found, so fga works offline", fabric.INSTALL_HINT)
        return
    yield Check("fabric", "ok", engine.binary)
    if engine.is_supported:
        yield Check("version", "ok", engine.version)
    else:
        yield Check("version", "problem", f"{engine.version} is too old", "Upgrade fabric.")
    if settings.engine == "offline":
        yield Check("engine", "note", "offline by your settings, so no vendor gets any text")
    request = replace(Request.of(flags), engine=engine)
    yield from _or_problem("fabric", _general_model(request, engine))
    yield from _other_models(request, engine)  # an agent's own model may work where there is no default


def _general_model(request: Request, engine: "fabric.FabricEngine") -> Iterator[Check]:
    model = request.model_for()
    yield Check("vendor", "ok", model.vendor)
    yield _model_check("model", request.model_for, engine)
    yield Check("server", "note", "no reply was tried, since doctor makes no call", _TRY_A_CALL)
    most = f", of the model's {model.max_context_tokens:,}" if model.max_context_tokens else ""
    yield Check("context", "ok", f"{model.context:,} tokens{most}")
    if price := Prices(request.settings.prices).of(model):
        yield Check("price", "ok", f"${price.input:g} in and ${price.output:g} out, for a million tokens")
    else:
        yield Check("price", "note", "unknown", f"For costs and --max-cost, add [prices] to {user_file()}.")
    for key, limit in limits.remembered().items():
        if key.startswith(f"{model} at "):
            detail = f"{key} refused longer prompts, so they are kept to {limit:,} tokens"
            yield Check("limit", "note", detail, f"To forget that, remove {limits.limits_file()}.")


def _other_models(request: Request, engine: "fabric.FabricEngine") -> Iterator[Check]:
    """Each agent that has a model of its own, and the check. All the rest use the general one."""
    for name in dict.fromkeys([*request.catalogue.defined, *request.settings.agents]):
        if (agent := request.catalogue[name]).model or agent.vendor or agent.installed_as:
            yield _model_check(f"agent {name}", partial(request.model_for, agent), engine)
    if request.settings.check_model:
        writer = request.catalogue[SYNTHESIS]
        yield _model_check("check_model", lambda: request.checking_model(request.model_for(writer)), engine)


def _model_check(name: str, choose: Callable[[], Model], engine: "fabric.FabricEngine") -> Check:
    try:
        model = choose()
    except FgaError as error:
        return Check(name, "problem", error.message, error.hint)
    shown = model.name if name == "model" else str(model)
    if model.vendor.casefold() == "ollama" and (lack := engine.problems.get(model.name)):
        return Check(name, "problem", f"{shown}: {lack.message}", lack.hint)
    return Check(name, "ok", shown)


def _store(settings: Settings) -> Iterator[Check]:
    store = Store.at(settings.cache_dir)
    root = store.root
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise FgaError(f"{root} cannot be written.", "Choose another with --cache-dir or FGA_CACHE_DIR.")
    sessions = store.summaries()
    yield Check("store", "ok", f"{root}, with {plural(len(sessions), 'session')}")
    if damaged := [session.id for session in sessions if session.status == "damaged"]:
        yield Check("store", "note", f"{len(damaged)} damaged", f"fga session clean {' '.join(damaged[:10])}")


def _extra(name: str, module: str, purpose: str) -> Check:
    if find_spec(module):
        return Check(name, "ok", f"installed, for {purpose}")
    return Check(name, "note", f"not installed; needed for {purpose}", missing_extra(name, purpose).hint)
