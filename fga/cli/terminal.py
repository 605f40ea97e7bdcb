"""Results go to stdout and messages to stderr. Whatever is printed is text, never markup or an escape."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from textwrap import TextWrapper
from typing import TYPE_CHECKING, TextIO

import orjson

from fga.text import printable

if TYPE_CHECKING:
    from rich.console import Console


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def say_prose(text: str) -> None:
    say(_wrapped(text, sys.stdout))


def note(text: str) -> None:
    print(_wrapped(printable(text), sys.stderr), file=sys.stderr, flush=True)


def _wrapped(text: str, stream: TextIO) -> str:
    """Broken between words for a terminal. Paths stay whole, so that they can be copied."""
    if not stream.isatty():
        return text
    wrapper = TextWrapper(columns(), subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.split("\n")))


def columns() -> int:
    return shutil.get_terminal_size().columns


def say_json(value: object) -> None:
    say(orjson.dumps(value, default=lambda path: printable(str(path))).decode())


def console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=stream, markup=False, highlight=False, emoji=False)


def say_markdown(text: str) -> None:
    if not sys.stdout.isatty():
        say(text.rstrip("\n"))
        return
    from rich.markdown import Markdown

    console(sys.stdout).print(Markdown(printable(text), hyperlinks=False))


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """Whole lines for a file or a pipe. Cells are wrapped only in a terminal that is too narrow for them."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if not sys.stdout.isatty() or sum(widths) + 2 * len(widths) <= columns():
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
        return
    from rich.table import Column, Table

    # A column of single words, such as names, is never broken.
    whole = [all(" " not in row[index] for row in cells[1:]) and width < 30 for index, width in enumerate(widths)]
    table = Table(
        *(Column(overflow="fold", no_wrap=each) for each in whole), box=None, pad_edge=False, show_header=False
    )
    for row in cells:
        table.add_row(*row)
    console(sys.stdout).print(table)


def fitted(text: str, width: int) -> str:
    """`text` on one line of exactly `width` cells, of which a Chinese character takes two."""
    line = " ".join(printable(text).split())
    if line.isascii():
        return line.ljust(width) if len(line) <= width else f"{line[: width - 1]}…"
    from rich.cells import cell_len, set_cell_size

    return set_cell_size(line, width) if cell_len(line) <= width else f"{set_cell_size(line, width - 1)}…"


def age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(int(seconds), 0)}s"


def file_size(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size, precision=0 if size < 10**9 else 1)
