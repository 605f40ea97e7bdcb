"""Pick the quotations that say the most about a text, or about a query."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest

from fga.offline.quotations import LONGEST, Quotation
from fga.text import regex
from fga.text.ranker import Index

_LEANS_ON_ANOTHER = regex(r"[a-z]|(?:It|This|That|These|Those|They|He|She|But|And|Or|Then|Because|Which|Also)\b")
_RAMBLING = regex(
    r" (?:maybe|i think|i guess|i mean|you know|sort of|kind of|like|something|stuff|yeah|okay|[b-z]"
    r"|agenda|presentations?|slides?|meeting|lunch|thanks?|welcome|questions?|folder)\b(?!['’])"
)


def picked(quotations: Sequence[Quotation], count: int) -> list[Quotation]:
    """Each in turn has the most of the text's recurring words that no earlier one has."""
    unsaid = Counter(term for each in quotations for term in each.terms)
    ease = {each: _ease(each, index) for index, each in enumerate(quotations) if each.is_informative}

    def gain(quotation: Quotation) -> float:
        return ease[quotation] * sum(unsaid[term] for term in quotation.terms)

    shortlist, chosen = nlargest(200, ease, key=gain), list[Quotation]()
    while shortlist and len(chosen) < count and gain(best := max(shortlist, key=gain)):
        chosen.append(best)
        unsaid.subtract({term: unsaid[term] for term in best.terms})
    return chosen


def matching(quotations: Sequence[Quotation], query: str) -> list[Quotation]:
    """The best few, and none that is far behind the best."""
    scores = Index(each.words for each in quotations).matches(query)
    best = nlargest(5, scores, key=scores.__getitem__)
    return [quotations[index] for index in best if scores[index] > 0.4 * scores[best[0]]]


def _ease(quotation: Quotation, index: int) -> float:
    """How well it reads out of its place, for its length. What is written mostly opens with what it is about."""
    words, is_spoken = quotation.words, quotation.source.kind == "speech"
    faults = (len(words) > LONGEST) + bool(_LEANS_ON_ANOTHER.match(words))
    if is_spoken:
        faults += words[-1].isalnum() + len(_RAMBLING.findall(quotation.lower)) + max(6 - len(quotation.terms), 0)
    return float(0.65**faults / len(words) ** 0.25 * (1 if is_spoken else max(6 - 2 * index, 1)))
