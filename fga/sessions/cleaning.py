"""Clean up sessions together with their fabric sessions. It needs no settings and no fabric program."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from fga.engines.fabric import session_files
from fga.store import location, removal
from fga.store.listing import last_work
from fga.store.removal import Cleaned
from fga.store.store import Store

DEFAULT_DAYS = 7


def clean(store: Store, refs: Sequence[str], days: float | None, *, everywhere: bool, dry_run: bool) -> list[Cleaned]:
    """Remove the sessions named, or those with no work for `days`. Given both, a session must meet both."""
    if days is None:
        days = 0 if refs else DEFAULT_DAYS
    cutoff = time.time() - days * 86400
    companions = session_files.by_session()
    cleaned = []
    for each in [store, *map(Store, other_stores(store))] if everywhere and not refs else [store]:
        chosen = list(dict.fromkeys(map(each.resolve, refs))) if refs else each.session_names()
        if days:
            chosen = [
                name
                for name in chosen
                if last_work(f"{each.root}/{name}") <= cutoff and not _continued_since(companions.get(name, ()), cutoff)
            ]
        # A copied project has the same names, and the fabric sessions go with the last copy.
        elsewhere = _names_in(other_stores(each)) if chosen else set()
        own = {name: files for name, files in companions.items() if name not in elsewhere}
        cleaned += removal.clean(each, sorted(chosen), own, dry_run=dry_run)
    return cleaned


def strays(store: Store) -> list[str]:
    """The fabric sessions of projects that were moved or deleted. No folder vouches for them, so they stay."""
    known = _names_in([store.root, *other_stores(store)])
    return sorted(file for name, files in session_files.by_session().items() if name not in known for file in files)


def other_stores(store: Store) -> list[Path]:
    roots = {root.resolve(): root for root in location.known_stores()}
    return [root for real, root in roots.items() if real != store.root.resolve()]


def _names_in(roots: Iterable[Path]) -> set[str]:
    return {name for root in roots for name in Store(root).session_names()}


def _continued_since(files: Sequence[str], cutoff: float) -> bool:
    """A turn added with plain `fabric --session` is work too."""
    with suppress(OSError):
        return any(os.stat(file).st_mtime > cutoff and session_files.users_turns(Path(file)) for file in files)
    return False
