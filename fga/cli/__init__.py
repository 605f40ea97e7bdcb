"""The `fga` command: parse, call the library, render. Commands import the library late, to start quickly."""

import atexit
import gc
import signal
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typer import Typer


def load_app() -> "Typer":
    """Each module registers its commands as it is imported, and --help lists them in that order."""
    for module in (
        "analysis",
        "checking",
        "pattern",
        "asking",
        "findings",
        "tasks",
        "sessions",
        "stats",
        "lineage",
        "agents",
        "tools",
    ):
        import_module(f"fga.cli.{module}")
    from fga.cli.app import app

    return app


def main() -> None:
    gc.set_threshold(200_000)  # imports and long inputs make many objects, and next to no cycles
    atexit.register(gc.freeze)  # nor is it worth searching them for cycles on the way out

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A file or a pipe gets UTF-8 whatever the locale, as under cron or on Windows.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    # A closed terminal or a `kill` stops the run as Ctrl-C does, and so leaves no child process.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    _allow_open_files(10_240)  # the most that macOS grants
    app = load_app()
    from fga.cli.pattern import as_command

    sys.argv[1:] = as_command(sys.argv[1:])  # on Windows, Typer expands `*.md` only in arguments that it fetches itself
    app(prog_name="fga")


def _allow_open_files(count: int) -> None:
    """Each job has its pipes and its documents' locks, so --jobs 64 needs more than macOS's default of 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))
