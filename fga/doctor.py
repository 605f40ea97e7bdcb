"""Check what fga depends on, and say how to mend each thing. No call is made."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal

from fga.analysis.request import Runtime
from fga.calls import limits
from fga.engines.fabric import home
from fga.engines.fabric.engine import FabricEngine
from fga.errors import FgaError, missing_extra
from fga.text import plural

OLDEST_FABRIC = (1, 4, 261)


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "note", "problem"]
    detail: str
    mend: str = ""


def examine(flags: Mapping[str, Any]) -> list[Check]:
    try:
        runtime = Runtime(flags)
    except FgaError as error:
        return [Check("settings", "problem", error.message, error.hint)]
    checks = [Check("settings", "ok", f"{plural(len(runtime.catalogue.names()), 'agent')} available")]
    parts: list[Callable[[Runtime, list[Check]], None]] = [_fabric, _store, _extras]
    for part in parts:
        try:
            part(runtime, checks)
        except FgaError as error:
            checks.append(Check(part.__name__.strip("_"), "problem", error.message, error.hint))
    return checks


def _fabric(runtime: Runtime, checks: list[Check]) -> None:
    binary = home.find_binary(runtime.settings.fabric)
    if not binary:
        checks.append(Check("fabric", "note", "not found, so fga works offline", home.INSTALL_HINT))
        return
    checks.append(Check("fabric", "ok", binary))
    engine = FabricEngine(binary, runtime.home)
    if (
        tuple(int(part) for part in engine.version.lstrip("v").split("-")[0].split("+")[0].split(".")[:3])
        < OLDEST_FABRIC
    ):
        checks.append(Check("version", "problem", f"{engine.version} is older than v1.4.261", "Upgrade fabric."))
    else:
        checks.append(Check("version", "ok", engine.version))
    model = engine.resolve(runtime.settings.model, runtime.settings.vendor, None)
    checks += [Check("vendor", "ok", model.vendor), Check("model", "ok", model.name)]
    checks.append(Check("context", "ok", f"{runtime.settings.context_tokens or model.context_tokens:,} tokens"))
    for key, limit in limits.remembered().items():
        if key.startswith(f"{model} at "):
            detail = f"{key} refused longer prompts, so they are kept to {limit:,} tokens"
            checks.append(Check("limit", "note", detail, f"To forget that, remove {limits.limits_file()}."))


def _store(runtime: Runtime, checks: list[Check]) -> None:
    root = runtime.store.root
    nearest = next(folder for folder in (root, *root.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise FgaError(f"{root} cannot be written.", "Choose another with --cache-dir or FGA_CACHE_DIR.")
    sessions = runtime.store.summaries()
    checks.append(Check("store", "ok", f"{root}, with {plural(len(sessions), 'session')}"))
    if damaged := [session.id for session in sessions if session.status == "damaged"]:
        checks.append(Check("store", "note", f"{len(damaged)} damaged", f"fga session clean {' '.join(damaged[:10])}"))


def _extras(runtime: Runtime, checks: list[Check]) -> None:
    for extra, module, purpose in (("documents", "mammoth", "HTML, PDF and DOCX"), ("mcp", "mcp", "fga mcp")):
        if find_spec(module):
            checks.append(Check(extra, "ok", f"installed, for {purpose}"))
        else:
            checks.append(
                Check(extra, "note", f"not installed; needed for {purpose}", missing_extra(extra, purpose).hint)
            )
