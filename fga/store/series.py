"""Which sessions end a --since series with open tasks. Kept beside them, so that a clean need open no session."""

from contextlib import suppress
from pathlib import Path

from fga.folders import write_atomically
from fga.store import location, names
from fga.store.listing import is_pinned
from fga.store.store import Store

_FOLDER = "series"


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
