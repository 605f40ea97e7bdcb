"""A folder of sessions: find, open, add and lock them.

The schema is imported only when a session is opened, so that listing starts quickly.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fga.errors import FgaError, InputError
from fga.folders import cache_folder, read_table, state_folder, user_file, write_atomically
from fga.store import names
from fga.store.listing import SessionSummary, is_pinned, last_work, summarize
from fga.store.locks import SessionLocks
from fga.store.signing import Signer
from fga.store.trees import DiskTree
from fga.text import digest, slug

if TYPE_CHECKING:
    from fga.store.session import Session

_PRIVATE = ".fga"
"""The folder in a store for what is not a session: locks, the index and half-made sessions."""
_POINTER = "current-session"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.private = root / _PRIVATE
        self.partial = self.private / "partial"
        """Sessions on their way in or out. A rename makes them appear or vanish whole."""
        self.locks = SessionLocks(self.private / "live")
        self.signer = Signer()
        for folder in (self.private, self.partial, self.private / "live"):
            if folder.is_symlink():  # never fga's own, and it would lead writes out of the store
                folder.unlink()

    @classmethod
    def at(cls, cache_dir: str | Path | None = None) -> "Store":
        """The store for a new analysis, which may not exist yet."""
        here = Path.cwd()
        # ~/.cache/sessions belongs to other programs.
        if _chosen_or_above(cache_dir) or here == Path.home().resolve() or not os.access(here, os.W_OK):
            return cls.nearest(cache_dir)
        root = here / ".cache" / "sessions"
        if root.is_symlink():
            raise InputError(f"{root} is a link to something that is no store.", "Remove it, or use --cache-dir.")
        return cls(root)

    @classmethod
    def nearest(cls, cache_dir: str | Path | None = None) -> "Store":
        """Where existing sessions are looked for: in a folder that has no store, the user's own."""
        return cls(_chosen_or_above(cache_dir) or cache_folder() / "sessions")

    def others(self) -> list["Store"]:
        """The other stores that this user has written to, and that are still there."""
        roots: dict[Path, Path] = {}
        for entry in (entry for registry in _registries() for entry in registry.glob("[!.]*")):
            with suppress(OSError):
                if is_store(root := Path(os.fsdecode(entry.read_bytes()))):
                    roots[root.resolve()] = root
        return [Store(root) for real, root in sorted(roots.items()) if real != self.root.resolve()]

    def prepare(self) -> None:
        """Make the store ready for writing, and list it among the user's."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.root.chmod(0o700)
            for folder in (self.private, self.partial, self.private / "live"):
                folder.mkdir(mode=0o700, exist_ok=True)
            if not (self.root / ".gitignore").exists():
                write_atomically(self.root / ".gitignore", b"# fga's sessions hold private text.\n*\n")
        except OSError as error:
            raise FgaError(f"Cannot use {self.root} as a store: {error.strerror}.", "Try --cache-dir.") from None
        for registry in _registries():
            if not (entry := registry / digest(os.fsencode(self.root).hex())[:16]).exists():
                write_atomically(entry, os.fsencode(self.root))

    def session_names(self, ending: str = "") -> list[str]:
        """Well-formed folders only: anything else in the store is not fga's."""
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.root) as entries:
            return [
                entry.name
                for entry in entries
                if entry.name.endswith(ending)
                and names.SESSION_NAME.fullmatch(entry.name)
                and entry.is_dir(follow_symlinks=False)
            ]
        return []

    def summaries(self, chosen: list[str] | None = None, *, everywhere: bool = False) -> list[SessionSummary]:
        """Latest work first."""
        current, live = self.current_id(), self.locks.live()
        every = self.session_names() if chosen is None else chosen
        found = [summarize(self.root, name, self.signer, current, live) for name in every]
        found += [each for store in self.others() for each in store.summaries()] if everywhere else []
        return sorted(found, key=lambda summary: summary.last_work, reverse=True)

    def pin(self, ref: str | None, *, pinned: bool) -> SessionSummary:
        """A pin is a file of its own, so it needs no lock, is not work, and stays out of branches and archives."""
        name = self.resolve(ref)
        if pinned:
            write_atomically(self.root / name / names.PIN, b"", durable=True)
        else:
            (self.root / name / names.PIN).unlink(missing_ok=True)
        return self.summaries([name])[0]

    def pass_on(self, earlier: str, later: str, open_tasks: int) -> None:
        """The later session takes the earlier one's place at the end of a series, and gets its pin too."""
        if earlier in self.session_names(earlier):
            (self.root / earlier / names.OPEN_TASKS).unlink(missing_ok=True)
            if is_pinned(f"{self.root}/{earlier}"):
                self.pin(later, pinned=True)
        write_atomically(self.root / later / names.OPEN_TASKS, str(open_tasks).encode())

    def current_id(self) -> str | None:
        with suppress(OSError, ValueError):
            return (self.root / _POINTER).read_text("utf-8-sig").strip() or None
        return None

    def make_current(self, name: str | None) -> None:
        if name:
            write_atomically(self.root / _POINTER, names.id_of(name).encode())
        else:
            (self.root / _POINTER).unlink(missing_ok=True)

    def resolve(self, ref: str | None = None) -> str:
        """The name of the one session that a name, an id, a prefix of either or a label refers to."""
        given = ref or os.environ.get("FGA_SESSION")
        if not (ref := given or self.current_id()):
            raise InputError("There is no current session.", "Start one with `fga analyze FILE`, or name one.")
        if not given or names.SESSION_NAME.fullmatch(ref):
            matches = self.session_names(ref)
        else:
            label = slug(ref)
            matches = [
                name
                for name in self.session_names()
                if name.startswith(ref) or names.id_of(name).startswith(ref) or names.label_of(name) == label
            ]
        if not matches:
            raise InputError(f"No session matches '{ref}' in {self.root}.", "`fga session list` shows them.")
        if len(matches) > 1:
            matches.sort(key=lambda name: -last_work(self.root / name))
            ids = ", ".join(map(names.id_of, matches[:3]))
            raise InputError(f"'{ref}' matches {len(matches)} sessions.", f"Use an id. The latest are {ids}.")
        return matches[0]

    def latest(self, ref: str) -> str:
        """As `resolve`, but a label that weekly notes or repeated runs share means the newest finished session."""
        label = slug(ref)
        labelled = [name for name in self.session_names() if names.label_of(name) == label]
        finished = [each for each in self.summaries(labelled) if each.status == "complete"]
        return max(finished, key=lambda each: each.created).name if finished else self.resolve(ref)

    def open(self, ref: str | None = None, *, verified: bool = False) -> "Session":
        from fga.store.session import Session

        name = self.resolve(ref)
        session = Session.open(DiskTree(self.root / name), self.signer, name)
        if verified and (problems := session.problems()):  # work on top of an unchecked change would sign it
            hint = f"If you trust it as it is: fga session verify {session.id} --accept"
            raise FgaError(f"Session {session.id} fails its check ({problems[0]}).", hint)
        return session

    @contextmanager
    def edit(self, ref: str | None, task: str, *, verified: bool = True) -> Iterator["Session"]:
        """Open a session as its one writer."""
        name = self.resolve(ref)
        self.prepare()
        with self.locks.writing(names.id_of(name), task):
            yield self.open(name, verified=verified)

    def inspect(self, ref: str | None, task: str, *, verified: bool = True) -> AbstractContextManager["Session"]:
        """Open a session to read it whole. A store that cannot be written has no writer to keep out."""
        if os.access(self.root, os.W_OK):
            return self.edit(ref, task, verified=verified)
        return nullcontext(self.open(ref, verified=verified))

    @contextmanager
    def add(self, draft: "Session", task: str, taken: Callable[[str], bool] | None = None) -> Iterator["Session"]:
        """Take in a draft, whole or not at all, and hold it as its writer. A name that is taken is changed."""
        from fga.store.session import Session, resealed

        self.prepare()
        info = draft.info
        while self.session_names(draft.id) or (taken and taken(info.session_name)):
            info.session_name = names.new_name(info.workflow.label)
        with self.locks.writing(draft.id, task):
            staging = self.partial / draft.name
            shutil.rmtree(staging, ignore_errors=True)
            try:
                staging.mkdir(mode=0o700)
                staged = Session(DiskTree(staging), self.signer, info)
                for path in set(draft.tree.paths()) - {names.INFO}:
                    data = draft.tree.read(path)
                    staged.tree.write(path, resealed(data, self.signer) if names.SEALED.fullmatch(path) else data)
                staged.commit()
                staging.rename(self.root / draft.name)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
            yield Session(DiskTree(self.root / draft.name), self.signer, info)


def is_store(root: Path) -> bool:
    return os.path.isdir(root / _PRIVATE) or os.path.isfile(root / _POINTER)


def _chosen_or_above(cache_dir: str | Path | None) -> Path | None:
    if named := cache_dir or os.environ.get("FGA_CACHE_DIR") or _users_choice():
        return Path(named).expanduser().absolute() / "sessions"
    here, home = Path.cwd(), Path.home().resolve()
    roots = (folder / ".cache" / "sessions" for folder in (here, *here.parents) if folder != home)
    return next(filter(is_store, roots), None)


def _users_choice() -> str | None:
    """Not validated with the other settings, so that a mistake among them cannot stop a clean from cron."""
    with suppress(InputError):
        return str(read_table(user_file()).get("cache_dir") or "")
    return None


def _registries() -> set[Path]:
    # Cron does not have the shell's XDG_STATE_HOME, so the list is also kept where cron will look.
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/state"
    default = [Path.home() / usual / "fga"] if os.environ.get("XDG_STATE_HOME") else []
    return {folder / "stores" for folder in (state_folder(), *default)}
