"""CSV and TSV as a Markdown table, so that every part of it can be given the column names."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO

from fga.readers.file import SIZE_LIMIT, File
from fga.readers.formats.writing import pipe_rows
from fga.sources.layout import column_names
from fga.sources.source import Source

_SUFFIXES = (".csv", ".tsv", ".tab")
_SAMPLE = 64_000

Row = tuple[int, list[str]]
"""Its first line in the file, and its cells."""


def read(file: File) -> Source | None:
    is_named = file.suffix in _SUFFIXES
    if not is_named and not (file.suffix in ("", ".txt") and column_names(file.text)):
        return None
    csv.field_size_limit(SIZE_LIMIT)
    text = re.sub(r"\Asep=.?\n", "\n", file.text)  # a line for Excel alone
    delimiter = max("\t;,|", key=lambda each: _regularity(text, each))
    count, width = _regularity(text, delimiter)
    # Without a name to go by: prose has commas too, and settings have tabs.
    if not count or not (is_named or width > 2 or (count >= 8 and delimiter != "\t")):
        return None
    try:
        rows = list(_rows(text, delimiter, strict=True))
    except csv.Error:  # a stray quotation mark would swallow the rows after it
        if is_named:
            file.notes.append(f"{file.name} has a stray quotation mark, so it was read as plain text.")
        return None
    header = _header_row(rows)
    titles = [(number, " ".join(" ".join(cells).split())) for number, cells in rows[:header]]
    numbers = [number for number, _ in (*titles, *titles[-1:], rows[header], *rows[header:])]
    lines = [*(title for _, title in titles), *[""] * bool(titles), *pipe_rows([cells for _, cells in rows[header:]])]
    return Source(file.name, "\n".join(lines), tuple((number, "") for number in numbers))


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    for cells in reader:
        if any(cells):
            yield line, cells
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows have the most common number of columns, and that number."""
    widths = Counter(len(cells) for _, cells in _rows(text[:_SAMPLE], delimiter, strict=False) if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _header_row(rows: list[Row]) -> int:
    """A title or a note above the column names fills fewer columns than the table does."""
    filled = [max(index for index, cell in enumerate([" ", *cells]) if cell) for _, cells in rows[:100]]
    [(usual, _)] = Counter(reversed(filled)).most_common(1)
    return next((index for index, count in enumerate(filled) if count >= max(2, 0.7 * usual)), 0)
