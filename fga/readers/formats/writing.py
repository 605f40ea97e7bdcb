"""The Markdown that every converted document is written in."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain, repeat

from fga.readers.decoding import tidy
from fga.readers.file import File, Tally
from fga.sources.source import Source
from fga.text import regex

WIDEST_CELL = 64
"""In columns. A page may ask for thousands, to mean the whole row."""

_BOXES = str.maketrans({"☐": "[ ]", "☑": "[x]", "☒": "[x]"})
_PIPE = r"\|"
_BLANK_LINES = regex(r"\n{3,}")
_BOX_FIRST = regex(r"^(?=\[[ x]\] )", re.MULTILINE)


def box(is_ticked: bool) -> str:
    return "[x] " if is_ticked else "[ ] "


def raised(text: str) -> str:
    """Without a sign, ten to the sixth would read as 106."""
    return f"^{text}" if re.match(r"[-+\u2212]?\d", text) else text


def struck(text: str) -> str:
    return text.replace(text.strip(), f"~~{text.strip()}~~") if text.strip() else text


def pipe_rows(rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a table whose first row has the column names."""
    width = max(map(len, rows))
    header = [*rows[0], *[""] * (width - len(rows[0]))]
    return [
        f"| {' | '.join(' '.join(cell.split()).replace('|', _PIPE) for cell in row)} |"
        for row in (header, ["---"] * width, *rows[1:])
    ]


def table(grid: Iterable[Sequence[str | None]], file: File) -> str:
    """A table, or the paragraphs of one that only lays out a page. A cell that is None repeats the one above it."""
    rows, row, size = [], list[str](), Tally(file.name)
    for own in grid:
        row = [above if cell is None else cell for cell, above in zip(own, chain(row, repeat("")), strict=False)]
        size.add(sum(map(len, row)) + 3 * len(row))
        rows += [row] if "".join(row).strip() else []
    cells = [cell.strip() for row in rows for cell in row]
    if all(len(row) < 2 for row in rows) or any("\n| --- |" in cell or cell.count("\n\n") > 8 for cell in cells):
        return "\n\n".join(cells)
    return "\n".join(pipe_rows([[re.sub(r"^#+ ", "", cell.strip()) for cell in row] for row in rows]))


def finished(text: str) -> str:
    """Tidy, and with every check box that opens a line as an item of a task list."""
    text = re.sub(r"(\[[ x]\]) *", r"\1 ", text.translate(_BOXES)) if re.search(r"[☐☑☒]|\[[ x]\]  ", text) else text
    return _BOX_FIRST.sub("- ", _BLANK_LINES.sub("\n\n", tidy(text))).strip("\n")


def labelled(file: File, lines: Iterable[tuple[str, str]]) -> Source:
    """A source whose lines each have a label to be cited by, such as their page."""
    rows, marks, size = [], list[tuple[int, str]](), Tally(file.name)
    for number, (line, label) in enumerate(lines, 1):
        size.add(len(line))
        rows.append(line)
        marks.append((number, label))
    text = "\n".join(rows).rstrip("\n")
    return Source(file.name, text, tuple(marks[: text.count("\n") + 1]))


def iso_date(stated: object) -> str:
    """The date that a value opens with, if it is written year first. 01/02/2026 could be either of two."""
    parts = re.match(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)", str(stated))
    try:
        return date(*map(int, parts.groups())).isoformat() if parts else ""
    except ValueError:
        return ""
