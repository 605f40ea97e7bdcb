"""Who speaks, and under which headings and column names, at each point of a text."""

import re
from bisect import bisect_left, bisect_right
from weakref import WeakKeyDictionary

from fga.sources.source import Source
from fga.words import SPEAKER

_HEADING = re.compile(r"^[ \t]*```(?s:.*?)^[ \t]*```|^(#{1,6}) +(\S.{0,120})$", re.MULTILINE)
_TABLE = re.compile(r"^(\|.+)\n\|[ :|-]+(?:\n\|.*)*+", re.MULTILINE)


class Structure:
    def __init__(self, text: str) -> None:
        self._turns = [(turn.start(), turn[0][:-2]) for turn in SPEAKER.finditer(text)]
        self._tables = [(table.end(1), table.end(), table[1]) for table in _TABLE.finditer(text)]
        self._sections: list[tuple[int, tuple[str, ...]]] = []
        self._text = text
        open_at: dict[int, str] = {}
        for heading in _HEADING.finditer(text):
            if level := len(heading[1] or ""):
                open_at = {each: title for each, title in open_at.items() if each < level} | {level: heading[2]}
                self._sections.append((heading.start(), tuple(open_at.values())))

    @property
    def speakers(self) -> list[str]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(name for _, name in self._turns))

    def speaker(self, offset: int) -> str | None:
        index = bisect_right(self._turns, offset, key=lambda turn: turn[0]) - 1
        return (
            self._turns[index][1] if index >= 0 and self._text.find("\n", self._turns[index][0], offset) < 0 else None
        )

    def headings(self, offset: int) -> tuple[str, ...]:
        index = bisect_right(self._sections, offset, key=lambda section: section[0]) - 1
        return self._sections[index][1] if index >= 0 else ()

    def table_header(self, offset: int) -> str:
        index = bisect_left(self._tables, offset, key=lambda table: table[0]) - 1
        return self._tables[index][2] if index >= 0 and offset < self._tables[index][1] else ""


_KNOWN: WeakKeyDictionary[Source, Structure] = WeakKeyDictionary()


def structure_of(source: Source) -> Structure:
    if source not in _KNOWN:
        _KNOWN[source] = Structure(source.text)
    return _KNOWN[source]
