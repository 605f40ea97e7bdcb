"""The user's own folders, keys and settings file, and the one way in which fga writes a file."""

import json
import os
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from fga.errors import InputError

KEY_BYTES = 32


def user_file() -> Path:
    return platformdirs.user_config_path("fga", appauthor=False) / "fga.toml"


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
        with open(temporary, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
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


def read_table(path: Path) -> dict[str, Any]:
    """TOML or JSON, in any Unicode encoding. A key may be spelt as its flag is, with dashes."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))  # also finds the BOM that Windows editors add
        is_json = path.suffix == ".json" or text.lstrip().startswith("{")
        table = json.loads(text) if is_json else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML or JSON: {error}.", "Mend it there.") from None
    if not isinstance(table, dict):
        raise InputError(f"{path} is not a JSON object.", 'Write it as {"agents": [...]}.')
    return {key.replace("-", "_"): value for key, value in table.items()}
