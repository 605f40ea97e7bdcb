"""Which ledger a command means. The store remembers the last one used, so that `fga tasks` needs no flag."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fga.errors import InputError
from fga.folders import write_atomically
from fga.settings.loading import load
from fga.store.store import Store

_POINTER = "ledger"


def remember(store: Store, path: Path) -> None:
    if store.private.is_dir():
        write_atomically(store.private / _POINTER, os.fsencode(path.resolve()))


def known(flags: Mapping[str, Any]) -> Path | None:
    """The ledger that is named or set, else the last one used. A store may be a stranger's, so that must be near it."""
    settings = load({key: flags.get(key) for key in ("ledger", "cache_dir") if flags.get(key)}).settings
    store = Store.nearest(settings.cache_dir)
    with suppress(OSError, ValueError):
        last = Path(os.fsdecode((store.private / _POINTER).read_bytes())).resolve()
        if not settings.ledger and last.is_file() and last.is_relative_to(store.root.resolve().parent.parent):
            return last
    return settings.ledger


def find(flags: Mapping[str, Any], *, may_be_new: bool = False) -> Path:
    if not (path := known(flags)):
        raise InputError("No ledger is named.", 'Give --ledger FILE, or put ledger = "team.md" in fga.toml.')
    if not (may_be_new or path.exists()):
        raise InputError(f"There is no ledger {path}.", f"Start it with `fga analyze FILE --ledger {path}`.")
    return path
