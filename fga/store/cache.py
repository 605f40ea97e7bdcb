"""Reuse across a store. There is no shared copy: every session holds what it used, so cleaning is whole."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from fga.errors import FgaError
from fga.store import integrity, names
from fga.store.index import KeyIndex
from fga.store.listing import last_work, parse_info
from fga.store.schema import Labels, Record
from fga.store.session import Session, unseal
from fga.store.store import Store
from fga.store.trees import DiskTree


class Cache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.index = KeyIndex(store.private / "index.sqlite", self._scan)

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
                if session.info.workflow.fingerprint == fingerprint and not integrity.problems(session):
                    return session.name
        return None

    def announce(self, session: Session, keys: Collection[str]) -> None:
        """Call it before writing: a stale entry is harmless, and a missing one costs a call."""
        if session.tree.folder:
            self.index.add(keys, session.name)

    def announce_all(self, session: Session) -> None:
        self.announce(session, list(self._keys(session.name)))

    def _holders(self, keys: Collection[str]) -> Iterator[DiskTree]:
        for name in filter(names.SESSION_NAME.fullmatch, self.index.holders(keys)):
            yield DiskTree(self._store.root / name)

    def _scan(self) -> Iterator[tuple[str, str]]:
        for name in sorted(self._store.session_names(), key=lambda name: last_work(self._store.root / name)):
            yield from ((key, name) for key in self._keys(name))

    def _keys(self, name: str) -> Iterator[str]:
        tree = DiskTree(self._store.root / name)
        yield from (path.stem for path in tree.folder.glob("calls/*.json"))
        if labels := unseal(tree, names.LABELS, Labels, None):
            yield from labels.labels
        with suppress(FgaError, OSError, TypeError, KeyError):
            if fingerprint := parse_info(tree.read(names.INFO), name)["workflow"]["fingerprint"]:
                yield str(fingerprint)
