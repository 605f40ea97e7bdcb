"""Which quotations say the most: those that best match the text's own recurring words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import pairwise

from fga.offline.quotations import LONGEST, Quote
from fga.text import regex
from fga.text.ranker import Index
from fga.text.terms import key_terms
from fga.text.words import words
from fga.topics.lexical import topic_wording

_QUERY_TERMS = 60
_SHORTLIST = 150
_SAMPLE = 8000
"""Sentences that are ranked. Of more, an even sample gives as good a page."""
_FAR_BEHIND = 0.4
"""The share of the best score below which no line is better than that one."""
_LEANS_ON_ANOTHER = regex(
    r"(?:It|This|That|These|Those|They|He|She|But|And|Or|Then|Because|Which|Also|However|Additionally)\b"
)
_HEDGE = regex(r" (?:maybe|i think|i guess|i mean|you know|sort of|kind of|like|something|stuff|[b-z])\b(?!['’])")
_ABOUT_THE_TALK = regex(
    r" (?:agenda|presentations?|slides?|this meeting|lunch|thanks?|welcome|please|questions?|folder|powerpoint"
    r"|(?:going to|gonna) (?:speak|talk|tell|show|present))\b"
)
_CHATTER = frozenset(["dunno", "cool", "blah", "whatnot", "sorta"])
_FIGURE = regex(r"\d| (?:percent|per cent|euros?|dollars?|pounds|hundred|thousand)\b")


class Ranking:
    def __init__(self, quotes: Sequence[Quote]) -> None:
        self._quotes = quotes
        self._names = set(key_terms(" ".join({quote.voice for quote in quotes if quote.voice})))
        self._sample = quotes[:: len(quotes) // _SAMPLE + 1]
        uses = Counter(term for quote in self._sample for term in quote.terms if term not in self._names)
        query = {term: count**0.5 for term, count in uses.most_common(_QUERY_TERMS)}
        self._scores = defaultdict(float, zip(self._sample, _index(self._sample).scores(query), strict=True))

    def worth(self, quote: Quote) -> float:
        """How well it stands for the whole text, and by itself."""
        return (1 + self._scores[quote]) * readability(quote)

    def matching(self, query: str, count: int) -> list[Quote]:
        """Best first, and none that is far behind the best."""
        scores = _index(self._quotes).matches(query)
        best = nlargest(count, scores, key=scores.__getitem__)
        return [self._quotes[position] for position in best if scores[position] > _FAR_BEHIND * scores[best[0]]]

    def key(self, quotes: Iterable[Quote], count: int) -> list[Quote]:
        """The best of some quotations that are worth reading and do not repeat each other, best first."""
        likely = nlargest(_SHORTLIST + count, quotes, key=self._scores.__getitem__)
        worth = {quote: self.worth(quote) for quote in likely if is_informative(quote)}
        said: set[str] = set()
        chosen: list[Quote] = []

        def novelty(quote: Quote) -> float:
            return 1 - len(said.intersection(quote.terms)) / len(quote.terms)

        while worth and len(chosen) < count:
            best = max(worth, key=lambda quote: worth[quote] * novelty(quote) ** 2)
            del worth[best]
            if novelty(best) > 0.3:
                chosen.append(best)
                said.update(best.terms)
        return chosen

    def spread(self, count: int) -> list[Quote]:
        """Key quotations from every stretch of the text, so that its end counts as much as its start."""
        prose = [quote for quote in self._quotes if not quote.is_code]
        size = max(2 * len(prose) // count + 1, 40)
        starts = range(0, len(prose), size)
        each = [self.key(prose[start : start + size], count // len(starts) + 1) for start in starts]
        turns = {quote: turn for best in each for turn, quote in enumerate(best)}
        worth = {quote: self.worth(quote) for quote in turns}
        least = _FAR_BEHIND * max(worth.values(), default=0)
        return sorted((each for each in turns if worth[each] >= least), key=lambda q: (turns[q], -worth[q]))[:count]

    def subjects(self, count: int) -> list[str]:
        """The words and pairs of words that recur most."""
        uses: Counter[str] = Counter()
        unwanted = self._names | _CHATTER
        for quote in self._sample:
            found = [
                word for word in words(topic_wording(quote.words[:LONGEST])) if unwanted.isdisjoint(key_terms(word))
            ]
            uses.update(found)
            uses.update(2 * [pair for pair in map(" ".join, pairwise(found)) if pair in quote.lower])
        chosen: list[str] = []
        named: set[str] = set()
        for subject, times in uses.most_common(count * 10):
            if times > (4 if " " in subject else 1) and named.isdisjoint(terms := key_terms(subject)):
                chosen.append(subject)
                named.update(terms)
        return chosen[:count]


def is_informative(quote: Quote) -> bool:
    """Whether it can stand as a point: no question, no lead-in to a list, and more than a few words."""
    is_whole = not quote.words.endswith(("?", ":", "？", "：", "{"))
    return is_whole and len(quote.terms) >= (1 if quote.is_code else 3) and not is_about_the_talk(quote)


def is_about_the_talk(quote: Quote) -> bool:
    return quote.is_spoken and bool(_ABOUT_THE_TALK.search(quote.lower))


def _index(quotes: Sequence[Quote]) -> Index:
    return Index(quote.words for quote in quotes)


def readability(quote: Quote) -> float:
    if quote.is_code:
        return 0.3
    text = quote.words
    faults = [
        len(text) > LONGEST,
        bool(_LEANS_ON_ANOTHER.match(text)),
        text[0].islower(),
        text[-1].isalnum() and not quote.is_item,
    ]
    hedges = len(_HEDGE.findall(quote.lower)) if quote.is_spoken else 0
    substance = min(len(quote.terms) / 9, 1) * (1.4 if _FIGURE.search(quote.lower) else 1)
    return float((0.4 if quote.is_spoken else 0.6) ** sum(faults) * 0.7**hedges * quote.fluency**2 * substance)
