"""From the name of a place, such as `notes.txt:12-18` or `talk.vtt 00:04:46`, back to the text, and the other way."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TypeVar

from fga.sources import Source, Span, cut
from fga.sources.passages import PROSE_LENGTH
from fga.text import regex

BRACKETED = regex(r"\[((?:[^\[\]\n]|\[[^\[\]\n]{0,80}\]){3,300}+)\](?!\()")
"""What may be a citation. Only `Places` can tell, because `[localhost:8080]` has the same form."""

_LINES = regex(r":(\d{1,9})(?:-(\d{1,9}))?(?::(\d{1,9}))?")
_LABEL = regex(r" (?:\w+\.? \d|\d+[:-]\d)(?:[\d:. -]|sheet|row)*")
_ESCAPE = regex(r"\\([^\w\s]|_)")

_Key = tuple[int, ...]
_T = TypeVar("_T")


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
                rows = self._rows(source, (first,), (last,), by_label=False)
            else:
                last = min(last, len(source.line_starts))
                rows = [(first - 1, last - 1)] if 0 < first <= last else []
        else:
            start, _, end = map(_numbers, rest.partition("-"))  # the end leaves out what it shares with the start
            rows, column = self._rows(source, start, start[: len(start) - len(end)] + end, by_label=True), 0
        spans = (self._span(source, first, last, column) for first, last in rows)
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

    def _rows(self, source: Source, first: _Key, last: _Key, *, by_label: bool) -> list[tuple[int, int]]:
        """The first and last row of each stretch that goes from one mark to another. Marks need not ascend."""
        if (source.name, by_label) not in self._keys:
            keys = (_numbers(label) if by_label else (line,) for line, label in source.marks)
            self._keys[source.name, by_label] = sorted((key, row) for row, key in enumerate(keys))
        keyed = self._keys[source.name, by_label]

        def between(low: _Key, high: _Key) -> list[tuple[int, int]]:
            found = keyed[bisect_left(keyed, (low, 0)) : bisect_right(keyed, (high, len(keyed)))]
            unbroken = runs(sorted(row for _, row in found), lambda run, row: run[-1] == row - 1)
            return [(run[0], run[-1]) for run in unbroken]

        starts = [] if source.is_digest else between(first, first)  # a digest's place is its lowest and highest line
        # Each end goes with the nearest start before it, and each start with its first end.
        pairs: dict[int, int] = {}
        for end_from, end in between(last, last):
            if index := bisect_right(starts, end_from, key=lambda run: run[0]):
                pairs.setdefault(starts[index - 1][0], end)
        return list(pairs.items()) or between(first, last)


def _numbers(label: str) -> _Key:
    return tuple(map(int, re.findall(r"\d{1,9}", label)))


def runs(items: Iterable[_T], goes_on: Callable[[list[_T], _T], bool]) -> list[list[_T]]:
    """The items in order, each with the run before it if that `goes_on` with it."""
    found: list[list[_T]] = []
    for item in items:
        if not (found and goes_on(found[-1], item)):
            found.append([])
        found[-1].append(item)
    return found


def whole(run: Sequence[Span]) -> Span:
    return Span(run[0].source, run[0].start, run[-1].end)


def places_of(spans: Iterable[Span]) -> list[str]:
    """The citations for a page."""
    return list(dict.fromkeys(whole(run).place for run in runs(spans, is_one_place)))


def is_one_place(run: Sequence[Span], span: Span) -> bool:
    """Spans that are a line or two apart, such as the turns of an exchange, are one place to a reader."""
    first, last, source = run[0], run[-1], span.source
    if source is not last.source or source.is_digest or span.start < last.end:  # a digest's lines lie far apart
        return False
    if source.row(span.start) == source.row(first.start) and span.place != first.place:
        return span.end - first.start <= PROSE_LENGTH  # a column names no more than that
    return source.row(span.start) - source.row(last.end - 1) <= 2
