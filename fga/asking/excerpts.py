"""Choose the passages for a question, when they cannot all be sent."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

from fga.asking.coverage import Readable
from fga.sources import Passage
from fga.text.ranker import Index
from fga.text.terms import key_terms, terms

_SHORTLIST = 200_000
"""Characters of the best documents, whose passages are then ranked. No one document counts for over a tenth."""
_REACH_ON, _REACH_BACK = 1800, 950
"""Characters over which a match's worth to its neighbours halves. The answer mostly follows the question's words."""
_ASKING = frozenset(terms("discuss discussion summarize summarise talk mention say said think thought opinion"))
"""Words that tell what to do, and not what to look for."""


def query(question: str, *hints: tuple[str, float]) -> dict[str, float]:
    """The question's terms, and those of each hint at its own weight."""
    weights = {term: weight for text, weight in hints for term in key_terms(text)}
    return weights | {term: 0.1 if term in _ASKING else 1.0 for term in key_terms(question) or terms(question)}


def best_passages(items: Sequence[Readable], weights: dict[str, float], largest: int) -> list[Passage]:
    """Best first, and none of more than `largest` tokens. Without any match, they come evenly from all over."""
    found = (passage for item in _shortlist(items, weights) for passage in item.passages)
    passages = [small for passage in found for small in passage.pieces(max(largest, 100))]
    scores = Index(map(_searched, passages)).scores(weights)
    smoothed: list[float] = []
    for _, pairs in groupby(zip(passages, scores, strict=True), key=lambda pair: pair[0].source):
        smoothed += _smoothed(list(pairs))
    order = sorted(range(len(passages)), key=lambda index: (-smoothed[index], _scattered(index // 4)))
    return [passages[index] for index in order]


def _shortlist(items: Sequence[Readable], weights: dict[str, float]) -> Sequence[Readable]:
    sizes = [min(item.size, _SHORTLIST // 10) for item in items]
    if sum(sizes) <= _SHORTLIST:
        return items
    scores = Index(f"{item.source.name} {item.source.date} {item.source.text}" for item in items).scores(weights)
    best = sorted(range(len(sizes)), key=lambda index: (scores[index], index), reverse=True)  # then the latest
    totals = accumulate(sizes[index] for index in best)
    return [items[index] for index, total in zip(best, totals, strict=True) if total <= _SHORTLIST]


def _searched(passage: Passage) -> str:
    """With what a reader would know from above it."""
    source = passage.source
    opening = f"{source.name} {source.title} {source.date}" if passage.start < 10 else ""
    return " ".join([opening, *passage.headings[-1:], passage.speaker or "", passage.text])


def _smoothed(scored: Sequence[tuple[Passage, float]]) -> list[float]:
    """Each passage's score, and a share of the others' that falls with their distance."""
    worths = [score**1.5 for _, score in scored]  # one good match is worth more than several poor ones
    middles = [(passage.start + passage.end) / 2 for passage, _ in scored]
    smoothed = worths.copy()
    for order, reach in ((range(len(scored)), _REACH_ON), (range(len(scored))[::-1], _REACH_BACK)):
        lent = 0.0
        for last, index in pairwise(order):
            lent = (lent + worths[last]) * 0.5 ** (abs(middles[index] - middles[last]) / reach)
            smoothed[index] += lent
    return smoothed


def _scattered(number: int) -> float:
    """Multiples of the golden ratio fall evenly, however many are taken."""
    return number * 0.6180339887 % 1
