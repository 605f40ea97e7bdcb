"""Who holds which session. A holder is live while it has its lock, which the system frees when it dies."""

import os
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from fga.errors import FgaError
from fga.folders import write_atomically


class BusyError(FgaError):
    """Another process is writing the session."""


class SessionLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def writing(self, session_id: str, task: str, patience: float = 2) -> AbstractContextManager[None]:
        """Be the session's one writer, or be told who is."""
        return self._hold(session_id, {"kind": "run", "session_id": session_id, "task": task}, patience)

    @contextmanager
    def attending(self, session_id: str, client: str) -> Iterator[None]:
        """Show a client as connected to a session. It keeps no writer out."""
        name = f"{session_id}-{secrets.token_hex(4)}"
        with self._hold(name, {"kind": "client", "session_id": session_id, "client": client}, 2):
            yield
        self.forget(name)

    def live(self) -> list[dict[str, Any]]:
        holders = []
        for path in sorted(self._folder.glob("*.json")) if not self._folder.is_symlink() else ():
            with suppress(OSError, ValueError, TypeError):
                if self._is_held(path.stem):
                    holders.append({"kind": "", "session_id": ""} | orjson.loads(path.read_bytes()))
        return holders

    def forget(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / f"{name}.lock").unlink()

    @contextmanager
    def _hold(self, name: str, details: dict[str, str], patience: float) -> Iterator[None]:
        from filelock import FileLock, Timeout

        card = self._folder / f"{name}.json"
        lock = FileLock(card.with_suffix(".lock"), mode=0o600, thread_local=False)
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            runs = (each for each in self.live() if each["session_id"] == name and each["kind"] == "run")
            who = next((f"`{run['task']}` (pid {run['pid']}, since {run['since']})" for run in runs), "another process")
            raise BusyError(f"Session {name} is in use by {who}.", "Wait for it, or work in a branch.") from None
        try:
            since = datetime.now(UTC).isoformat(timespec="seconds")
            with suppress(OSError):  # a full disk must not stop the clean that would empty it
                write_atomically(card, orjson.dumps(details | {"pid": os.getpid(), "since": since}))
            yield
        finally:
            with suppress(OSError):
                card.unlink()
            lock.release()

    def _is_held(self, name: str) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self._folder / f"{name}.lock", mode=0o600, timeout=0):
                (self._folder / f"{name}.json").unlink()  # its process died
        except Timeout:
            return True
        if "-" in name:  # a client's lock is never taken again
            self.forget(name)
        return False
