"""The lexical extractor: cut where the vocabulary changes, group what shares one, and name it in the text's words."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, pairwise
from math import hypot, inf, lgamma, log2

from fga.masking.placeholders import PLACEHOLDER
from fga.sources import Gap, Passage
from fga.text import regex, shorten, unmarked
from fga.text.ranker import rarity
from fga.text.sentences import ITEM_START, sentences
from fga.text.terms import subject_terms
from fga.topics import Label, Labelled, Readership, Segment, terms_of

_NOTE, _MEETING, _VAST = 2**9, 2**12, 2**16
"""The sizes in terms of a few pages, an hour's talk and about a megabyte."""
_PATIENCE_IN_WRITING, _PATIENCE_IN_SPEECH = 120, 1200
"""The greater it is, the less a segment pays for its length."""
_HOPELESS = 45
"""A start that trails the best by this much is given up, which keeps the time linear and an edit's effect near."""
_FEWEST_TERMS, _MOST_TERMS = 3, 1500
_SAME_TOPIC, _SAME_TOPIC_DESPITE_HEADING = 0.33, 0.6
_TIMESTAMP = r"(?<!\S)(?:(?:[A-Z][a-z]{2} +){1,2}\d\d? )?\S{0,18}\d:\d\d:\d\d\S*(?: \+\d+\])?"
_NO_SUBJECT = regex(f"{PLACEHOLDER}|{_TIMESTAMP}")
"""What cannot name a topic."""
_PLAIN_SENTENCE = regex(r"(?!.*```)[^…={}]{16,}")
_WORD = regex(r"[\w\u0900-\u0dff]+")  # Indic vowel signs are not \w
_Vector = Mapping[str, float]


def segments(passages: Sequence[Passage]) -> list[Segment]:
    """The topic changes at headings, and where the vocabulary does."""
    source = passages[0].source
    if source.is_digest:  # its events belong together, and with its overview
        return [Segment(passages)]
    # A term counts once in a passage, so that one speaker's repetitions do not make a topic.
    bags = [tuple(set(terms_of(passage))) for passage in passages]
    size = 2 ** round(log2(sum(map(len, bags)) + 1))  # rounded, so that an edit rarely changes the prices
    patience = _PATIENCE_IN_SPEECH if source.kind == "speech" else _PATIENCE_IN_WRITING
    prices = [0, *(_price(*pair, size) for pair in pairwise(passages))]
    headings = [at for at, passage in enumerate(passages) if passage.gap == Gap.HEADING or not at]
    starts = []
    for first, last in pairwise([*headings, len(passages)]):
        gaps = [first, *(at for at in range(first + 1, last) if prices[at] < inf and len(bags[at]) >= _FEWEST_TERMS)]
        runs = [list(chain(*bags[start:end])) for start, end in pairwise([*gaps, last])]
        starts += sorted(gaps[run] for run in _best_starts(runs, [0, *(prices[at] for at in gaps[1:])], patience))
    return [Segment(passages[first:last]) for first, last in pairwise([*starts, len(passages)])]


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


def _unit(weights: _Vector) -> _Vector:
    strongest = nlargest(60, weights, key=weights.__getitem__)
    length = hypot(*(weights[term] for term in strongest))
    return {term: weights[term] / length for term in strongest}


def _likeness(one: _Vector, other: _Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())


def _label(segment: Segment, kind: str, weights: _Vector) -> Label:
    """A writer names a subject in a heading or a first sentence. Speakers do so by what they keep saying."""
    first, source = segment.passages[0], segment.passages[0].source
    text = _NO_SUBJECT.sub("…", segment.text[: 12_000 if len(source.text) < 10**6 else 2_000])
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
