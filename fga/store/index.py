"""Which sessions hold which cache keys. It has hashes only, is rebuilt when lost, and is never believed:
whatever it points to is checked in the session's own signed files.
"""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

_SCHEMA = """
CREATE TABLE IF NOT EXISTS held (key TEXT, session TEXT, UNIQUE (key, session) ON CONFLICT REPLACE);
CREATE INDEX IF NOT EXISTS by_session ON held (session);
"""


class KeyIndex:
    def __init__(self, path: Path, scan: Callable[[], Iterable[tuple[str, str]]]) -> None:
        """`scan` gives every (key, session name) in the store."""
        self._path = path
        self._scan = scan

    def holders(self, keys: Iterable[str]) -> list[str]:
        """The sessions that have any of the keys, latest first."""
        query = "SELECT rowid, session FROM held WHERE key = ? ORDER BY rowid DESC LIMIT 20"
        rows = self._execute(query, [(key,) for key in keys])
        return list(dict.fromkeys(str(session) for _, session in sorted(rows, reverse=True)))

    def add(self, keys: Iterable[str], session: str) -> None:
        self._execute("INSERT INTO held VALUES (?, ?)", [(key, session) for key in keys])

    def forget(self, sessions: Iterable[str]) -> None:
        self._execute("DELETE FROM held WHERE session = ?", [(session,) for session in sessions])

    def _execute(self, statement: str, rows: Sequence[Sequence[str]]) -> list[tuple[int, str]]:
        for _ in range(2 if rows and self._path.parent.is_dir() else 0):
            try:
                if self._path.is_symlink():
                    self._path.unlink()
                database = sqlite3.connect(self._path, timeout=60, isolation_level="IMMEDIATE")
                with closing(database), database:
                    self._prepare(database)
                    return [found for row in rows for found in database.execute(statement, row)]
            except sqlite3.Error:
                # Damaged, or out of space. Without the file, the next use starts again from the tree.
                with suppress(OSError):
                    self._path.unlink()
        return []

    def _prepare(self, database: sqlite3.Connection) -> None:
        # The overwriting is for sessions' names, whose labels come from users' file names.
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            self._path.chmod(0o600)
            database.executescript(_SCHEMA)
            with database:
                database.executemany("INSERT INTO held VALUES (?, ?)", self._scan())
            database.execute("PRAGMA user_version = 1")
