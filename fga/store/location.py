"""Where the store is, and which other stores this user has."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from fga.errors import InputError
from fga.folders import cache_folder, state_folder, write_atomically
from fga.settings.files import read_table, user_file
from fga.text import digest

PRIVATE = ".fga"
"""The folder in a store for what is not a session: locks, the index and half-made sessions."""
POINTER = "current-session"


def locate(cache_dir: str | Path | None = None) -> Path:
    """The store for a new analysis, which may not exist yet."""
    if found := _chosen_or_above(cache_dir):
        return found
    here = Path.cwd()
    # ~/.cache/sessions belongs to other programs.
    if here == Path.home().resolve() or not os.access(here, os.W_OK):
        return _users_own()
    root = here / ".cache" / "sessions"
    if root.is_symlink():
        raise InputError(f"{root} is a link to something that is not an fga store.", "Remove it, or use --cache-dir.")
    return root


def nearest(cache_dir: str | Path | None = None) -> Path:
    """As `locate`, but the user's own store where that would start a new one in the working directory."""
    return _chosen_or_above(cache_dir) or _users_own()


def is_store(root: Path) -> bool:
    return os.path.isdir(root / PRIVATE) or os.path.isfile(root / POINTER)


def register(root: Path) -> None:
    for registry in _registries():
        entry = registry / digest(os.fsencode(root).hex())[:16]
        if not entry.exists():
            write_atomically(entry, os.fsencode(root))


def known_stores() -> list[Path]:
    """Every store that this user has written to and that is still there."""
    roots = set()
    for registry in _registries():
        for entry in registry.glob("[!.]*"):
            with suppress(OSError):
                roots.add(Path(os.fsdecode(entry.read_bytes())))
    return sorted(filter(is_store, roots))


def _chosen_or_above(cache_dir: str | Path | None) -> Path | None:
    if named := cache_dir or os.environ.get("FGA_CACHE_DIR") or _users_choice():
        return Path(named).expanduser().absolute() / "sessions"
    here, home = Path.cwd(), Path.home().resolve()
    roots = (folder / ".cache" / "sessions" for folder in (here, *here.parents) if folder != home)
    return next(filter(is_store, roots), None)


def _users_own() -> Path:
    return cache_folder() / "sessions"


def _registries() -> set[Path]:
    # Cron does not have the shell's XDG_STATE_HOME, so the list is also kept where cron will look.
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/state"
    default = [Path.home() / usual / "fga"] if os.environ.get("XDG_STATE_HOME") else []
    return {folder / "stores" for folder in (state_folder(), *default)}


def _users_choice() -> str | None:
    """Not validated with the other settings, so that a mistake among them cannot stop a clean from cron."""
    with suppress(InputError):
        return str(read_table(user_file()).get("cache_dir") or "")
    return None
