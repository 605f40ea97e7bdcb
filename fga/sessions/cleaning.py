"""Clean up sessions together with their fabric sessions. It needs no settings and no fabric program."""

import math
import time
from collections.abc import Iterable, Mapping, Sequence

from fga.engines import fabric
from fga.store import removal
from fga.store.listing import is_pinned, last_work
from fga.store.removal import Cleaned
from fga.store.store import Store

DEFAULT_DAYS = 7


def clean(store: Store, refs: Sequence[str], days: float | None, *, everywhere: bool, dry_run: bool) -> list[Cleaned]:
    """Remove the sessions named, or the unpinned ones with no work for `days`. Given both, both must hold."""
    if days is None and not refs:
        days = DEFAULT_DAYS
    cutoff = math.inf if days is None else time.time() - days * 86400
    companions = fabric.session_files()
    stores = [store, *store.others()] if everywhere and not refs else [store]
    return [cleaned for each in stores for cleaned in _clean(each, refs, cutoff, companions, dry_run)]


def _clean(
    store: Store, refs: Sequence[str], cutoff: float, companions: Mapping[str, Sequence[str]], dry_run: bool
) -> list[Cleaned]:
    def is_due(name: str) -> bool:
        folder = f"{store.root}/{name}"
        if last_work(folder) > cutoff or (cutoff < math.inf and is_pinned(folder)):
            return False
        return not fabric.continued(companions.get(name, ()), cutoff)

    chosen = sorted(filter(is_due, set(map(store.resolve, refs)) or store.session_names()))
    # A copied project has the same names, and the fabric sessions go with the last copy.
    elsewhere = _names_in(store.others()) if chosen else set()
    own = {name: files for name, files in companions.items() if name not in elsewhere}
    return removal.clean(store, chosen, own, is_due, dry_run=dry_run)


def strays(store: Store) -> list[str]:
    """The fabric sessions of projects that were moved or deleted. No folder vouches for them, so they stay."""
    known = _names_in([store, *store.others()])
    return sorted(file for name, files in fabric.session_files().items() if name not in known for file in files)


def _names_in(stores: Iterable[Store]) -> set[str]:
    return {name for store in stores for name in store.session_names()}
