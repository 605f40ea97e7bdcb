"""Find the evidence for a finding by its words alone, and say nothing when unsure.

The weights were chosen on QMSum's answers; scripts/score_findings.py measures them.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise
from math import exp
from typing import NamedTuple

from fga.checks.corpus import Corpus
from fga.checks.sentences import Sentence
from fga.text.terms import terms

CLOSE = 150
"""Characters on each side of a sentence that count as its own words."""
REACH = 500
"""Characters over which the weight of a term nearby falls to half."""
APART = 2500
"""Characters beyond which two leads are rivals, and not one discussion."""
PHRASE, SPEAKER, SMALL_WORD = 1.5, 2.0, 0.3
"""What is added for two words in a row, for a speaker that the finding names, and for a stop word's rarity."""
DOUBT = 0.45
"""The share of the likelihood that rivals may have."""


class _Lead(NamedTuple):
    score: float
    shared: float
    """How many of the finding's terms are here, with those nearby counting for less."""
    sentence: Sentence


def match(text: str, wanted: Sequence[str], speakers: Collection[str], corpus: Corpus) -> list[Sentence]:
    """The stretch that says what `text` does, or nothing. `wanted` are the terms of `text` that carry meaning."""
    words = list(terms(text[:1000]))
    weights = {term: corpus.rarity(term) for term in wanted[:60]}
    leads = [_weighed(sentence, words, weights, speakers, corpus) for sentence in corpus.leads(wanted)]
    if not leads:
        return []
    score, shared, best = max(leads, key=lambda lead: lead.score)
    odds = {lead.sentence: exp((lead.score - score) / 2.5) for lead in leads}
    rivals = sum(odds[each] for each in odds if each.source is not best.source or abs(each.start - best.start) > APART)
    is_repeated = shared >= max(0.8 * len(weights), 2)  # the source says it more than once, and any of those will do
    is_clear = shared >= max(0.22 * len(weights), 1.9) and rivals <= DOUBT * sum(odds.values())
    return corpus.around(best, CLOSE) if is_repeated or is_clear else []


def _weighed(
    sentence: Sentence, words: Sequence[str], weights: dict[str, float], speakers: Collection[str], corpus: Corpus
) -> _Lead:
    nearness: dict[str, float] = {}
    for other in corpus.around(sentence, 3 * REACH):
        gap = max(other.start - sentence.end, sentence.start - other.end)
        for term in other.terms.intersection(weights):
            nearness[term] = max(nearness.get(term, 0), 1 if other is sentence else 0.7 * 0.5 ** (gap / REACH))
    said = [term for each in corpus.around(sentence, CLOSE) for term in each.wording]
    score = sum(weights[term] * nearness[term] for term in sorted(nearness))
    score += PHRASE * len(set(pairwise(words)).intersection(pairwise(said)))
    score += SMALL_WORD * sum(map(corpus.rarity, sorted(set(words).intersection(said).difference(weights))))
    return _Lead(score + SPEAKER * (sentence.speaker in speakers), sum(nearness.values()), sentence)
