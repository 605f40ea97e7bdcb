"""The lexical extractor: group segments that share a vocabulary, and name each group."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from heapq import nlargest
from math import hypot, log

from fga.masking.placeholders import PLACEHOLDER
from fga.sources.structure import structure_of
from fga.text import regex, shorten
from fga.text.sentences import SENTENCE_END
from fga.text.words import rarity, stem, terms, words
from fga.topics.dimension import Classifier, Label, Readership, Segment

_SAME_SECTION = 0.08
_SAME_TOPIC = 0.33
_SAME_TOPIC_DESPITE_TYPE = 0.45
_SAME_TOPIC_DESPITE_HEADING = 0.6
_LOOK_BACK = 40
"""A segment is compared with this many earlier topics, which keeps the time linear."""

_WHOLE_WORD = regex(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ARTICLE = regex(r"\b(?:the|an?|our|my|their|his|her|this|that|its|of|about|new|first|second|another) (?:\w+ )?$")
_ENDING = regex("[a-z]{0,5}")
_NO_SUBJECT = regex(
    rf"{PLACEHOLDER}|T\d\d:?\d\d[\d:.,]*Z?(?![A-Za-z])|/[A-Z][a-z]{{2}}/\d{{4}}:"
    r"|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d"
)
"""Placeholders, and the parts of timestamps that look like words."""
_Vector = dict[str, float]


@dataclass(frozen=True)
class _Topic:
    """A topic as its first segment shows it."""

    heading: str
    vector: _Vector
    label: Label


def labels(segments: Sequence[Segment], classify: Classifier) -> list[tuple[Segment, Label, Readership]]:
    """Each segment with its topic's label, and with its own claim."""
    weights = rarity(segment.terms for segment in segments)
    topics: list[_Topic] = []
    taken: Counter[str] = Counter()
    section: _Topic | None = None
    speakers = structure_of(segments[0].passages[0].source).speakers if segments else []
    names = set(terms(" ".join(speaker.partition("(")[0] for speaker in speakers).replace("_", " ")))
    result = []
    for segment in segments:
        heading = segment.passages[0].heading
        claim = classify(segment)
        vector = _vector(segment.terms, weights)
        topic = _earlier_topic(topics[-_LOOK_BACK:], heading, claim.type, vector)
        if not topic:
            keywords = _keywords(segment, weights, names)
            under = section.heading if section and _likeness(vector, section.vector) > _SAME_SECTION else ""
            title = _title(segment, under, keywords, names)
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


def _keywords(segment: Segment, weights: Mapping[str, float], names: Set[str]) -> tuple[str, ...]:
    """The five most telling words, each in its most common spelling. Speakers' names are no subject."""
    wording = topic_wording(segment.text)
    lower, counts = wording.lower(), segment.terms if wording == segment.text else terms(wording) & segment.terms
    names = names | set(terms(" ".join({passage.speaker or "" for passage in segment.passages})))
    telling = {term: count**0.8 * weights[term] for term, count in counts.items() if term not in names}
    opening = _opening(segment)
    spelt = {}
    for term in nlargest(12, telling, key=telling.__getitem__):
        uses = [(word, start) for word, start in _uses(term, lower) if stem(word) == term]
        forms = Counter(word for word, _ in uses)
        word = max(forms, key=forms.__getitem__, default=term)
        # Nouns make better titles, and those of a paragraph's first sentence say what it is about.
        is_noun = any(_is_noun(lower, start, start + len(form)) for form, start in uses)
        opens = any(_ARTICLE.search(opening, 0, start) for _, start in uses if start < len(opening))
        spelt[word] = telling[term] * (0.5 if word.endswith(("ly", "ed")) else 1) * 1.3 ** (is_noun + opens)
    return tuple(nlargest(5, spelt, key=spelt.__getitem__))


def topic_wording(text: str) -> str:
    """The text with blanks for what cannot name a topic, so that offsets hold."""
    return _NO_SUBJECT.sub(lambda found: " " * len(found[0]), text)


def _opening(segment: Segment) -> str:
    """The first sentence, if the segment is one paragraph."""
    stop = SENTENCE_END.search(segment.text, 0, 200) if len(segment.passages) == 1 else None
    return segment.text[: stop.end()].lower() if stop and not segment.passages[0].speaker else ""


def _is_noun(text: str, start: int, end: int) -> bool:
    """In English, whether a word ends a phrase that an article opens."""
    follower = text[end : end + 24].split(" ")[:2]
    return bool(_ARTICLE.search(text, max(0, start - 24), start)) and bool(follower[0] or not words(follower[-1]))


def _title(segment: Segment, section: str, keywords: Sequence[str], speakers: Set[str]) -> str:
    source = segment.passages[0].source
    if heading := segment.passages[0].heading or (source.title if source.kind == "log" else ""):
        return shorten(heading, 80)
    names: list[str] = []
    lower = topic_wording(segment.text).lower()
    for keyword in keywords:
        if len(names) < 3 and not any(keyword in re.split("[ -]", name) for name in names):
            phrase = _phrase(keyword, lower, _opening(segment))
            names.append(phrase if speakers.isdisjoint(terms(phrase)) else keyword)
    subject = ", ".join(names) or ("Conversation" if speakers else shorten(segment.text, 40))
    if all(passage.is_code for passage in segment.passages):
        section = section or "Settings"
    return f"{shorten(section, 40)}: {subject}" if section else subject[:1].upper() + subject[1:]


def _phrase(keyword: str, text: str, opening: str) -> str:
    """'remote control' for 'remote', when the two mostly come together."""
    neighbours: Counter[str] = Counter()
    starts = [start for word, start in _uses(keyword, text) if word == keyword]
    near = _WHOLE_WORD.findall(text, max(0, starts[0] - 24), starts[0] + 48) if starts else []
    compound: str = next((word for word in near if "-" in word and keyword in word.split("-")), "")
    if compound and text.count(compound) * 2 >= len(starts):
        return compound
    for start in starts:
        before = text[max(0, start - 24) : start].split(" ")[-2:]
        after = text[start + len(keyword) : start + len(keyword) + 24].split(" ")[:2]
        if len(before) == 2 and not before[1] and words(before[0]) == before[:1]:
            neighbours[f"{before[0]} {keyword}"] += 1
        if len(after) == 2 and not after[0] and words(after[1]) == [after[1].rstrip(".,")]:
            neighbours[f"{keyword} {after[1].rstrip('.,')}"] += 1
    phrase, count = max(neighbours.items(), key=lambda item: item[1], default=(keyword, 0))
    is_subject = re.search(rf"\b(?:the|an?|our|my) {re.escape(phrase)}(?: is| are| was| has|[.,?])", opening)
    return phrase if is_subject or count >= max(2, len(starts) * 0.4) else keyword


def _uses(beginning: str, text: str) -> Iterator[tuple[str, int]]:
    """The first dozen words that begin so, and where."""
    start = -1
    for _ in range(12):
        if (start := text.find(beginning, start + 1)) < 0 or not (
            ending := _ENDING.match(text, start + len(beginning))
        ):
            return
        yield beginning + ending[0], start
