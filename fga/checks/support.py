"""Whether some sentences bear a claim out."""

import re
from collections.abc import Sequence

from fga.checks import wording
from fga.checks.claims import Claim
from fga.checks.days import days_in, is_implied
from fga.checks.figures import Figure, figures
from fga.checks.number_words import in_digits
from fga.checks.sentences import Sentence, runs
from fga.text.dates import DATE

Support = list[list[Sentence]]
"""Alternatives, each of which is enough. An empty one means that there was nothing to find."""


def stating(claim: Claim, sentences: Sequence[Sentence]) -> Support:
    """Those that have it in their own words."""
    if claim.kind in ("quotation", "identifier"):
        return quoted(claim.text, sentences)
    return [[each] for each in sentences if _states(claim, each.text, each.figures)]


def support(claim: Claim, sentences: Sequence[Sentence]) -> Support:
    """Those, or else the ones whose reader would know it: from a heading, say, or from "tomorrow"."""
    if found := stating(claim, sentences):
        return found
    contexts = {each.context: each for each in reversed(sentences)}
    found = [[each] for context, each in contexts.items() if _in_context(claim, context)]
    days = days_in(claim.text) if claim.kind == "date" else ()
    return found or [[each] for day in days for each in sentences if is_implied(day, each)]


def quoted(text: str, sentences: Sequence[Sentence]) -> Support:
    """The sentences that have these very words."""
    if not (pieces := wording.pieces(text)):
        return [[]]
    uses: list[Support] = [[] for _ in pieces]
    for run in runs(sentences):
        said = [token for sentence in run for token in sentence.tokens]
        holders = [index for index, sentence in enumerate(run) for _ in sentence.tokens]
        labels = {tuple(wording.tokens(name)) for name in {sentence.speaker for sentence in run} if name}
        for piece, found in zip(pieces, uses, strict=True):
            # A quotation may open with the speaker's name, as the line does.
            words = next((piece[len(name) :] for name in labels if tuple(piece[: len(name)]) == name), piece) or piece
            found += [run[holders[first] : holders[last] + 1] for first, last in wording.locate(words, said)]
    if not all(uses):
        return []
    return uses[0] if len(uses) == 1 else [[sentence for found in uses for sentence in found[0]]]


def _states(claim: Claim, text: str, stated: Sequence[Figure]) -> bool:
    if claim.figure:
        return any(claim.figure.agrees_with(each, roughly=claim.is_rough) for each in stated)
    return any(
        own[1:] == other[1:] and other.year in (None, own.year or other.year)
        for own in days_in(claim.text)
        for other in days_in(text)
    )


def _in_context(claim: Claim, context: str) -> bool:
    if claim.kind in ("quotation", "identifier"):
        return all(wording.locate(piece, wording.tokens(context)) for piece in wording.pieces(claim.text))
    if claim.figure and not claim.figure.is_ordinal:  # the 4 in 2018-04-19 is no amount
        context = DATE.sub(lambda date: " ".join(re.findall(r"\d{4}", date[0])), context)
    return _states(claim, context, figures(in_digits(context)))
