"""Read a settings file. It imports little, because finding the store needs it too."""

import json
import tomllib
from pathlib import Path
from typing import Any

from fga.errors import InputError
from fga.folders import config_folder


def user_file() -> Path:
    return config_folder() / "fga.toml"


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
