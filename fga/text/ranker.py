"""BM25 over a list of texts, held in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest
from math import log

from fga.text.terms import key_terms, terms

SATURATION = 1.2
LENGTH_WEIGHT = 0.75
"""BM25's k1 and b, at their usual values."""

Query = str | Mapping[str, float]
"""Words, or terms with a weight each."""


def rarity(holders: int, texts: int) -> float:
    """The weight of a term that so many of the texts have."""
    return log(1 + (texts - holders + 0.5) / (holders + 0.5))


class Index:
    """Texts are known by their position in the list that it was made from."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._uses: defaultdict[str, list[int]] = defaultdict(list)
        lengths = []
        for position, text in enumerate(texts):
            found = list(terms(text))
            lengths.append(len(found))
            for term in found:
                self._uses[term].append(position)
        average = sum(lengths) / len(lengths) if any(lengths) else 1
        self._damping = [SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / average) for length in lengths]
        self._counts: dict[str, dict[int, int]] = {}

    def holders(self, term: str) -> Mapping[int, int]:
        """The texts that have a term, and how often."""
        if term not in self._counts:
            uses = self._uses.get(term, ())
            self._counts[term] = Counter(uses) if len(uses) > 1 else dict.fromkeys(uses, 1)  # a Counter is slow to make
        return self._counts[term]

    def rarity(self, term: str) -> float:
        return rarity(len(self.holders(term)), len(self._damping))

    def matches(self, query: Query) -> dict[int, float]:
        """The score of each text that shares a term with the query. Stop words count only if it has no others."""
        weights = dict.fromkeys(key_terms(query) or terms(query), 1.0) if isinstance(query, str) else query
        scores: defaultdict[int, float] = defaultdict(float)
        for term in filter(self._uses.__contains__, weights):
            worth = weights[term] * self.rarity(term) * (SATURATION + 1)
            for position, count in self.holders(term).items():
                scores[position] += worth * count / (count + self._damping[position])
        return dict(scores)

    def scores(self, query: Query) -> list[float]:
        """A score for every text."""
        matches = self.matches(query)
        return [matches.get(position, 0.0) for position in range(len(self._damping))]

    def best(self, query: Query, count: int | None = None) -> list[int]:
        """The positions of the texts that score at all, best first, and the earlier of equals first."""
        scores = self.matches(query)
        scoring = [position for position, score in scores.items() if score > 0]
        return nlargest(len(scoring) if count is None else count, scoring, key=lambda each: (scores[each], -each))
