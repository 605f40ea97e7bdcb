"""Results go to stdout and messages to stderr. Whatever is printed is text, never markup or an escape."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from fga.text import printable

if TYPE_CHECKING:
    from rich.console import Console


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    import orjson

    say(orjson.dumps(value, default=lambda path: printable(str(path))).decode())


def console(stream: TextIO) -> "Console":
    from rich.console import Console

    is_terminal = stream.isatty()
    width = None if is_terminal else 10_000  # a file or a pipe gets whole lines
    return Console(file=stream, markup=False, highlight=False, emoji=False, force_terminal=is_terminal, width=width)


def say_markdown(text: str) -> None:
    if not sys.stdout.isatty():
        say(text.rstrip("\n"))
        return
    from rich.markdown import Markdown

    console(sys.stdout).print(Markdown(printable(text), hyperlinks=False))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Column, Table

    columns = (Column(title, overflow="fold", no_wrap=not index) for index, title in enumerate(header))
    table = Table(*columns, box=None, pad_edge=False, show_header=any(header))
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    screen = console(sys.stdout)
    with screen.capture() as captured:
        screen.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(int(seconds), 0)}s"


def file_size(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"
