"""From the name of a place, such as `notes.txt:12-18` or `talk.vtt 00:04:46`, back to the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from fga.sources import Source, Span, cut
from fga.sources.passages import PROSE_LENGTH
from fga.text import regex

BRACKETED = regex(r"\[((?:[^\[\]\n]|\[[^\[\]\n]{0,80}\]){3,300}+)\](?!\()")
"""What may be a citation. Only `Places` can tell, because `[localhost:8080]` has the same form."""

_LINES = regex(r":(\d{1,9})(?:-(\d{1,9}))?(?::(\d{1,9}))?")
_LABEL = regex(r" (?:\w+\.? \d|\d+[:-]\d)(?:[\d:. -]|sheet|row)*")
_ESCAPE = regex(r"\\([^\w\s]|_)")

_Key = tuple[int, ...]


class Places:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._sources = {source.name: source for source in sources}
        self._passages = cache(cut)
        self._keys: dict[tuple[str, bool], list[tuple[_Key, int]]] = {}

    def place_in(self, bracketed: str) -> str | None:
        """What stands between two brackets as a place, if it names a source. Markdown's escapes are undone."""
        return next((each for each in (bracketed, _ESCAPE.sub(r"\1", bracketed)) if self.split(each)), None)

    def split(self, place: str) -> tuple[Source, str] | None:
        """A place's source, and the rest: `:12-18` or ` p. 3`."""
        for gap in reversed(list(re.finditer("[: ]", place))):
            source, rest = self._sources.get(place[: gap.start()]), place[gap.start() :]
            if source and (_LINES.fullmatch(rest) or _LABEL.fullmatch(rest)):
                return source, rest
        return None

    def replace(self, text: str, change: Callable[[str], str]) -> str:
        """`text` with each citation, brackets and all, replaced by what `change` makes of its place."""
        return BRACKETED.sub(lambda each: change(place) if (place := self.place_in(each[1])) else each[0], text)

    def spans_at(self, place: str) -> list[Span]:
        """The text at a place: none if there is no such place, and several if, say, a caption's time comes twice."""
        if not (parts := self.split(place)):
            return []
        source, rest = parts
        if lines := _LINES.fullmatch(rest):
            first, last, column = int(lines[1]), int(lines[2] or lines[1]), int(lines[3] or 0)
            if source.marks:
                runs = list(self._runs(source, (first,), (last,), by_label=False))
            else:
                last = min(last, len(source.line_starts))
                runs = [(first - 1, last - 1)] if 0 < first <= last else []
        else:
            start, _, end = map(_numbers, rest.partition("-"))  # the end leaves out what it shares with the start
            runs, column = list(self._runs(source, start, start[: len(start) - len(end)] + end, by_label=True)), 0
        spans = (self._span(source, first, last, column) for first, last in runs)
        return [span for span in spans if span.start < span.end]

    def _span(self, source: Source, first: int, last: int, column: int) -> Span:
        starts = source.line_starts
        start = starts[min(first, len(starts) - 1)]
        end = starts[last + 1] - 1 if last + 1 < len(starts) else len(source.text)
        if column and (start := start + column - 1) < end:
            # A column says only where the text starts: at a passage, or at a sentence that it was narrowed to.
            passages = self._passages(source)
            index = bisect_right(passages, start, key=lambda passage: passage.start)
            is_passage = index and passages[index - 1].start == start
            end = min(end, passages[index - 1].end if is_passage else start + PROSE_LENGTH)
        return Span(source, start, end)

    def _runs(self, source: Source, first: _Key, last: _Key, *, by_label: bool) -> Iterator[tuple[int, int]]:
        """The first and last row of each stretch that goes from one mark to another. Marks need not ascend."""
        if (source.name, by_label) not in self._keys:
            keys = (_numbers(label) if by_label else (line,) for line, label in source.marks)
            self._keys[source.name, by_label] = sorted((key, row) for row, key in enumerate(keys))
        keyed = self._keys[source.name, by_label]

        def between(low: _Key, high: _Key) -> list[tuple[int, int]]:
            found = keyed[bisect_left(keyed, (low, 0)) : bisect_right(keyed, (high, len(keyed)))]
            return _unbroken(sorted(row for _, row in found))

        starts = [] if source.is_digest else between(first, first)  # a digest's place is its lowest and highest line
        # Each end goes with the nearest start before it, and each start with its first end.
        pairs: dict[int, int] = {}
        for end_from, end in between(last, last):
            if index := bisect_right(starts, end_from, key=lambda run: run[0]):
                pairs.setdefault(starts[index - 1][0], end)
        yield from pairs.items() or between(first, last)


def _numbers(label: str) -> _Key:
    return tuple(map(int, re.findall(r"\d{1,9}", label)))


def _unbroken(rows: Iterable[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for row in rows:
        runs.append((runs.pop()[0] if runs and runs[-1][1] == row - 1 else row, row))
    return runs
