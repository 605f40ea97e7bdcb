"""Remove sessions together with their fabric sessions. It needs no settings and no fabric program.

What is removed follows from well-formed names alone, never from a file's content.
"""

import math
import os
import shutil
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fga.engines import fabric
from fga.store import names
from fga.store.listing import is_pinned, last_work, size_of
from fga.store.locks import BusyError
from fga.store.store import Store

DEFAULT_DAYS = 7
MEASURED = 500
"""A dry run measures at most this many sessions, and takes the others to be like their neighbours."""
_USED = "used"


@dataclass(frozen=True)
class Cleaned:
    id: str
    name: str
    path: str
    size_bytes: int = 0
    estimated: bool = False
    skipped: str | None = None
    """Why it was left: `running`, or the error that stopped its removal."""
    open_tasks: int = 0
    """Those of the --since series that ended in it, if one did."""


def clean(store: Store, refs: Sequence[str], days: float | None, *, everywhere: bool, dry_run: bool) -> list[Cleaned]:
    """Remove the sessions named, or the unpinned ones with no work for `days`. Given both, both must hold."""
    days = DEFAULT_DAYS if days is None and not refs else days
    cutoff = math.inf if days is None else time.time() - days * 86400
    stores = [store, *store.others()] if everywhere and not refs else [store]
    return [cleaned for each in stores for cleaned in _Cleaner(each, cutoff).clean(refs, dry_run=dry_run)]


def strays(store: Store) -> list[str]:
    """The fabric sessions of projects that were moved or deleted. No folder vouches for them, so they stay."""
    known = _names_in([store, *store.others()])
    return sorted(file for name, files in fabric.session_files().items() if name not in known for file in files)


class _Cleaner:
    def __init__(self, store: Store, cutoff: float) -> None:
        self._store = store
        self._cutoff = cutoff
        self._companions = fabric.session_files()

    def clean(self, refs: Sequence[str], *, dry_run: bool) -> list[Cleaned]:
        store = self._store
        chosen = sorted(filter(self._is_due, set(map(store.resolve, refs)) or store.session_names()))
        # A copied project has the same names, and the fabric sessions go with the last copy.
        elsewhere = _names_in(store.others()) if chosen else set()
        running = {holder["session_id"] for holder in store.locks.live() if holder["kind"] == "run"}
        stride = math.ceil(len(chosen) / MEASURED) if dry_run else 1
        results, size = [], 0
        for index, name in enumerate(chosen):
            id, folder = names.id_of(name), os.path.join(store.root, name)
            files = () if name in elsewhere else self._companions.get(name, ())
            tasks = _open_tasks(folder)
            if index % stride == 0:
                size = sum(map(size_of, [folder, *files]))
            skipped = "running" if id in running else None if dry_run else self._remove(name, files)
            if skipped != _USED:
                results.append(Cleaned(id, name, folder, 0 if skipped else size, index % stride > 0, skipped, tasks))
        if not dry_run and store.root.is_dir():
            self._tidy(each.name for each in results if not each.skipped)
        return results

    def _is_due(self, name: str) -> bool:
        folder = f"{self._store.root}/{name}"
        if last_work(folder) > self._cutoff or (self._cutoff < math.inf and is_pinned(folder)):
            return False
        return not fabric.continued(self._companions.get(name, ()), self._cutoff)

    def _remove(self, name: str, companions: Sequence[str]) -> str | None:
        store = self._store
        try:
            store.partial.mkdir(mode=0o700, parents=True, exist_ok=True)
            with store.locks.writing(names.id_of(name), "clean", patience=0):
                if not self._is_due(name):  # it may have been used since it was chosen
                    return _USED
                # The companions go first: once the folder is gone, nothing remembers them.
                for file in companions:
                    Path(file).unlink(missing_ok=True)
                shutil.rmtree(store.partial / name, ignore_errors=True)
                with suppress(FileNotFoundError):
                    (store.root / name).rename(store.partial / name)
                    shutil.rmtree(store.partial / name)
        except BusyError:
            return "running"
        except OSError as error:
            return f"{error.strerror}: {error.filename}"
        store.locks.forget(names.id_of(name))
        return None

    def _tidy(self, removed: Iterable[str]) -> None:
        from fga.store.cache import Cache

        store = self._store
        # What a killed process left half made or half removed holds users' text too.
        for name in filter(names.SESSION_NAME.fullmatch, [folder.name for folder in store.partial.glob("*")]):
            with suppress(BusyError, OSError), store.locks.writing(names.id_of(name), "clean", patience=0):
                shutil.rmtree(store.partial / name)
        Cache(store).forget(removed)
        # No other session takes its place, or the next question would go to a document that nobody chose.
        if (current := store.current_id()) and not store.session_names(current):
            store.make_current(None)


def _open_tasks(folder: str) -> int:
    with suppress(OSError, ValueError), open(f"{folder}/{names.OPEN_TASKS}", "rb") as file:
        return int(file.read(20))
    return 0


def _names_in(stores: Iterable[Store]) -> set[str]:
    return {name for store in stores for name in store.session_names()}
