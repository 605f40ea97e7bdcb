"""Citations name places, such as `notes.txt:12-18` or `talk.vtt 00:04:46`, which lead back to the text.

Inside one call they are numbers, so that an edit elsewhere in the input does not change its prompt.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from fga.sources import Passage, Source, Span, cut
from fga.sources.passages import PROSE_LENGTH
from fga.text import regex

BRACKETED = regex(r"\[((?:[^\[\]\n]|\[[^\[\]\n]{0,80}\]){3,300}+)\](?!\()")
"""What may be a citation. Only `Places` can tell, because `[localhost:8080]` has the same form."""

_LINES = regex(r":(\d{1,9})(?:-(\d{1,9}))?(?::(\d{1,9}))?")
_LABEL = regex(r" (?:\w+\.? \d|\d+[:-]\d)(?:[\d:. -]|sheet|row)*")
_ESCAPE = regex(r"\\([^\w\s]|_)")

_CODE = (
    r"^[ \t]*(?P<fence>```|~~~)[^`\n]*\n[\s\S]*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)"
)
_QUOTE = r'(?<!\w)"(?=\S)[^"\n]+"|“[^“”\n]+”|„[^„“”\n]+[“”]|«[^«»\n]+»|「[^「」\n]+」'
_NUMBER = r"(?:(?i:(?:passage|source)s?:? |p|#)?\d{1,6})"
_DASH = "[-\u2010-\u2014]"
_LIST = rf"{_NUMBER}(?:\s*(?:(?:, )?and|[,;]|{_DASH})\s*{_NUMBER})*"
_NUMBERS = rf"\\?[\[【]\^?{_LIST}(?:†[^\]】\n]{{0,80}})?\\?[\]】](?:\(#[\w-]*\))?"
_IN_WORDS = rf"\((?i:(?:see |sources?: )?(?=passage)){_LIST}\)"
_AS_CODE = r"`\[\d{1,6}\]`(?=\.?$)"
# `list[0]` is not a citation, but `word[3].` at the end of a finding is.
_NO_INDEX = r"(?<![A-Za-z0-9_])|(?!\[)|(?=(?:\[[^\[\]\n]*\])+(?:[.,;]|$))"
# Code and quotations come first in the pattern, so that the `[80, 443]` in them is left alone.
_CITATION = regex(
    rf"(?P<literal>(?!{_AS_CODE})(?:{_CODE})|{_QUOTE})|(?P<space> ?)"
    rf"(?:(?P<numbers>(?:{_NO_INDEX}){_NUMBERS}(?!\()|{_IN_WORDS}|{_AS_CODE})|(?P<bracketed>{BRACKETED.pattern}))",
    re.MULTILINE,
)
_ANY_BRACKETS = regex(r"\[[^\[\]\n]{1,300}\]")
_ROWS = r"(?:(?!```).*\n)*"
# Models often put a whole reply in a fence. One that is labelled as Markdown may have a word before and after.
_WRAPPED = regex(
    rf"(?:({_ROWS})```(?:markdown|md)|```(?=[\s\S]*```\n\Z))\n({_ROWS}(?:```\w+\n{_ROWS}```\n{_ROWS})*)```\n({_ROWS})"
)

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


class Numbering:
    """The numbers that one call uses for passages, and for the places that earlier outputs cite."""

    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self._places = Places(sources)
        self._numbers: dict[Passage | str, int] = {}

    def number(self, target: Passage | str) -> int:
        return self._numbers.setdefault(target, len(self._numbers) + 1)

    def place_of(self, number: int) -> str | None:
        target = next((target for target, own in self._numbers.items() if own == number), None)
        return target.place if isinstance(target, Passage) else target

    def to_numbers(self, text: str) -> str:
        """An earlier output, ready for a prompt."""

        def renumber(match: re.Match[str]) -> str:
            if place := self._place(match):
                return f"{match['space']}[{self.number(place)}]"
            # A stock pattern's own footnote must not pass for a citation.
            return f"{match['space']}({_listed(match['numbers'])})" if match["numbers"] else match[0]

        return _CITATION.sub(renumber, text)

    def to_places(self, reply: str) -> tuple[str, int]:
        """A reply with places for its numbers, and the count of citations removed as never given."""
        targets = dict(enumerate(self._numbers, 1))
        removed = 0
        reply = unwrapped(reply)
        texts = [target.text for target in targets.values() if isinstance(target, Passage)]
        brackets = [found for text in texts for found in _ANY_BRACKETS.finditer(text)]
        copied = {found[0] for found in brackets}
        own_marks = {_with_word(found.string, *found.span()) for found in brackets} - copied

        def place(match: re.Match[str]) -> str:
            nonlocal removed
            if not match["numbers"]:
                # A call is given numbers, never places.
                made_up = bool(self._place(match)) and match["bracketed"] not in copied
                removed += made_up
                return "" if made_up else match[0]
            numbers = sorted(set(_expand(_listed(match["numbers"]), len(targets))))
            cited = [targets.get(number) for number in numbers]
            # The input's own "[443]", a paper's "Jones [2]" or a footnote's "March.[2]".
            is_copied = None in cited and match[0].strip(" `") in copied
            if is_copied or _with_word(reply, *match.span("numbers")) in own_marks:
                return match[0]
            removed += cited.count(None)
            places = dict.fromkeys(_joined(filter(None, cited)))
            space = "" if not places or (reply[match.start() - 1] in "*_(" and not match["space"]) else " "
            return space + " ".join(f"[{each}]" for each in places)

        return _CITATION.sub(place, reply).strip(), removed

    def _place(self, match: re.Match[str]) -> str | None:
        return self._places.place_in(match["bracketed"][1:-1]) if match["bracketed"] else None


def unwrapped(reply: str) -> str:
    wrapped = _WRAPPED.fullmatch(reply + "\n")
    return "".join(wrapped.groups("")) if wrapped else reply


def _listed(citation: str) -> str:
    """Its numbers, without the brackets and whatever else a model puts around them."""
    return re.sub(r"†.*|\(#.*", "", citation).strip("`\\[]【】()")


def _expand(numbers: str, count: int) -> Iterator[int]:
    for first, last in re.findall(rf"(\d+)(?:\s*{_DASH}\D*(\d+))?", numbers):
        # However far a range overshoots, that is one bad citation.
        yield from range(int(first), max(int(first), min(int(last or first), count + 1)) + 1)


def _with_word(text: str, start: int, end: int) -> str:
    """Brackets together with the word before them on their line."""
    word, _, _ = text[max(start - 30, 0) : start - 1][::-1].replace("\n", " ").partition(" ")
    return word[::-1] + text[start - 1 : end] if start and word and text[start - 1] != "\n" else text[start:end]


def _joined(targets: Iterable[Passage | str]) -> list[str]:
    """Their places, with neighbouring passages as one, so that `[3-5]` becomes one place."""
    runs: list[Passage | str] = []
    for target in targets:
        last = runs[-1] if runs else None
        if isinstance(last, Passage) and isinstance(target, Passage) and _can_join(last, target):
            runs[-1] = Passage(last.source, last.start, target.end)
        else:
            runs.append(target)
    return [run if isinstance(run, str) else run.place for run in runs]


def _can_join(first: Passage, second: Passage) -> bool:
    """A column cannot say where a place ends, and a log's digest is not in the order of its lines."""
    is_one_line = first.source.row(first.start) == first.source.row(second.end - 1)
    return (
        first.is_followed_by(second) and not first.source.is_digest and (not is_one_line or first.place == second.place)
    )
