"""Find where the topic changes: at headings, and where the vocabulary does.

Each segment is scored by how well its own earlier words predict its later ones (a Dirichlet-
multinomial model), each cut pays a penalty, and dynamic programming finds the best set of cuts.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from math import inf, lgamma, log, log2

from fga.sources import Gap, Passage
from fga.text import regex
from fga.text.sentences import ITEM_START
from fga.text.words import stem, words
from fga.topics.dimension import Segment

_PRIOR = 0.2
_VOCABULARY = 620
_TYPICAL_VARIETY = 0.55
_PENALTY = 30
_TYPICAL_TERMS = 2048
_GAP_COST = {Gap.NONE: inf, Gap.SENTENCE: 1.25, Gap.LINE: 1.0, Gap.PARAGRAPH: 0.75}
_HOPELESS = 45
"""A start that trails the best by this much is given up, which keeps the time linear."""
_MOST_PASSAGES = 90
_MOST_TERMS = 1500
_NOTE = 256
"""A text with no more terms than this, about 800 words, is a note."""
_VAST = 2**16
"""With more terms than this, about 2 MB, only every fourth passage or so is tried as a cut."""

_SIGNPOST = regex(
    r"mov(?:e|ing) on|next (?:topic|item|question|up|thing|slide)|go (?:on |now )?to the|agenda|turn(?:ing)? to"
    r"|let's (?:talk|start|go)|anything else|any other|over to you|another (?:thing|topic|question)"
)


def segments(passages: Sequence[Passage]) -> list[Segment]:
    stems = [() if _is_above_speech(passage) else tuple(map(stem, words(passage.text))) for passage in passages]
    if passages and passages[0].source.kind == "log":  # its events belong together, and with its overview
        return [Segment(passages, Counter(chain.from_iterable(stems)))]
    # For cutting, a term counts once in a passage, so that one speaker's repetitions do not make a topic.
    bags = [tuple(dict.fromkeys(each)) for each in stems]
    # People name about as many topics in a note as in a meeting, so cuts cost less in a short text.
    # The size is rounded to a power of two, so that an edit rarely changes the price.
    size = 2 ** round(log2(sum(map(len, bags)) + 1))
    penalty = _PENALTY * min(size / _TYPICAL_TERMS, 2) ** 0.5
    vocabulary = _vocabulary(bags)
    headings = [index for index, passage in enumerate(passages) if passage.gap == Gap.HEADING or not index]
    starts = []
    for first, last in pairwise([*headings, len(passages)]):
        section = passages[first:last]
        costs = [penalty * _cut_cost(*pair, size) for pair in pairwise(section)]
        starts += [first + start for start in _best_starts(bags[first:last], [0, *costs], vocabulary)]
    return [
        Segment(passages[first:last], Counter(chain.from_iterable(stems[first:last])))
        for first, last in pairwise([*starts, len(passages)])
    ]


def _is_above_speech(passage: Passage) -> bool:
    """A transcript's title and its list of those present say nothing of its first topic."""
    source = passage.source
    return source.kind == "speech" and bool(source.marks) and not source.mark(source.row(passage.end - 1))[1]


def _vocabulary(bags: Sequence[Sequence[str]]) -> float:
    """How many terms a topic can draw on. Prose has more than small talk, and must not be cut more for it."""
    stream = [term for bag in bags for term in bag]
    windows = [stream[start : start + 400] for start in range(0, min(len(stream), _VAST) - 399, 100)]
    if not windows:
        return _VOCABULARY
    variety = sum(len(set(window)) / len(window) for window in windows) / len(windows)
    coarse = max(round(variety * 20), 1) / 20  # a log repeats so few words that it would round to none
    return _VOCABULARY * min(coarse / _TYPICAL_VARIETY, 1.2) ** 2


def _cut_cost(before: Passage, passage: Passage, size: int) -> float:
    if before.is_code != passage.is_code:
        return 0.5
    if size > _VAST and passage.seed % 4:
        return inf
    if passage.is_code:
        return 10 * _GAP_COST[passage.gap]
    if passage.source.kind != "speech" and passage.gap >= Gap.LINE and not passage.speaker:
        if passage.gap == Gap.PARAGRAPH and before.gap == Gap.SENTENCE:
            return 0.2  # a long paragraph has ended, and its author meant something by that
        if size <= _NOTE and _is_paragraph(before) and _is_paragraph(passage):
            return 0.1  # in a note, paragraphs are topics unless they share some words
    return _GAP_COST[passage.gap] - (0.35 if _SIGNPOST.search(passage.text.lower()) else 0)


def _is_paragraph(passage: Passage) -> bool:
    return len(passage.text) > 150 and not ITEM_START.match(passage.text) and not passage.text.endswith(":")


def _best_starts(bags: Sequence[Sequence[str]], costs: Sequence[float], vocabulary: float) -> list[int]:
    mass = _PRIOR * vocabulary
    gain = [log(seen + _PRIOR) for seen in range(_MOST_PASSAGES)]
    best = [0.0] + [-inf] * len(bags)
    came_from = [0] * (len(bags) + 1)
    for start, cost in enumerate(costs):
        if cost == inf and best[start + 1] > -inf:
            continue
        # Even a forbidden cut is made where no segment reaches further.
        score = best[start] - (cost if cost < inf else 0) + lgamma(mass)
        seen: dict[str, int] = {}
        length = 0
        for end in range(start + 1, min(len(bags), start + _MOST_PASSAGES) + 1):
            for term in bags[end - 1]:
                count = seen.get(term, 0)
                seen[term] = count + 1
                score += gain[count]
            length += len(bags[end - 1])
            total = score - lgamma(length + mass)
            if total > best[end]:
                best[end], came_from[end] = total, start
            if total < best[end] - _HOPELESS or length > _MOST_TERMS:
                break
    starts = [came_from[-1]]
    while starts[-1]:
        starts.append(came_from[starts[-1]])
    return starts[::-1]
