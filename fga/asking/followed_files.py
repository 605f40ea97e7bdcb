"""The files that a session's questions are about. They are read afresh for each question."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote_to_bytes

import orjson

from fga.errors import InputError
from fga.folders import write_atomically
from fga.ledger.dates import full_date
from fga.masking import Masker
from fga.readers import folders
from fga.readers.folders import InputFile
from fga.report import output_files
from fga.sources import Source
from fga.store import names
from fga.store.session import Session
from fga.store.store import Store
from fga.text import plural, shorten


@dataclass(frozen=True)
class Followed:
    paths: tuple[str, ...]
    encoding: str | None
    every_line: bool

    @classmethod
    def by(cls, session: Session) -> Self | None:
        """The list is signed, and stays out of archives, so a stranger's session cannot make fga read a file."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            kept = dict(orjson.loads(Path(session.tree.folder or "", names.FOLLOWED).read_bytes()))
            if session.signer.check(kept) == "verified" and kept["session"] == session.name:
                paths = tuple(os.fsdecode(unquote_to_bytes(each)) for each in kept["paths"])
                return cls(paths, kept["encoding"], kept["every_line"])
        return None

    def keep_in(self, session: Session) -> None:
        if session.tree.folder:
            paths = [quote(os.fsencode(each)) for each in self.paths]  # a path need not be Unicode
            kept = vars(self) | {"paths": paths, "session": session.name}
            write_atomically(session.tree.folder / names.FOLLOWED, session.signer.seal(kept))

    def read(self, store: Store, confined_to: Path | None, masker: Masker, say: Callable[[str], None]) -> list[Source]:
        """Oldest first. A secret that one file gives away is masked in all."""
        found, sources, faults = self._find(store, confined_to), [], []
        for document in found.documents:
            try:
                source = document.read(self.encoding, every_line=self.every_line, alone=bool(confined_to))
                sources.append(replace(source, date=source.date or _date_of(document)))
            except InputError as error:
                faults.append(error)
        if not sources:
            raise faults[0]
        safe = masker.sources(sources)
        causes = shorten(" ".join(each.message for each in faults), 600)
        left_out = causes and f"Left out {plural(len(faults), 'file')}. {causes}"
        for notice in filter(None, [found.notice, left_out, *(each.notice for each in sources[:3])]):
            say(masker.without_secrets(notice))
        return sorted(safe, key=lambda source: (source.date, source.name))

    def _find(self, store: Store, confined_to: Path | None) -> folders.Listing:
        def is_outside(path: Path) -> bool:
            return confined_to is not None and not Path(os.path.realpath(path)).is_relative_to(confined_to)

        paths = list(map(Path, self.paths))
        if any(map(is_outside, paths)):
            raise InputError("Those files are not inside the project folder.", "Ask about them in a terminal.")
        return folders.find(paths, [store.root], lambda path: is_outside(path) or output_files.wrote(path))


def _date_of(document: InputFile) -> str:
    """The date in a file's name or folders, else the day on which it last changed."""
    with suppress(OSError, ValueError, OverflowError):
        return full_date(document.name) or date.fromtimestamp(os.path.getmtime(document.path)).isoformat()
    return ""
