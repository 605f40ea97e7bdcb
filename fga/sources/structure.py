"""Who speaks, on which day, and under which headings and column names, at each point of a text."""

import csv
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import TypeVar
from weakref import WeakKeyDictionary

from fga.sources import layout, speakers
from fga.sources.source import Source
from fga.text import regex
from fga.text.dates import DATE

_T = TypeVar("_T")

_TABLE = regex(r"^(?=.*\|)(.+)\n(?=.*\|)(?=.*-)[ :|-]++$(?:\n(?=.*\|).+)*+", re.MULTILINE)
# A line that is a date and little else, or an entry of a timeline that opens with its date and time.
_DATE_LINE = regex(
    rf"^[-*_|\[ ]{{0,6}}+(?:(?:date|datum|fecha|when|sent)[*:]+ +)?"
    r"(?:[^\W\d]+day,? |(?:mon|tue|wed|thu|fri|sat|sun),? )?"
    rf"(?P<date>{DATE.pattern})(?:[-*_:.\] ]*$|[-–,T*| ]{{1,5}}(?:at )?\d\d?:\d\d)",
    re.MULTILINE | re.IGNORECASE,
)


class Structure:
    """Each part is worked out when it is first asked for."""

    def __init__(self, source: Source) -> None:
        # The source itself is not kept, or it would never leave the table below.
        self._text, self._date = source.text, source.date
        self._is_log = source.is_digest
        self._is_read_speech = source.kind == "speech" and bool(source.marks)
        timed = (row for row, (_, time) in enumerate(source.marks) if time and self._is_read_speech)
        self._first_timed = next((source.line_starts[row] for row in timed), None)

    @cached_property
    def paragraphs(self) -> list[layout.Block]:
        return list(layout.paragraphs(self._text, is_prose=self._is_log or self._is_read_speech))

    @cached_property
    def turns(self) -> list[speakers.Turn]:
        if self._first_timed is not None:
            return speakers.lines(self._text, self._first_timed)
        return [] if self._is_log else speakers.turns(self._text)

    @cached_property
    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    def speaker(self, offset: int) -> str | None:
        index = bisect_right(self.turns, offset, key=itemgetter(0)) - 1
        return self.turns[index].speaker if index >= 0 and offset < self.turns[index].end else None

    def headings(self, offset: int) -> tuple[str, ...]:
        return _in_force(self._sections, offset, ())

    def date(self, offset: int) -> str:
        return _in_force(self._dates, offset, self._date)

    def table_header(self, offset: int) -> str:
        return _in_force(self._tables, offset, "")

    @cached_property
    def _headings(self) -> list[layout.SectionTitle]:
        return layout.headings(self._text, self.paragraphs)

    @cached_property
    def _sections(self) -> list[tuple[int, tuple[str, ...]]]:
        sections = []
        open_at: dict[int, str] = {}
        for start, level, title in self._headings:
            if title not in self.speakers:
                open_at = {each: name for each, name in open_at.items() if each < level} | {level: title}
                sections.append((start, tuple(open_at.values())))
        return sections

    @cached_property
    def _dates(self) -> list[tuple[int, str]]:
        in_headings = [(start, date[0]) for start, _, title in self._headings if (date := DATE.search(title))]
        return sorted(in_headings + [(line.start(), line["date"]) for line in _DATE_LINE.finditer(self._text)])

    @cached_property
    def _tables(self) -> list[tuple[int, str]]:
        tables = _TABLE.finditer(self._text) if "|" in self._text else ()
        edges = [edge for table in tables for edge in ((table.end(1) + 1, table[1]), (table.end(), ""))]
        return edges or ([(len(header) + 1, header)] if (header := column_names(self._text)) else [])


def column_names(text: str) -> str:
    """The first line, if the text is CSV or the like."""
    lines = text[:20000].split("\n")[:30]
    for delimiter in ",;\t" if len(lines) > 2 else "":
        names, *rows = csv.reader(lines, delimiter=delimiter)
        are_names = len(names) > 1 and all(re.fullmatch(r"(?:[^\W\d][^:=]{0,40})?(?<![.?!])", name) for name in names)
        if are_names and sum(len(row) == len(names) for row in rows) > 0.8 * len(rows):
            return lines[0]
    return ""


def _in_force(changes: Sequence[tuple[int, _T]], offset: int, default: _T) -> _T:
    index = bisect_right(changes, offset, key=itemgetter(0))
    return changes[index - 1][1] if index else default


_KNOWN: WeakKeyDictionary[Source, Structure] = WeakKeyDictionary()


def structure_of(source: Source) -> Structure:
    if source not in _KNOWN:
        _KNOWN[source] = Structure(source)
    return _KNOWN[source]
