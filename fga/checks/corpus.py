"""The sentences that an agent was given, and where among them a finding's words are."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from heapq import nlargest
from itertools import chain, islice, pairwise
from math import exp, inf
from operator import attrgetter

from fga.checks.sentences import Sentence
from fga.checks.wording import language_of, unspelled
from fga.sources import Source, Span
from fga.text.dates import DATE
from fga.text.ranker import Index
from fga.text.terms import key_terms, terms

COMMON = 300
"""A term in more sentences than this is no lead, which also bounds the work for one finding."""
LEADS = 16
CLOSE = 150
"""Characters on each side of a match that are cited with it."""
REACH = 500
"""Characters over which the weight of a term nearby falls to half."""
PHRASE, SPEAKER = 1.5, 2.0
"""What is added to a score for two words in a row, and for a speaker whom the finding names."""
APART = 2500
"""Characters beyond which two leads are rivals, and not one discussion."""
DOUBT = 0.45
"""The share of the likelihood that rivals may have. These were chosen on QMSum, with scripts/score_findings.py."""


class Corpus:
    """Nothing is split or indexed until a finding needs it."""

    def __init__(self, given: Sequence[Span], split: Callable[[Source], list[Sentence]]) -> None:
        self._given, self._split = given, split
        self._sources = dict.fromkeys(span.source for span in given)
        self._holders = cache(lambda term: list(self._index.holders(term)))

    def within(self, span: Span) -> list[Sentence]:
        """The sentences that a span touches."""
        every = self._split(span.source)
        first = bisect_right(every, span.start, key=attrgetter("end"))
        return every[first : bisect_left(every, span.end, key=attrgetter("start"))]

    def around(self, sentence: Sentence, reach: int) -> list[Sentence]:
        """It and those that were given within so many characters of it."""
        near = self.within(Span(sentence.source, sentence.start - reach, sentence.end + reach))
        return [each for each in near if each is sentence or each in self._known]

    @cached_property
    def speakers(self) -> dict[str, list[str]]:
        """With the terms of their names."""
        return {name: key_terms(name) for source in self._sources for name in source.speakers}

    @cached_property
    def language(self) -> str | None:
        return language_of(" ".join(source.text[:2000] for source in islice(self._sources, 4)))

    @cached_property
    def with_values(self) -> list[Sentence]:
        """A sentence for each different figure, and for each heading or date that stands above some."""
        holders: dict[object, Sentence] = {}
        for sentence in self._sentences:
            values = [(each.values, each.unit, each.sign) for each in sentence.figures]
            holders |= dict.fromkeys([*values, *DATE.findall(sentence.text), sentence.headings], sentence)
        return list(dict.fromkeys(holders.values()))

    def leads(self, wanted: Sequence[str]) -> list[Sentence]:
        """The sentences with most of these terms, best first."""
        return [self._sentences[position] for position in self._leads(wanted)]

    def match(self, text: str, wanted: Sequence[str], speakers: set[str]) -> list[Sentence]:
        """The stretch that says what `text` does, or nothing when in doubt. Only its `wanted` terms carry meaning."""
        pairs = set(pairwise(terms(text[:1000])))
        weights = {term: self._index.rarity(term) for term in wanted[:60]}

        def score(position: int) -> float:
            sentence = self._sentences[position]
            near = sum(weights[term] * self._nearness(term, position) for term in weights)
            phrases = pairs.intersection(pairwise(sentence.wording))
            return near + PHRASE * len(phrases) + SPEAKER * (sentence.speaker in speakers)

        if not (scores := {position: score(position) for position in self._leads(wanted)}):
            return []
        best = max(scores, key=scores.__getitem__)
        shared = sum(self._nearness(term, best) for term in weights)
        odds = {position: exp((scores[position] - scores[best]) / 2.5) for position in scores}
        rivals = sum(odds[position] for position in odds if self._gap(position, best) > APART)
        is_repeated = shared >= max(0.8 * len(weights), 2)  # if the source says it more than once, any will do
        is_clear = shared >= max(0.22 * len(weights), 1.9) and rivals <= DOUBT * sum(odds.values())
        return self.around(self._sentences[best], CLOSE) if is_repeated or is_clear else []

    @cached_property
    def _sentences(self) -> list[Sentence]:
        ranks = {source: rank for rank, source in enumerate(self._sources)}
        return sorted(self._known, key=lambda each: (ranks[each.source], each.number))

    @cached_property
    def _known(self) -> set[Sentence]:
        return set(chain.from_iterable(map(self.within, self._given)))

    @cached_property
    def _index(self) -> Index:
        return Index(unspelled(sentence.text) for sentence in self._sentences)

    def _leads(self, wanted: Sequence[str]) -> list[int]:
        known = [term for term in wanted[:60] if self._holders(term)]
        if rare := {term: 1.0 for term in known if len(self._holders(term)) <= COMMON}:
            return self._index.best(rare, LEADS)
        some = min(map(self._holders, known), key=len, default=[])[:COMMON]
        return nlargest(LEADS, some, key=lambda position: len(self._sentences[position].terms.intersection(known)))

    def _nearness(self, term: str, position: int) -> float:
        """1 if the sentence has the term, and else the less the further off it is."""
        holders = self._holders(term)
        index = bisect_left(holders, position)
        nearest = holders[max(index - 1, 0) : index + 1]
        if position in nearest:
            return 1
        return max([0.7 * 0.5 ** (self._gap(each, position) / REACH) for each in nearest], default=0)

    def _gap(self, position: int, other: int) -> float:
        first, second = self._sentences[position], self._sentences[other]
        return max(first.start - second.end, second.start - first.end) if first.source is second.source else inf
