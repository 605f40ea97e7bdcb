"""An Excel workbook as a table for each sheet, with its cells as Excel shows them, cited by sheet and row."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from fga.readers.decoding import tidy
from fga.readers.file import File, LeftOut, Tally
from fga.readers.formats.archive import Package
from fga.readers.formats.writing import labelled, pipe_rows
from fga.sources.source import Source
from fga.text import regex

_UNREAD = {"xl/media/": "pictures", "xl/charts/": "charts", "xl/comments": "comments", "xl/drawings/d": "shapes"}
_BUILT_IN = {22: "yyyy-mm-dd hh:mm", 44: '"$"#,##0.00;"$"(#,##0.00);"$"-', 47: "mm:ss.0"}
_BUILT_IN |= dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")
"""By their numbers: the dates that Excel shows in each region's own way, and two formats that openpyxl misspells."""
_TO_THE_MINUTE = regex(r"(?i)h\]?:mm(?!:s)")
_DOT_IN_DATE = regex(r'(?i)([dmy])\.(?=(?:[^"]*"[^"]*")*[^"]*$)')
"""xlfmt would drop it."""
_UNCALCULATED = regex(rb'<c (?![^<>]*t="str")[^<>]*+><f\b[^<>]*+>[^<]*+(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
_TRUE = ("1", "true")

Cells = dict[int, dict[int, str]]
"""Those that show something, by row and column."""


def read(file: File) -> Source | None:
    return labelled(file, _lines(file)) if "xl/workbook.xml" in file.parts else None


def _lines(file: File) -> Iterator[tuple[str, str]]:
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # about what it could not save again
    book, size = load_workbook(Package(file).checked(), read_only=True, keep_links=False), Tally(file.name)
    for number, sheet in enumerate(book.worksheets, 1):
        if sheet.sheet_state != "visible":
            file.left_out.add(f"the hidden sheet {sheet.title}")
        elif cells := _cells(sheet, size, file.left_out):
            yield from ((line, f"sheet {number} row {row}") for row, line in _table(sheet.title, cells, size))
    for folder, kind in _UNREAD.items():
        if any(part.startswith(folder) for part in file.parts):
            file.left_out.add(kind)


def _cells(sheet: Any, size: Tally, left_out: LeftOut) -> Cells:
    """A sheet's own rows would fill in every empty cell, and do not say what is hidden. Its parser does better."""
    from openpyxl.worksheet._reader import WorkSheetParser

    left_out.update("uncalculated formula" for _ in _UNCALCULATED.finditer(sheet._get_source().read()))
    parser, shown = WorkSheetParser(sheet._get_source(), sheet._shared_strings, data_only=True), _formatter(sheet)
    cells: Cells = {}
    for number, row in parser.parse():
        filled = {each["column"]: text for each in row if (text := shown(each["value"], each["style_id"]))}
        size.add(sum(map(len, filled.values())))
        if filled and parser.row_dimensions.pop(str(number), {}).get("hidden") in _TRUE:
            left_out["hidden row"] += 1
        elif filled:
            cells[number] = filled
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if text := cells.get(merged.min_row, {}).get(merged.min_col, ""):  # it is repeated in each of its rows
            size.add((merged.max_row - merged.min_row) * len(text))
            for number in cells.keys() & range(merged.min_row, merged.max_row + 1):
                cells[number][merged.min_col] = text
    hidden: set[int] = set()
    used = set[int]().union(*cells.values())
    for each in parser.column_dimensions.values():
        if each.get("hidden") in _TRUE:
            hidden.update(column for column in used if int(each["min"]) <= column <= int(each["max"]))
    left_out.update("hidden column" for _ in hidden)
    return {number: {at: row[at] for at in row.keys() - hidden} for number, row in cells.items() if row.keys() - hidden}


def _formatter(sheet: Any) -> Callable[[object, int], str]:
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.utils.escape import unescape
    from xlfmt import format_value

    @cache
    def code_of(style: int) -> str:
        cell = ReadOnlyCell(sheet, 1, 1, None, style_id=style or 0)
        return _BUILT_IN.get(cell.style_array.numFmtId) or _DOT_IN_DATE.sub(r"\1\\.", cell.number_format)

    @lru_cache(10_000, typed=True)
    def shown(value: object, code: str) -> str:
        if isinstance(value, float) and _TO_THE_MINUTE.search(code):  # Excel drops the seconds, and xlfmt rounds
            value = round(value * 86_400) // 60 / 1440
        if code not in ("General", "@") or isinstance(value, bool):  # these may shorten a number, whose digits matter
            with suppress(Exception):  # a format that it cannot follow leaves the plain value
                value = format_value(value, code, date1904=sheet.parent.epoch.year == 1904)
        return f"{value:.15g}" if isinstance(value, float) else _one_line(unescape(str(value)))

    return lambda value, style: "" if value is None else shown(value, code_of(style))


def _table(title: str, cells: Cells, size: Tally) -> list[tuple[int, str]]:
    """Each with its row. The rows of one cell above a table are its titles, and not its column names."""
    numbers = list(cells)
    start = next((index for index, number in enumerate(numbers) if len(cells[number]) > 1), len(numbers))
    lines = [(numbers[0], f"# {_one_line(title)}"), (numbers[0], "")]
    lines += [(number, line) for number in numbers[:start] for line in (*cells[number].values(), "")]
    if rows := numbers[start:]:
        columns = sorted(set[int]().union(*(cells[number] for number in rows)))
        size.add(3 * len(columns) * len(rows))
        table = pipe_rows([[cells[number].get(column, "") for column in columns] for number in rows])
        lines += zip([rows[0], *rows, rows[-1]], [*table, ""], strict=True)
    return lines


def _one_line(text: str) -> str:
    return " ".join(tidy(text).split())
