"""A source's sentences, which a citation is narrowed to, and where among them a finding's words are."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import nlargest
from itertools import chain, islice, pairwise
from math import exp, inf
from operator import attrgetter

from fga.checks.figures import Figure, figures, in_digits
from fga.checks.wording import language_of, tokens, unspelled
from fga.replies.places import runs, whole
from fga.sources import Source, Span
from fga.sources.layout import blocks
from fga.text import regex
from fga.text.dates import DATE
from fga.text.ranker import Index
from fga.text.sentences import PROSE_GAP, SENTENCE_END
from fga.text.terms import key_terms, terms

LONGEST = 400
"""Characters beyond which a sentence is cut, as unpunctuated speech and one-line data must be."""

_TURN_BREAK = regex(rf"{SENTENCE_END.pattern}|\n")
_LINE_BREAK = regex("\n")
_PAUSE = regex(rf"(?s:.{{{LONGEST // 3},{LONGEST}}}[,;，、]\s*|.{{{LONGEST // 3},{LONGEST}}}\s|.{{{LONGEST}}})")
_LABEL_END = regex(r"\**[:：]\**")
_BULLET_ONLY = regex(r"\d+[.)]|\W*")
OPENING = 200
"""Characters at the start of a source in which a date is taken for the source's own."""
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


@dataclass(frozen=True)
class Sentence(Span):
    number: int = 0
    """Its index among those of its source."""

    def __hash__(self) -> int:
        return self.start  # sets of sentences are the checker's main work

    @property
    def is_heading(self) -> bool:
        return self.text.lstrip("# ") in self.headings

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Its search terms in order."""
        return tuple(terms(unspelled(self.text)))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.wording)

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(in_digits(self.text))

    @cached_property
    def context(self) -> str:
        """What a reader of the source knows here without its being said."""
        about = self.source.name, self.source.title, self.source.date, *DATE.findall(self.source.text, 0, OPENING)
        return " ; ".join(
            filter(None, (*about, *self.headings, self.date, self.label, self.table_header, self.speaker))
        )


def sentences_of(source: Source) -> list[Sentence]:
    """In order, and without the names that open speakers' turns."""
    text = source.text
    turns = source.turns
    labels = {turn.start: text.find(turn.speaker, turn.start) + len(turn.speaker) for turn in turns}
    found: list[Sentence] = []
    for start, end in _stretches(source, labels):
        if start in labels:
            continue
        while start < end:
            pause = _PAUSE.match(text, start, end) if end - start > LONGEST else None
            piece = text[start : pause.end() if pause else end]
            if not _BULLET_ONLY.fullmatch(piece.strip()):
                words = (piece[colon.end() :] if (colon := _LABEL_END.match(piece)) else piece).lstrip()
                first = start + len(piece) - len(words)
                found.append(Sentence(source, first, first + len(words.rstrip()), len(found)))
            start += len(piece)
    return found


def _stretches(source: Source, labels: dict[int, int]) -> Iterator[tuple[int, int]]:
    text = source.text
    if source.kind == "text":
        parts = blocks(text, source.paragraphs)
        regions = [(each.start, each.end, _LINE_BREAK if each.is_code else PROSE_GAP) for each in parts]
    else:
        regions = [(0, len(text), _LINE_BREAK if source.is_digest else _TURN_BREAK)]
    edges = {0, len(text)}
    for start, end, gap in regions:
        edges.update((start, end), (found.end() for found in gap.finditer(text, start, end)))
    # "Hon. Mary Ng: " is one label, whatever its full stops.
    inside = {offset for start, end in labels.items() for offset in range(start, end)}
    return pairwise(sorted(edges - inside | {*labels, *labels.values()}))


def unbroken(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    """Sentences in order, without repeats, in unbroken runs."""
    ordered = sorted(set(sentences), key=lambda each: (each.source.name, each.number))
    return runs(ordered, lambda run, each: (run[-1].source, run[-1].number + 1) == (each.source, each.number))


def spans_of(sentences: Iterable[Sentence]) -> list[Span]:
    """In the order of the source, with neighbours as one span while the speaker stays the same."""
    return [
        whole(turn)
        for neighbours in unbroken(sentences)
        for turn in runs(neighbours, lambda run, each: each.speaker == run[-1].speaker and not each.source.is_digest)
    ]


def covering(sentences: Sequence[Sentence], wanted: set[str], least: int = 1) -> Iterator[Sentence]:
    """Each in turn has the most of the `wanted` terms that no earlier one has, and at `least` so many."""
    while sentences:
        best = max(sentences, key=lambda sentence: len(sentence.terms & wanted))
        if len(best.terms & wanted) < least:
            return
        yield best
        wanted = wanted - best.terms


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
