"""Find where the topic changes: at headings, and where the vocabulary does."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import inf, lgamma, log2

from fga.sources import Gap, Passage
from fga.text.sentences import ITEM_START
from fga.text.terms import subject_terms
from fga.topics.dimension import Segment

_NOTE, _MEETING, _VAST = 2**9, 2**12, 2**16
"""The sizes in terms of a few pages, an hour's talk and about a megabyte."""
_PATIENCE_IN_WRITING, _PATIENCE_IN_SPEECH = 120, 1200
"""The greater it is, the less a segment pays for its length."""
_HOPELESS = 45
"""A start that trails the best by this much is given up, which keeps the time linear and an edit's effect near."""
_FEWEST_TERMS, _MOST_TERMS = 3, 1500


def segments(passages: Sequence[Passage]) -> list[Segment]:
    source = passages[0].source
    if source.is_digest:  # its events belong together, and with its overview
        return [Segment(passages)]
    terms = [() if _is_above_speech(passage) else tuple(subject_terms(passage.text)) for passage in passages]
    # A term counts once in a passage, so that one speaker's repetitions do not make a topic.
    bags = [tuple(set(each)) for each in terms]
    size = 2 ** round(log2(sum(map(len, bags)) + 1))  # rounded, so that an edit rarely changes the prices
    patience = _PATIENCE_IN_SPEECH if source.kind == "speech" else _PATIENCE_IN_WRITING
    prices = [0, *(_price(*pair, size) for pair in pairwise(passages))]
    headings = [at for at, passage in enumerate(passages) if passage.gap == Gap.HEADING or not at]
    starts = []
    for first, last in pairwise([*headings, len(passages)]):
        gaps = [first, *(at for at in range(first + 1, last) if prices[at] < inf and len(bags[at]) >= _FEWEST_TERMS)]
        runs = [list(chain(*bags[start:end])) for start, end in pairwise([*gaps, last])]
        starts += sorted(gaps[run] for run in _best_starts(runs, [0, *(prices[at] for at in gaps[1:])], patience))
    bounds = pairwise([*starts, len(passages)])
    return [Segment(passages[first:last], Counter(chain(*terms[first:last]))) for first, last in bounds]


def _is_above_speech(passage: Passage) -> bool:
    """A transcript's title and its list of those present say nothing of its first topic."""
    source = passage.source
    return source.kind == "speech" and bool(source.marks) and not source.mark(source.row(passage.end - 1))[1]


def _price(before: Passage, passage: Passage, size: int) -> float:
    """A shorter text has shorter topics. In a note, each paragraph is one unless it takes up the words before it."""
    is_edge_of_code = before.is_code != passage.is_code
    is_skipped = size > _VAST and passage.seed % 8 and not is_edge_of_code  # for speed
    is_lead_in = before.text.endswith(":") or (passage.is_code and not before.start and before.end < 100)
    if is_skipped or is_lead_in or passage.gap == Gap.NONE:
        return inf
    usual: float = 14 * min(size / _MEETING, 1) ** 0.5
    if passage.gap == Gap.SENTENCE or (before.is_code and passage.is_code):
        return 5 * usual
    if size <= _NOTE and is_edge_of_code:
        return -4  # settings have readers of their own, so a word or two in common must not hold prose to them
    return 0.1 if size <= _NOTE and passage.source.kind != "speech" and not ITEM_START.match(passage.text) else usual


def _best_starts(runs: Sequence[Sequence[str]], prices: Sequence[float], patience: int) -> Iterator[int]:
    """The cuts that score best, last first. A segment gains by each term that it repeats, and pays for its length."""
    best = [(0.0, 0)] + [(-inf, 0)] * len(runs)
    for start, price in enumerate(prices):
        score = best[start][0] - price + lgamma(patience)
        seen: set[str] = set()
        length = 0
        for end in range(start + 1, len(runs) + 1):
            seen.update(runs[end - 1])
            length += len(runs[end - 1])
            total = score + 2 * (length - len(seen)) - lgamma(length + patience)
            if total > best[end][0]:
                best[end] = total, start
            if total < best[end][0] - _HOPELESS or length > _MOST_TERMS:
                break
    end = len(runs)
    while end:
        yield (end := best[end][1])
