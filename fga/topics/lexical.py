"""The lexical extractor: group segments that share a vocabulary, and name each group."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest
from itertools import chain
from math import hypot
from typing import NamedTuple

from fga.sources.structure import structure_of
from fga.text.ranker import rarity
from fga.text.terms import subject_terms
from fga.topics.dimension import Label, Readership, Segment
from fga.topics.titles import name, topic_wording  # noqa: F401

_SAME_TOPIC = 0.33
_SAME_TOPIC_DESPITE_HEADING = 0.6
_LOOK_BACK = 40
"""A segment is compared with this many earlier topics, which keeps the time linear."""
_Vector = Mapping[str, float]


class _Topic(NamedTuple):
    """A topic as its first segment shows it."""

    label: Label
    heading: str
    vector: _Vector

    def margin(self, heading: str, vector: _Vector) -> float:
        """By how much a segment is more like it than it must be to join it."""
        likeness = sum(vector[term] * self.vector[term] for term in vector.keys() & self.vector.keys())
        if heading and self.heading:
            return 1 if heading == self.heading else likeness - _SAME_TOPIC_DESPITE_HEADING
        return likeness - _SAME_TOPIC


def labels(
    segments: Sequence[Segment], classify: Callable[[Segment], Readership]
) -> list[tuple[Segment, Label, Readership]]:
    """Each segment with its topic's label, and with its own readership."""
    speakers = structure_of(segments[0].passages[0].source).speakers
    names = set(subject_terms(" ".join(speaker.partition("(")[0] for speaker in speakers)))
    holders = Counter(chain.from_iterable(segment.terms for segment in segments))
    weights = {term: 0 if term in names else rarity(count, len(segments) + 2) for term, count in holders.items()}
    topics: list[_Topic] = []
    taken: Counter[str] = Counter()
    result = []
    for segment in segments:
        readership, heading = classify(segment), segment.passages[0].heading.casefold()
        vector = _unit({term: count**0.8 * weights[term] for term, count in segment.terms.items() if weights[term]})
        peers = [each for each in topics[-_LOOK_BACK:] if each.label.type == readership.type]
        topic = max(peers, key=lambda each: each.margin(heading, vector), default=None)
        if not topic or topic.margin(heading, vector) < 0:
            title, keywords = name(segment, vector)
            taken[title.casefold()] += 1
            title += f" ({taken[title.casefold()]})" if taken[title.casefold()] > 1 else ""
            topics.append(topic := _Topic(Label(title, readership.type, keywords), heading, vector))
        result.append((segment, topic.label, readership))
    return result


def _unit(weights: _Vector) -> _Vector:
    """The strongest terms, strongest first."""
    strongest = nlargest(60, weights, key=weights.__getitem__)
    length = hypot(*(weights[term] for term in strongest))
    return {term: weights[term] / length for term in strongest}
