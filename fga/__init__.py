"""Turn a long, messy text into a report that can be checked. docs/api.md describes the public names.

They are listed in __init__.pyi and imported on first use, so that the `fga` command starts quickly.
"""

import ast
from importlib import import_module
from pathlib import Path

_IMPORTS = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
_MODULE_OF = {each.name: line.module for line in _IMPORTS if isinstance(line, ast.ImportFrom) for each in line.names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if module := _MODULE_OF.get(name):
        return getattr(import_module(module), name)
    raise AttributeError(f"module 'fga' has no attribute '{name}'")
