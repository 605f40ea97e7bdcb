"""Check what fga depends on, and say how to mend each thing. No call is made."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal

from fga.analysis.request import load_catalogue
from fga.calls import limits
from fga.calls.prices import Prices
from fga.engines import fabric
from fga.errors import FgaError, missing_extra
from fga.settings import Settings
from fga.settings.files import user_file
from fga.settings.loading import load
from fga.store.store import Store
from fga.text import plural

_TRY_A_CALL = "To try the server and the key: echo hello | fabric"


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
    for name, part in {"fabric": _fabric, "store": _store, "extras": _extras}.items():
        try:
            part(settings, checks)
        except FgaError as error:
            checks.append(Check(name, "problem", error.message, error.hint))
    return checks


def _fabric(settings: Settings, checks: list[Check]) -> None:
    if not (engine := fabric.connect(settings.fabric)):
        checks.append(Check("fabric", "note", "not found, so fga works offline", fabric.INSTALL_HINT))
        return
    checks.append(Check("fabric", "ok", engine.binary))
    if engine.is_supported:
        checks.append(Check("version", "ok", engine.version))
    else:
        checks.append(Check("version", "problem", f"{engine.version} is too old", "Upgrade fabric."))
    model = engine.resolve(settings.model, settings.vendor, None)
    checks += [Check("vendor", "ok", model.vendor), Check("model", "ok", model.name)]
    checks.append(Check("server", "note", "not tried, since doctor makes no call", _TRY_A_CALL))
    checks.append(Check("context", "ok", f"{settings.context_tokens or model.context_tokens:,} tokens"))
    if price := Prices(settings.prices).of(model):
        checks.append(Check("price", "ok", f"${price.input:g} in and ${price.output:g} out, for a million tokens"))
    else:
        checks.append(Check("price", "note", "unknown", f"For costs and --max-cost, add [prices] to {user_file()}."))
    for key, limit in limits.remembered().items():
        if key.startswith(f"{model} at "):
            detail = f"{key} refused longer prompts, so they are kept to {limit:,} tokens"
            checks.append(Check("limit", "note", detail, f"To forget that, remove {limits.limits_file()}."))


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
