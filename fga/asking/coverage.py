"""What a question may be answered from, the passages that suit it when not all can be sent, and how much was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from fga.sources import Passage, Source, cut
from fga.text import plural
from fga.text.ranker import Index
from fga.text.terms import key_terms, terms

_SHORTLIST = 200_000
"""Characters of the best documents, whose passages are then ranked. No one document counts for over a tenth."""
_REACH_ON, _REACH_BACK = 1800, 950
"""Characters over which a match's worth to its neighbours halves. The answer mostly follows the question's words."""
_GOLDEN = 0.6180339887  # its multiples fall evenly, however many are taken
_ASKING = frozenset(terms("discuss discussion summarize summarise talk mention say said think thought opinion"))
"""Words that tell what to do, and not what to look for."""


@dataclass
class Readable:
    """One document, which is cut into passages only if it may hold the answer."""

    source: Source
    part: list[Passage] | None = None
    """What one agent read of it, if the question is for that agent."""

    @property
    def size(self) -> int:
        return sum(len(each.text) for each in self.part) if self.part else len(self.source.text)

    @cached_property
    def passages(self) -> list[Passage]:
        return self.part or cut(self.source)


@dataclass(frozen=True)
class Coverage:
    """How much was read for an answer."""

    share: float
    """Of the text, from 0 to 1. It is 1 only if nothing was left out."""
    passages: int
    files: int
    of_files: int
    text: str
    """The same as a sentence."""

    def __str__(self) -> str:
        return self.text


def coverage(items: Sequence[Readable], read: Collection[Passage], gap: str, agent: str | None) -> Coverage:
    sources = {passage.source for passage in read}
    is_whole = len(sources) >= len(items) and all(passage in read for item in items for passage in item.passages)
    length = sum(passage.end - passage.start for passage in read)
    share = 1.0 if is_whole else min(length / sum(item.size for item in items), 0.99)
    whole = [item.source.name for item in items if item.source.kind != "excerpt"]
    what = plural(len(whole), "file") if len(whole) != 1 else whole[0]
    what += " and the lines carried over" if len(whole) < len(items) else ""
    what = f"the digest of {what}" if all(source.is_digest for source in sources) else what
    what = f"what {agent} read of {what}" if agent else what
    if is_whole:
        text = f"Read all of {what}."
    else:
        among = f" from {len(sources):,} of them" if len(items) > 1 else ""
        percent = f"{share:.0%}" if share >= 0.01 else "under 1%"
        text = f"Read {percent} of {what}: {plural(len(read), 'passage')}{among}. {gap or 'To read all, add --all.'}"
    return Coverage(round(share, 4), len(read), len(sources), len(items), text)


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
    order = sorted(range(len(passages)), key=lambda index: (-smoothed[index], index // 4 * _GOLDEN % 1))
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
