"""The lexical extractor: group segments that share a vocabulary, and name each group in the text's own words."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, pairwise
from math import hypot

from fga.masking.placeholders import PLACEHOLDER
from fga.text import regex, shorten, unmarked
from fga.text.ranker import rarity
from fga.text.sentences import sentences
from fga.text.terms import subject_terms
from fga.topics.dimension import Label, Labelled, Readership, Segment

_SAME_TOPIC, _SAME_TOPIC_DESPITE_HEADING = 0.33, 0.6
_TIMESTAMP = r"(?<!\S)(?:(?:[A-Z][a-z]{2} +){1,2}\d\d? )?\S{0,18}\d:\d\d:\d\d\S*(?: \+\d+\])?"
_NO_SUBJECT = regex(f"{PLACEHOLDER}|{_TIMESTAMP}")
_PLAIN_SENTENCE = regex(r"(?!.*```)[^…={}]{16,}")
_WORD = regex(r"[\w\u0900-\u0dff]+")  # Indic vowel signs are not \w
_Vector = Mapping[str, float]


def labels(segments: Sequence[Segment], classify: Callable[[Segment], Readership]) -> Iterator[Labelled]:
    """A segment joins the earlier topic of its type whose first segment is most like it, or else opens one."""
    speakers = segments[0].passages[0].source.speakers
    names = set(subject_terms(" ".join(speaker.partition("(")[0] for speaker in speakers)))
    holders = Counter(chain.from_iterable(segment.terms for segment in segments))
    rarities = {term: rarity(count, len(segments) + 2) for term, count in holders.items() if term not in names}
    recent: deque[tuple[Label, _Vector]] = deque(maxlen=40)  # the limit keeps the time linear
    for segment in segments:
        weights = {term: count**0.8 * rarities[term] for term, count in segment.terms.items() if term in rarities}
        readership, vector = classify(segment), _unit(weights)
        alike = {label: _likeness(vector, other) for label, other in recent if label.type == readership.type}
        label = max(alike, key=alike.__getitem__, default=None)
        if not label or alike[label] < (_SAME_TOPIC_DESPITE_HEADING if segment.passages[0].heading else _SAME_TOPIC):
            label = _label(segment, readership.type, weights)
            recent.append((label, vector))
        yield segment, label, readership


def topic_wording(text: str) -> str:
    """The text without its placeholders and timestamps, which cannot name a topic."""
    return _NO_SUBJECT.sub("…", text)


def _unit(weights: _Vector) -> _Vector:
    strongest = nlargest(60, weights, key=weights.__getitem__)
    length = hypot(*(weights[term] for term in strongest))
    return {term: weights[term] / length for term in strongest}


def _likeness(one: _Vector, other: _Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def _label(segment: Segment, kind: str, weights: _Vector) -> Label:
    """A writer names a subject in a heading or a first sentence. Speakers do so by what they keep saying."""
    first, source = segment.passages[0], segment.passages[0].source
    text = topic_wording(segment.text[: 12_000 if len(source.text) < 10**6 else 2_000])
    keywords = _keywords(text.lower(), weights)
    if source.kind == "speech":
        phrase = _refrain(text.lower().split(), weights).capitalize()
    else:
        opening = (each.lstrip("#*->• ").rstrip(".:") for each in sentences(unmarked(text[:500])))
        phrase = shorten(next(filter(_PLAIN_SENTENCE.fullmatch, opening), ""), 60)
    heading = shorten(unmarked(first.heading) or (source.title if source.is_digest else ""), 80)
    listed = ("Settings: " if first.is_code else "") + ", ".join(keywords[:3])
    return Label(heading or phrase or shorten(listed, 60).capitalize() or "Untitled", kind, keywords)


def _keywords(text: str, weights: _Vector) -> tuple[str, ...]:
    """The five most telling terms, as the text first spells them."""
    spelt: dict[str, str] = {}
    for word in dict.fromkeys(_WORD.findall(text)):
        found = [term for term in subject_terms(word) if term in weights]
        for term in found:  # a text without spaces has many terms in one word
            spelt.setdefault(term, word if word.isascii() or len(found) == 1 else term)
    return tuple(dict.fromkeys(spelt[term] for term in sorted(spelt, key=lambda term: -weights[term])))[:5]


def _refrain(words: Sequence[str], weights: _Vector) -> str:
    """The most telling pair of words. One that is said only once counts for little."""
    weight = {word: max((weights.get(term, 0) for term in subject_terms(word)), default=0) for word in set(words)}
    pairs = Counter((a, b) for a, b in pairwise(words) if weight[a] and weight[b] and a.isalpha() and a != b)
    best = max(pairs, key=lambda pair: (pairs[pair] - 0.9) * sum(weight[word] for word in pair), default=())
    return shorten(" ".join(best).rstrip(".,?!:"), 60)
