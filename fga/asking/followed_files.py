"""The files that a session's questions are about. They are read afresh for each question."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote_to_bytes

import orjson

from fga.asking.coverage import Readable
from fga.errors import InputError
from fga.folders import write_atomically
from fga.ledger.dates import full_date
from fga.masking import Masker
from fga.readers import folders
from fga.readers.folders import InputFile
from fga.report import output_folder
from fga.sources import Passage, Source, cut
from fga.store import names
from fga.store.session import Session
from fga.store.store import Store
from fga.text import plural, shorten

_Notice = Callable[[str], None]
_NOTES = (".md", ".markdown", ".txt")
_PARSED_AT_ONCE = 400_000
"""Bytes of notes. Past that, a note is searched as it is on disk, and parsed only if it may hold the answer."""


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

    def read(self, store: Store, confined_to: Path | None, masker: Masker, say: _Notice) -> list[Readable]:
        """Oldest first. A secret that one file gives away is masked in all."""
        found = self._find(store, confined_to)
        items, notices = self._items(found.documents, masker, say, alone=bool(confined_to))
        for notice in filter(None, [found.notice, *notices]):
            say(masker.without_secrets(notice))
        return sorted(items, key=lambda item: (item.date, item.name))

    def _find(self, store: Store, confined_to: Path | None) -> folders.Listing:
        def is_outside(path: Path) -> bool:
            return confined_to is not None and not Path(os.path.realpath(path)).is_relative_to(confined_to)

        paths = list(map(Path, self.paths))
        if any(map(is_outside, paths)):
            raise InputError("Those files are not inside the project folder.", "Ask about them in a terminal.")
        return folders.find(paths, [store.root], lambda path: is_outside(path) or output_folder.wrote(path))

    def _items(
        self, documents: Sequence[InputFile], masker: Masker, say: _Notice, *, alone: bool
    ) -> tuple[list[Readable], list[str]]:
        def later(document: InputFile) -> list[Passage]:
            try:
                return cut(masker.source(self._source(document, alone=alone)))
            except InputError as error:
                say(masker.without_secrets(f"Left out: {error.message}"))
                return []

        raw = {} if self.encoding else {each: text for each in documents if (text := _note(each))}
        if sum(map(len, raw.values())) <= _PARSED_AT_ONCE:
            raw = {}
        masker.without_secrets("\n".join(raw.values()))  # to learn them
        parsed, faults = [], []
        for document in (each for each in documents if each not in raw):
            try:
                parsed.append(self._source(document, alone=alone))
            except InputError as error:
                faults.append(error)
        if not parsed and not raw:
            raise faults[0]
        notices = (
            [f"Left out {plural(len(faults), 'file')}. {shorten(' '.join(each.message for each in faults), 600)}"]
            if faults
            else []
        )
        items = [Readable(each.name, text, _date_of(each), partial(later, each)) for each, text in raw.items()]
        return [*items, *map(Readable.of, masker.sources(parsed))], notices + [each.notice for each in parsed[:3]]

    def _source(self, document: InputFile, *, alone: bool) -> Source:
        source = document.read(self.encoding, every_line=self.every_line, alone=alone)
        return replace(source, date=source.date or _date_of(document))


def _note(document: InputFile) -> str:
    """The text of a small file that is sure to be readable as it is."""
    with suppress(OSError, ValueError):
        is_note = document.path.suffix.lower() in _NOTES and not document.leads_outside
        if is_note and document.path.stat().st_size < _PARSED_AT_ONCE:
            text = document.path.read_bytes().decode()
            return "" if "\0" in text else text
    return ""


def _date_of(document: InputFile) -> str:
    """The date in a file's name or folders, else the day on which it last changed."""
    with suppress(OSError, ValueError, OverflowError):
        return full_date(document.name) or date.fromtimestamp(os.path.getmtime(document.path)).isoformat()
    return ""
