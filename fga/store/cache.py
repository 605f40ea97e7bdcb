"""Reuse across a store. There is no shared copy: every session holds what it used, so cleaning is whole."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress

from fga.errors import FgaError
from fga.store import names
from fga.store.listing import last_work, parse_info
from fga.store.session import Session, unseal
from fga.store.session.schema import Labels, Record
from fga.store.store import Store
from fga.store.trees import DiskTree

_SCHEMA = """
CREATE TABLE IF NOT EXISTS held (key TEXT, session TEXT, UNIQUE (key, session) ON CONFLICT REPLACE);
CREATE INDEX IF NOT EXISTS by_session ON held (session);
"""
_ADD = "INSERT INTO held VALUES (?, ?)"


class Cache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = store.private / "index.sqlite"

    def record(self, key: str) -> Record | None:
        for tree in self._holders([key]):
            record = unseal(tree, names.call_path(key), Record, self._store.signer)
            if record and record.key == key and not record.foreign:
                return record
        return None

    def labels(self, keys: Collection[str]) -> Labels:
        """What earlier sessions know of these stretches of text. The latest word stands."""
        known = Labels()
        for tree in self._holders(keys):
            found = unseal(tree, names.LABELS, Labels, self._store.signer)
            if found and not found.foreign:
                new = (found.labels.keys() & keys) - known.labels.keys()
                known.labels |= {key: found.labels[key] for key in new}
                known.genres |= {key: found.genres[key] for key in new & found.genres.keys()}
                known.unusable += new.intersection(found.unusable)
            if len(known.labels) == len(keys):
                break
        return known

    def session(self, fingerprint: str) -> str | None:
        """The name of a sound session that was made from the same document in the same way."""
        for tree in self._holders([fingerprint]):
            with suppress(FgaError):
                session = Session.open(tree, self._store.signer, tree.folder.name)
                if session.info.workflow.fingerprint == fingerprint and not session.problems():
                    return session.name
        return None

    def announce(self, session: Session, keys: Iterable[str]) -> None:
        """Call it before writing: a stale entry is harmless, and a missing one costs a call."""
        if session.tree.folder:
            self._execute(_ADD, [(key, session.name) for key in keys])

    def forget(self, sessions: Iterable[str]) -> None:
        self._execute("DELETE FROM held WHERE session = ?", [(session,) for session in sessions])

    def _holders(self, keys: Collection[str]) -> Iterator[DiskTree]:
        """The sessions that have any of the keys, latest first."""
        query = "SELECT rowid, session FROM held WHERE key = ? ORDER BY rowid DESC LIMIT 20"
        rows = sorted(self._execute(query, [(key,) for key in keys]), reverse=True)
        for name in filter(names.SESSION_NAME.fullmatch, dict.fromkeys(str(session) for _, session in rows)):
            yield DiskTree(self._store.root / name)

    def keys(self, name: str) -> Iterator[str]:
        tree = DiskTree(self._store.root / name)
        yield from (path.stem for path in tree.folder.glob("calls/*.json"))
        if labels := unseal(tree, names.LABELS, Labels, None):
            yield from labels.labels
        with suppress(FgaError, OSError, TypeError, KeyError):
            if fingerprint := parse_info(tree.read(names.INFO), name)["workflow"]["fingerprint"]:
                yield str(fingerprint)

    def _execute(self, statement: str, rows: Sequence[Sequence[str]]) -> list[tuple[int, str]]:
        for _ in range(2 if rows and self._index.parent.is_dir() else 0):
            try:
                if self._index.is_symlink():
                    self._index.unlink()
                database = sqlite3.connect(self._index, timeout=60, isolation_level="IMMEDIATE")
                with closing(database), database:
                    self._prepare(database)
                    return [found for row in rows for found in database.execute(statement, row)]
            except sqlite3.Error:
                # Damaged, or out of space. Without the file, the next use starts again from the tree.
                with suppress(OSError):
                    self._index.unlink()
        return []

    def _prepare(self, database: sqlite3.Connection) -> None:
        # The overwriting is for sessions' names, whose labels come from users' file names.
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            self._index.chmod(0o600)
            database.executescript(_SCHEMA)
            oldest_first = sorted(self._store.session_names(), key=lambda name: last_work(self._store.root / name))
            with database:
                database.executemany(_ADD, ((key, name) for name in oldest_first for key in self.keys(name)))
            database.execute("PRAGMA user_version = 1")
