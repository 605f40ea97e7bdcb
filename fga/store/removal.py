"""Remove sessions. What is removed follows from well-formed names alone, never from a file's content."""

import os
import shutil
import stat
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fga.folders import write_atomically
from fga.store import location, names
from fga.store.listing import is_pinned
from fga.store.locks import BusyError
from fga.store.store import Store

MEASURED = 500
"""A dry run measures at most this many sessions, and takes the others to be like their neighbours."""
_USED = "used"
_FOLDER = "series"


@dataclass(frozen=True)
class Cleaned:
    id: str
    name: str
    path: str
    size_bytes: int = 0
    estimated: bool = False
    skipped: str | None = None
    """Why it was left: `running`, or the error that stopped its removal."""


def size_of(path: str | Path) -> int:
    """Bytes in a file or under a folder. Links are not followed."""
    with suppress(OSError):
        if not stat.S_ISDIR((status := os.lstat(path)).st_mode):
            return status.st_size
        return sum(size_of(f"{path}/{name}") for name in os.listdir(path))
    return 0


def clean(
    store: Store,
    chosen: Sequence[str],
    companions: Mapping[str, Sequence[str]],
    is_due: Callable[[str], bool],
    *,
    dry_run: bool,
) -> list[Cleaned]:
    """Remove the named sessions, each with its companion files outside the store. Running ones are skipped.

    `is_due` is asked again under each session's lock, because it may have been used since it was chosen.
    """
    running = {holder["session_id"] for holder in store.locks.live() if holder["kind"] == "run"}
    results = []
    size = 0
    stride = -(-len(chosen) // MEASURED) if dry_run else 1
    for index, name in enumerate(chosen):
        id, folder, files = names.id_of(name), os.path.join(store.root, name), companions.get(name, ())
        if index % stride == 0:
            size = sum(map(size_of, [folder, *files]))
        skipped = "running" if id in running else None if dry_run else _remove(store, name, files, is_due)
        if skipped != _USED:
            results.append(Cleaned(id, name, folder, 0 if skipped else size, index % stride > 0, skipped))
    if not dry_run and store.root.is_dir():
        from fga.store.cache import Cache

        _sweep(store)
        Cache(store).index.forget(result.name for result in results if not result.skipped)
        # No other session takes its place, or the next question would go to a document that nobody chose.
        if (current := store.current_id()) and not store.session_names(current):
            store.make_current(None)
    return results


def _remove(store: Store, name: str, companions: Sequence[str], is_due: Callable[[str], bool]) -> str | None:
    try:
        store.partial.mkdir(mode=0o700, parents=True, exist_ok=True)
        with store.locks.writing(names.id_of(name), "clean", patience=0):
            if not is_due(name):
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


def _sweep(store: Store) -> None:
    """Remove what a killed process left half made or half removed. It holds users' text too."""
    for name in filter(names.SESSION_NAME.fullmatch, [folder.name for folder in store.partial.glob("*")]):
        with suppress(BusyError, OSError), store.locks.writing(names.id_of(name), "clean", patience=0):
            shutil.rmtree(store.partial / name)


def pass_on(store: Store, earlier: str, later: str, open_tasks: int) -> None:
    """The later session takes the earlier one's place, and gets its pin too."""
    if names.SESSION_NAME.fullmatch(earlier):
        (store.private / _FOLDER / earlier).unlink(missing_ok=True)
        if is_pinned(f"{store.root}/{earlier}"):
            store.pin(later, pinned=True)
    if open_tasks:
        write_atomically(store.private / _FOLDER / later, str(open_tasks).encode())


def open_tasks(session: Path, *, forget: bool) -> int:
    """Those of the series that ends in this folder, if one does."""
    note = session.parent / location.PRIVATE / _FOLDER / session.name
    with suppress(OSError, ValueError):
        count = int(note.read_bytes())
        if forget:
            note.unlink()
        return count
    return 0
