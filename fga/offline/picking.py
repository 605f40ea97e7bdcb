"""Pick the quotations that say the most: each in turn adds most of the text's recurring words."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest

from fga.offline.quotations import LONGEST, Quotation
from fga.text import regex
from fga.text.ranker import Index

_SHORTLIST = 200
_FAR_BEHIND = 0.4
"""The share of the best match's score below which no line is better than that one."""
_LEANS_ON_ANOTHER = regex(r"[a-z]|(?:It|This|That|These|Those|They|He|She|But|And|Or|Then|Because|Which|Also)\b")
_RAMBLING = regex(r" (?:maybe|i think|i guess|i mean|you know|sort of|kind of|like|something|stuff|[b-z])\b(?!['’])")
P = dict(a=0.5, b=0.5, lean=0.6, ram=0.7, long=0.6)


def picked(quotations: Sequence[Quotation], count: int) -> list[Quotation]:
    """Best first."""
    uses = Counter(term for each in quotations for term in each.terms)
    unsaid = {term: times ** P["a"] for term, times in uses.items()}
    ease = {each: _ease(each) for each in quotations if is_informative(each)}

    def gain(quotation: Quotation) -> float:
        return ease[quotation] * sum(unsaid[term] for term in quotation.terms)

    shortlist = nlargest(_SHORTLIST, ease, key=gain)
    chosen: list[Quotation] = []
    while shortlist and len(chosen) < count and gain(best := max(shortlist, key=gain)):
        chosen.append(best)
        unsaid |= dict.fromkeys(best.terms, 0)
    return chosen


def matching(quotations: Sequence[Quotation], query: str, count: int) -> list[Quotation]:
    """Best first, and none that is far behind the best."""
    scores = Index(each.words for each in quotations).matches(query)
    best = nlargest(count, scores, key=scores.__getitem__)
    return [quotations[index] for index in best if scores[index] > _FAR_BEHIND * scores[best[0]]]


def is_informative(quotation: Quotation) -> bool:
    """Whether it can stand as a point: no question, no lead-in to a list, and more than a few words."""
    is_whole = not quotation.words.endswith(("?", ":", "？", "：", "{"))
    return is_whole and len(quotation.terms) >= (2 if quotation.is_code else 3)


def _ease(quotation: Quotation) -> float:
    """How well it reads out of its place, for the room that it takes."""
    words = quotation.words
    faults = (len(words) > LONGEST) + bool(_LEANS_ON_ANOTHER.match(words))
    return float(
        P["lean"] ** faults * P["ram"] ** len(_RAMBLING.findall(quotation.lower)) / min(len(words), LONGEST) ** P["b"]
    )
