"""The `fga` command: parse, call the library, render."""

import atexit
import gc
import re
import signal
import sys
from contextlib import suppress
from io import TextIOWrapper

from fga.cli.app import app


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
    sys.argv[1:] = as_command(sys.argv[1:])  # on Windows, Typer expands `*.md` only in arguments that it fetches itself
    app(prog_name="fga")


def as_command(arguments: list[str]) -> list[str]:
    """`fga -sp NAME -v=a:b` as `fga pattern -sp NAME -v a:b`. Any other command line stays as it is."""
    if arguments and arguments[0].partition("=")[0] in ("--debug", "--cache-dir"):  # these may precede any command
        count = 2 if arguments[0] == "--cache-dir" else 1
        return [*arguments[:count], *as_command(arguments[count:])]
    names_pattern = any(re.match(r"--pattern(?:=|$)|-[a-zA-Z]{0,3}p", each) for each in arguments)
    if arguments[:1] != ["pattern"]:
        if not names_pattern or not arguments[0].startswith("-"):
            return arguments
        arguments = ["pattern", *arguments]
    if "--help" in arguments or "-h" in arguments:
        return ["pattern", "--help"]
    split = (re.fullmatch(r"(-s?[a-zA-Z])=(.*)", each, re.DOTALL) or each for each in arguments)
    return [part for each in split for part in ([each] if isinstance(each, str) else each.groups())]


def _allow_open_files(count: int) -> None:
    """Each job has its pipes and its documents' locks, so --jobs 64 needs more than macOS's default of 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(count, hard)), hard))
