"""The lexical extractor: group segments that share a vocabulary, and name each group."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import hypot, log

from fga.dimensions.dimension import Claim, Classifier, Label, Segment
from fga.text import shorten
from fga.words import SPEAKER, rarity, stem, terms, words

_SAME_SECTION = 0.08
_SAME_TOPIC = 0.3
_SAME_TOPIC_DESPITE_TYPE = 0.45
_SAME_TOPIC_DESPITE_HEADING = 0.6
_LOOK_BACK = 40
"""A segment is compared with this many earlier topics, which keeps the time linear."""

_ENDING = re.compile("[a-z]{0,5}")
_Vector = dict[str, float]


@dataclass(frozen=True)
class _Topic:
    """A topic as its first segment shows it."""

    heading: str
    vector: _Vector
    label: Label


def labels(segments: Sequence[Segment], classify: Classifier) -> list[tuple[Segment, Label, Claim]]:
    """Each segment with its topic's label, and with its own claim."""
    weights = rarity(segment.terms for segment in segments)
    topics: list[_Topic] = []
    taken: Counter[str] = Counter()
    section: _Topic | None = None
    result = []
    for segment in segments:
        heading = segment.passages[0].heading
        claim = classify(segment)
        vector = _vector(segment.terms, weights)
        topic = _earlier_topic(topics[-_LOOK_BACK:], heading, claim.type, vector)
        if not topic:
            keywords = _keywords(segment, weights)
            under = section.heading if section and _likeness(vector, section.vector) > _SAME_SECTION else ""
            title = _title(segment, under, keywords)
            taken[title.casefold()] += 1
            title += f" ({taken[title.casefold()]})" if taken[title.casefold()] > 1 else ""
            topic = _Topic(heading, vector, Label(title, claim.type, keywords))
            topics.append(topic)
        section = topic if heading else section
        result.append((segment, topic.label, claim))
    return result


def _vector(counts: Counter[str], weights: Mapping[str, float]) -> _Vector:
    raw = {term: (1 + log(count)) * weights[term] for term, count in counts.items()}
    strongest = nlargest(60, raw, key=raw.__getitem__)
    length = hypot(*(raw[term] for term in strongest))
    return {term: raw[term] / length for term in strongest}


def _likeness(one: _Vector, other: _Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def _earlier_topic(topics: Sequence[_Topic], heading: str, kind: str, vector: _Vector) -> _Topic | None:
    def margin(topic: _Topic) -> float:
        likeness = _likeness(vector, topic.vector)
        if heading and topic.heading and heading.casefold() != topic.heading.casefold():
            return likeness - _SAME_TOPIC_DESPITE_HEADING if kind == topic.label.type else -1
        if kind != topic.label.type:
            return likeness - _SAME_TOPIC_DESPITE_TYPE
        return 1 if heading and topic.heading else likeness - _SAME_TOPIC

    best = max(topics, key=margin, default=None)
    return best if best and margin(best) >= 0 else None


def _keywords(segment: Segment, weights: Mapping[str, float]) -> tuple[str, ...]:
    """The five most telling words, each in its most common spelling. Speakers' names are no subject."""
    lower = segment.text.lower()
    names = terms(" ".join(set(SPEAKER.findall(segment.text))))
    telling = {term: count**0.8 * weights[term] for term, count in segment.terms.items() if term not in names}
    spelt = {}
    for term in nlargest(8, telling, key=telling.__getitem__):
        forms = Counter(word for word, _ in _uses(term, lower) if stem(word) == term)
        word = max(forms, key=forms.__getitem__, default=term)
        spelt[word] = telling[term] * (0.5 if word.endswith(("ly", "ed")) else 1)  # nouns make better titles
    return tuple(nlargest(5, spelt, key=spelt.__getitem__))


def _title(segment: Segment, section: str, keywords: Sequence[str]) -> str:
    if heading := segment.passages[0].heading:
        return shorten(heading, 80)
    names: list[str] = []
    lower = segment.text.lower()
    for keyword in keywords:
        if len(names) < 3 and not any(keyword in name.split() for name in names):
            names.append(_phrase(keyword, lower))
    subject = ", ".join(names) or shorten(segment.text, 40)
    if all(passage.is_code for passage in segment.passages):
        section = section or "Settings"
    return f"{shorten(section, 40)}: {subject}" if section else subject[:1].upper() + subject[1:]


def _phrase(keyword: str, text: str) -> str:
    """'remote control' for 'remote', when the two mostly come together."""
    neighbours: Counter[str] = Counter()
    starts = [start for word, start in _uses(keyword, text) if word == keyword]
    for start in starts:
        before = text[max(0, start - 24) : start].split(" ")[-2:]
        after = text[start + len(keyword) : start + len(keyword) + 24].split(" ")[:2]
        if len(before) == 2 and not before[1] and words(before[0]) == before[:1]:
            neighbours[f"{before[0]} {keyword}"] += 1
        if len(after) == 2 and not after[0] and words(after[1]) == [after[1].rstrip(".,")]:
            neighbours[f"{keyword} {after[1].rstrip('.,')}"] += 1
    phrase, count = max(neighbours.items(), key=lambda item: item[1], default=(keyword, 0))
    return phrase if count >= max(2, len(starts) * 0.4) else keyword


def _uses(beginning: str, text: str) -> Iterator[tuple[str, int]]:
    """The first dozen words that begin so, and where."""
    start = -1
    for _ in range(12):
        if (start := text.find(beginning, start + 1)) < 0 or not (
            ending := _ENDING.match(text, start + len(beginning))
        ):
            return
        yield beginning + ending[0], start
