"""The sentences that an agent was given, and where among them a finding's words are."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import chain, islice
from operator import attrgetter

from fga.checks.language import language_of
from fga.checks.sentences import Sentence
from fga.checks.wording import unspelled
from fga.sources import Source, Span
from fga.sources.structure import structure_of
from fga.text.dates import DATE
from fga.text.ranker import Index
from fga.text.terms import key_terms

COMMON = 1000
"""A term in more sentences than this is no lead, which also bounds the work for one finding."""
LEADS = 30


class Corpus:
    """Nothing is split or indexed until a finding needs it."""

    def __init__(self, given: Iterable[Span], split: Callable[[Source], list[Sentence]]) -> None:
        self._split = split
        self._given: dict[Source, list[tuple[int, int]]] = {}
        for span in sorted(given, key=attrgetter("start")):
            stretches = self._given.setdefault(span.source, [])
            start, end = stretches.pop() if stretches and span.start <= stretches[-1][1] else (span.start, span.end)
            stretches.append((start, max(end, span.end)))

    def within(self, span: Span) -> list[Sentence]:
        """The sentences that a span touches."""
        every = self._split(span.source)
        first = bisect_right(every, span.start, key=attrgetter("end"))
        return every[first : bisect_left(every, span.end, key=attrgetter("start"))]

    def around(self, sentence: Sentence, reach: int) -> list[Sentence]:
        """It and those that were given within so many characters of it."""
        near = self.within(Span(sentence.source, sentence.start - reach, sentence.end + reach))
        return [each for each in near if each is sentence or self._has(each)]

    @cached_property
    def sentences(self) -> list[Sentence]:
        spans = (Span(source, *stretch) for source, stretches in self._given.items() for stretch in stretches)
        return list(dict.fromkeys(chain.from_iterable(map(self.within, spans))))

    def named(self, text: str) -> set[str]:
        """The speakers of whose names a text has a word."""
        words = set(key_terms(" ".join(word for word in text.split() if not word.islower())))
        return {name for name, own in self._speakers.items() if words.intersection(own)}

    @cached_property
    def _speakers(self) -> dict[str, list[str]]:
        return {name: key_terms(name) for source in self._given for name in structure_of(source).speakers}

    @cached_property
    def language(self) -> str | None:
        return language_of(" ".join(source.text[:2000] for source in islice(self._given, 4)))

    @cached_property
    def with_values(self) -> list[Sentence]:
        """A sentence for each different figure, and for each heading or date that stands above some."""
        holders: dict[object, Sentence] = {}
        for sentence in self.sentences:
            values = [(each.values, each.unit, each.sign) for each in sentence.figures]
            holders |= dict.fromkeys([*values, *DATE.findall(sentence.text), sentence.headings], sentence)
        return list(dict.fromkeys(holders.values()))

    @cached_property
    def _index(self) -> Index:
        return Index(unspelled(sentence.text) for sentence in self.sentences)

    def rarity(self, term: str) -> float:
        return self._index.rarity(term)

    def holding(self, term: str, count: int = LEADS) -> list[Sentence]:
        return [self.sentences[position] for position in islice(self._index.holders(term), count)]

    def leads(self, wanted: Sequence[str]) -> list[Sentence]:
        """The sentences with most of these terms, best first."""
        return [self.sentences[position] for position in self._leads(wanted)]

    def _leads(self, wanted: Sequence[str]) -> list[int]:
        counts = {term: count for term in wanted[:60] if (count := len(self._index.holders(term)))}
        if rare := {term: 1.0 for term, count in counts.items() if count <= COMMON}:
            return self._index.best(rare, LEADS)
        some = islice(self._index.holders(min(counts, key=counts.__getitem__)), COMMON) if counts else ()
        return nlargest(LEADS, some, key=lambda position: len(self.sentences[position].terms.intersection(counts)))

    def _has(self, sentence: Sentence) -> bool:
        stretches = self._given.get(sentence.source, [])
        index = bisect_left(stretches, (sentence.end, 0))
        return bool(index) and stretches[index - 1][1] > sentence.start
