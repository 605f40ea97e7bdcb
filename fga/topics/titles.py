"""Name a topic in the text's own words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from fga.masking.placeholders import PLACEHOLDER
from fga.text import regex, shorten
from fga.text.sentences import sentences
from fga.text.terms import subject_terms
from fga.topics.dimension import Segment

_TIMESTAMP = r"(?<!\S)(?:(?:[A-Z][a-z]{2} +){1,2}\d\d? )?\S{0,18}\d:\d\d:\d\d\S*(?: \+\d+\])?"
_NO_SUBJECT = regex(rf"{PLACEHOLDER}|{_TIMESTAMP}|```.*")
_WORD = regex(r"[\w\u0900-\u0dff]+")  # Indic vowel signs are not \w


def name(segment: Segment, weights: Mapping[str, float]) -> tuple[str, tuple[str, ...]]:
    """Its title and five keywords. `weights` has its most telling terms, strongest first."""
    first = segment.passages[0]
    text = topic_wording(segment.text[: 12_000 if len(first.source.text) < 10**6 else 2_000])  # for speed
    words = text.lower().split()
    keywords = _keywords(words, weights)
    # A writer names a subject in a heading or a first sentence. Speakers do so by what they keep saying.
    if heading := first.heading or (first.source.title if first.source.is_digest else ""):
        title = heading
    elif first.source.kind == "speech":
        title = (" and ".join(_phrases(words, weights)[:2] or keywords[:2]) or "conversation").capitalize()
    else:
        opening = [each.strip(" …#*->•.:") for each in sentences(text[:500])]
        title = next((each for each in opening if len(each) > 15), " ".join(opening)).strip() or "Untitled"
    return shorten(title, 80), keywords


def topic_wording(text: str) -> str:
    """The text without what cannot name a topic."""
    return _NO_SUBJECT.sub("…", text)


def _keywords(words: Sequence[str], weights: Mapping[str, float]) -> tuple[str, ...]:
    """The most telling terms, as the text first spells them."""
    spelt: dict[str, str] = {}
    for word in _WORD.findall(" ".join(dict.fromkeys(words))):
        found = list(subject_terms(word))
        for term in found:  # a text without spaces has many terms in one word
            spelt.setdefault(term, word if word.isascii() or len(found) == 1 else term)
    return tuple(dict.fromkeys(spelt[term] for term in weights if term in spelt))[:5]


def _phrases(words: Sequence[str], weights: Mapping[str, float]) -> list[str]:
    """The pairs of telling words that are said more than once, best first, with no term in two of them."""
    worth = {}
    for (one, other), count in Counter(pairwise(words)).items():
        if count > 1 and one.isalpha():
            each = [max((weights.get(term, 0) for term in subject_terms(word)), default=0) for word in (one, other)]
            if all(each) and one != other:
                worth[one, other.rstrip(".,?!:")] = count * sum(each)
    best: list[str] = []
    for phrase in map(" ".join, sorted(worth, key=lambda pair: -worth[pair])):
        if set(subject_terms(phrase)).isdisjoint(subject_terms(" ".join(best))):
            best.append(phrase)
    return best
