"""The user's own folders and keys, and the one way in which fga writes a file."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

KEY_BYTES = 32


def config_folder() -> Path:
    return platformdirs.user_config_path("fga", appauthor=False)


def state_folder() -> Path:
    return platformdirs.user_state_path("fga", appauthor=False)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("fga", appauthor=False)


def stored_key(purpose: str) -> bytes:
    """One of the user's secret keys, or nothing if it is absent or damaged."""
    with suppress(FileNotFoundError):
        if len(key := (state_folder() / f"{purpose}.key").read_bytes()) == KEY_BYTES:
            return key
    return b""


def users_key(purpose: str) -> bytes:
    """As `stored_key`, but it is made on first use."""
    if key := stored_key(purpose):
        return key
    from filelock import FileLock

    path = state_folder() / f"{purpose}.key"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # several first runs must end up with one key
        if not stored_key(purpose):
            write_atomically(path, os.urandom(KEY_BYTES), durable=True)
    return stored_key(purpose)


def write_atomically(path: Path, data: bytes, *, durable: bool = False, private: bool = True) -> None:
    """Leave either the old file or the new one, whatever happens. `durable` also outlasts a power cut."""
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(
            temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)
        ) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            error.filename, error.filename2 = str(path), None
        raise
