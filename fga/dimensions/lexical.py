"""The lexical extractor: group segments that share a vocabulary, and name each group."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import hypot, log

from fga.dimensions.dimension import Classifier, Label, Segment
from fga.text import shorten
from fga.words import rarity, stem, topic_words

_SAME_TOPIC = 0.3
_SAME_TOPIC_DESPITE_TYPE = 0.45
_SAME_TOPIC_DESPITE_HEADING = 0.6
_LOOK_BACK = 100
"""A segment is compared with this many earlier topics, which keeps the time linear."""

_Vector = dict[str, float]


@dataclass(frozen=True)
class _Topic:
    """A topic as its first segment shows it."""

    heading: str
    vector: _Vector
    label: Label


def labels(segments: Sequence[Segment], classify: Classifier) -> list[Label]:
    """A label for each segment. Segments of one topic get the same title and type."""
    weights = rarity(segment.terms for segment in segments)
    topics: list[_Topic] = []
    taken: Counter[str] = Counter()
    section = ""
    result = []
    for segment in segments:
        heading = segment.passages[0].heading
        section = heading or section
        kind, tags = classify(segment)
        vector = _vector(segment.terms, weights)
        topic = _earlier_topic(topics[-_LOOK_BACK:], heading, kind, vector)
        if not topic:
            keywords = _keywords(segment, weights)
            title = _title(segment, section, keywords)
            taken[title.casefold()] += 1
            title += f" ({taken[title.casefold()]})" if taken[title.casefold()] > 1 else ""
            topic = _Topic(heading, vector, Label(title, kind, keywords))
            topics.append(topic)
        result.append(Label(topic.label.title, topic.label.type, (*topic.label.keywords, *tags)))
    return result


def _vector(terms: Counter[str], weights: Mapping[str, float]) -> _Vector:
    raw = {term: (1 + log(count)) * weights[term] for term, count in terms.items()}
    strongest = nlargest(60, raw, key=raw.__getitem__)
    length = hypot(*(raw[term] for term in strongest))
    return {term: raw[term] / length for term in strongest}


def _earlier_topic(topics: Sequence[_Topic], heading: str, kind: str, vector: _Vector) -> _Topic | None:
    def margin(topic: _Topic) -> float:
        likeness = sum(vector[term] * topic.vector[term] for term in vector.keys() & topic.vector.keys())
        if heading and topic.heading and heading.casefold() != topic.heading.casefold():
            return likeness - _SAME_TOPIC_DESPITE_HEADING if kind == topic.label.type else -1
        if kind != topic.label.type:
            return likeness - _SAME_TOPIC_DESPITE_TYPE
        return 1 if heading and topic.heading else likeness - _SAME_TOPIC

    best = max(topics, key=margin, default=None)
    return best if best and margin(best) >= 0 else None


def _keywords(segment: Segment, weights: Mapping[str, float]) -> tuple[str, ...]:
    """The five most telling words, each in its most common spelling."""
    spellings: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for word, count in Counter(topic_words(segment.text)).most_common():
        spellings.setdefault(stem(word), word)
        uses[stem(word)] += count

    def telling(term: str) -> float:
        is_noun_like = not spellings[term].endswith(("ly", "ed"))
        return float(uses[term] ** 0.8 * weights.get(term, 0) * (1 if is_noun_like else 0.5))

    return tuple(spellings[term] for term in nlargest(5, uses, key=telling))


def _title(segment: Segment, section: str, keywords: Sequence[str]) -> str:
    if heading := segment.passages[0].heading:
        return shorten(heading, 80)
    names: list[str] = []
    for keyword in keywords:
        if len(names) < 3 and not any(keyword in name.split() for name in names):
            names.append(_phrase(keyword, segment.text.lower()))
    subject = ", ".join(names) or shorten(segment.text, 40)
    if all(passage.is_code for passage in segment.passages):
        section = section or "Settings"
    return f"{shorten(section, 40)}: {subject}" if section else subject[:1].upper() + subject[1:]


def _phrase(keyword: str, text: str) -> str:
    """'remote control' for 'remote', when the two mostly come together."""
    neighbours: Counter[str] = Counter()
    uses = 0
    for use in re.finditer(rf"{re.escape(keyword)}\b", text):
        uses += 1
        before = text[max(0, use.start() - 24) : use.start()].split(" ")[-2:]
        after = text[use.end() : use.end() + 24].split(" ")[:2]
        if len(before) == 2 and not before[1] and topic_words(before[0]) == before[:1]:
            neighbours[f"{before[0]} {keyword}"] += 1
        if len(after) == 2 and not after[0] and topic_words(after[1]) == [after[1].rstrip(".,")]:
            neighbours[f"{keyword} {after[1].rstrip('.,')}"] += 1
    phrase, count = max(neighbours.items(), key=lambda item: item[1], default=(keyword, 0))
    return phrase if count >= max(2, uses * 0.4) else keyword
