"""The `fga` command: parse, call the library, render. Commands import the library late, to start quickly."""

import gc
import signal
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typer import Typer


def load_app() -> "Typer":
    """Each module registers its commands as it is imported, and --help lists them in that order."""
    for module in ("analysis", "sessions", "lineage", "tools"):
        import_module(f"fga.cli.{module}")
    from fga.cli.app import app

    return app


def main() -> None:
    gc.set_threshold(50_000)  # imports and long inputs make many objects, and next to no cycles

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A file or a pipe gets UTF-8 whatever the locale, as under cron or on Windows.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    # A closed terminal or a `kill` stops the run as Ctrl-C does, and so leaves no child process.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    load_app()(prog_name="fga")
