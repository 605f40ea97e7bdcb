"""Whether some sentences bear a claim out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from fga.checks import wording
from fga.checks.claims import Claim
from fga.checks.figures import Figure, figures, in_digits
from fga.checks.sentences import Sentence, unbroken
from fga.text import regex
from fga.text.dates import DATE, Day, day_of

Support = list[list[Sentence]]
"""Alternatives, each of which is enough. An empty one means that there was nothing to find."""
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905

# A time of day is among these because a timeline runs past midnight without saying so.
_DAY_APART = regex(r"[Tt]omorrow|[Yy]esterday|morgen|demain|mañana|night|next (?:day|morning)|\b0?\d:\d\d")
_WEEKS_APART = regex(r"\b(?:next|last|this|end of the|in \w+) (?:day|week|fortnight|(month))")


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
    for run in unbroken(sentences):
        said = [token for sentence in run for token in sentence.tokens]
        holders = [index for index, sentence in enumerate(run) for _ in sentence.tokens]
        labels = {tuple(wording.tokens(name)) for name in {sentence.speaker for sentence in run} if name}
        for piece, found in zip(pieces, uses, strict=True):
            # A quotation may open with the speaker's name, as the line does.
            words = next((piece[len(name) :] for name in labels if tuple(piece[: len(name)]) == name), piece) or piece
            found += [run[holders[first] : holders[last] + 1] for first, last in wording.locate(words, said)]
    if not all(uses):
        return []
    uses = [sorted(found, key=len) for found in uses]  # a longer one has only taken in somebody's "Yeah."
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


def days_in(text: str) -> list[Day]:
    readings = (day_of(found[0], month_first=order) for found in DATE.finditer(text) for order in (False, True))
    return [day for day in readings if day]


def is_implied(day: Day, sentence: Sentence) -> bool:
    """Whether a reader gets to it from "the fourth", "Friday" or "tomorrow", and the dates that stand above."""
    text, known = sentence.text, days_in(sentence.context)
    if any(each.is_ordinal and day.day in each.values for each in sentence.figures) and not DATE.search(text):
        named = [number for number, month in enumerate(MONTHS, 1) if month in text]
        months = named or [month for each in known for month in (each.month, each.month % 12 + 1)]
        return not months or day.month in months
    for start in known:
        with suppress(ValueError):
            year = start.year or day.year
            meant = date(day.year or year or 2000, day.month, day.day)
            gap = abs(meant - date(year or 2000, start.month, start.day)).days
            weekdays = [DAYS[meant.weekday()]] if year else DAYS
            reach = 31 if (apart := _WEEKS_APART.search(text)) and apart[1] else 14 if apart or "next" in text else 7
            if gap <= reach and any(re.search(rf"\b(?:{name}|{name[:3]}s?)\b", text) for name in weekdays):
                return True
            if (gap <= 1 and _DAY_APART.search(text)) or (gap <= reach and apart):
                return True
    return False
