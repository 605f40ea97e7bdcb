"""The `fga` command: parse, call the library, render. Commands import the library late, to start quickly."""

import gc
import signal
import sys
from io import TextIOWrapper


def main() -> None:
    gc.set_threshold(50_000)  # imports and long inputs make many objects, and next to no cycles
    from fga.cli import analysis, lineage, sessions, tools  # noqa: F401  (each registers its commands)
    from fga.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="replace")
    # A closed terminal or a `kill` stops the run as Ctrl-C does, and so leaves no child process.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    app(prog_name="fga")
