"""BM25 over a list of texts, held in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        lengths = []
        for position, text in enumerate(texts):
            counts = Counter(terms(text))
            lengths.append(counts.total())
            for term, count in counts.items():
                self._counts[term][position] = count
        average = sum(lengths) / len(lengths) if any(lengths) else 1
        self._damping = [SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / average) for length in lengths]

    def holders(self, term: str) -> Mapping[int, int]:
        """The texts that have a term, and how often."""
        return self._counts.get(term, {})

    def rarity(self, term: str) -> float:
        return rarity(len(self.holders(term)), len(self._damping))

    def matches(self, query: Query) -> dict[int, float]:
        """The score of each text that shares a term with the query. Stop words count only if it has no others."""
        weights = dict.fromkeys(key_terms(query) or terms(query), 1.0) if isinstance(query, str) else query
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            worth = weight * self.rarity(term) * (SATURATION + 1)
            for position, count in self.holders(term).items():
                scores[position] += worth * count / (count + self._damping[position])
        return dict(scores)

    def scores(self, query: Query) -> list[float]:
        """A score for every text."""
        matches = self.matches(query)
        return [matches.get(position, 0.0) for position in range(len(self._damping))]

    def best(self, query: Query, count: int | None = None) -> list[int]:
        """The positions of the texts that match, best first, and the earlier of equals first."""
        scores = self.matches(query)
        return sorted(scores, key=lambda position: (-scores[position], position))[:count]
