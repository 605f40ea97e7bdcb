"""Whether some sentences bear a claim out."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

from fga.checks import wording
from fga.checks.claims import Claim, actors, terms_near
from fga.checks.days import MONTHS, calendar, days_in, is_implied
from fga.checks.figures import NUMBER_WORDS, Figure, figures
from fga.checks.sentences import Sentence, runs
from fga.search import terms
from fga.sources.dates import DATE

Support = list[list[Sentence]]
"""Alternatives, each of which is enough. An empty one means that there was nothing to find."""


def support(claim: Claim, sentences: Sequence[Sentence]) -> Support:
    if claim.kind in ("quotation", "identifier"):
        found = _quoted(claim.text, sentences)
    else:
        found = [[each] for each in sentences if _states(claim, each.text, each.terms, each.figures)]
    if found:
        return found
    contexts = {each.context: each for each in reversed(sentences)}
    return [[each] for context, each in contexts.items() if _in_context(claim, context)] or _worked_out(
        claim, sentences
    )


def is_misplaced(claim: Claim, sentences: Sequence[Sentence], others: Iterable[Claim]) -> bool:
    """Whether the lines have the figure only of something else, and another where the finding's words are."""
    if not (figure := claim.figure) or (claim.is_distinct and not figure.unit):
        return False
    own = [each.figure for each in others if each.figure]
    agreeing, rivals = [], []
    for sentence in sentences:
        for stated in sentence.figures:
            if figure.agrees_with(stated, roughly=claim.is_rough):
                agreeing.append(len(claim.near & terms_near(stated, sentence.text)) - (stated.unit != figure.unit))
        for stated in filter(_is_plain, sentence.figures):
            if stated.unit == figure.unit and not any(each.agrees_with(stated) for each in own):
                rivals.append(len(claim.near & terms_near(stated, sentence.text)))
    # One mention of a figure seldom bears out two claims.
    uses = sum((each.values, each.unit) == (figure.values, figure.unit) for each in own)
    margin = 1 if figure.unit and uses > len(agreeing) else 2
    return bool(agreeing) and max(rivals, default=0) >= max(agreeing) + margin


def rival(claim: Claim, sentence: Sentence, others: Iterable[Claim]) -> bool:
    """Whether the sentence has another value in the claim's spot, which the finding does not mention."""
    if figure := claim.figure:
        own = [each.figure for each in others if each.figure]
        own += [part for each in others if each.kind == "date" for part in figures(each.text)]
        return any(
            (stated.unit == figure.unit if figure.unit else _counts_the_same(figure, claim.near, stated, sentence))
            and not any(each.agrees_with(stated) for each in own)
            for stated in sentence.figures
            if _is_plain(stated)
        )
    if claim.kind == "date":
        own_days = {day[1:] for each in others if each.kind == "date" for day in days_in(each.text)}
        stated_days = {day[1:] for day in days_in(sentence.text)} - own_days
        return any(own.month == month or own.day == day for own in days_in(claim.text) for month, day in stated_days)
    known = {each.text for each in others}
    if claim.is_actor and actors(sentence.text) - known:
        return True
    words = re.findall(r"[^\W\d_]+", wording.unspelled(sentence.text))
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word[0].isupper() and len(word) > 1 and word not in known:
            if claim.kind == "weekday_or_month":
                if (word in MONTHS, word.endswith("day")) == (claim.text in MONTHS, claim.text not in MONTHS):
                    return True
            elif word.isupper() == claim.text.isupper() and (
                (before and before.lower() == claim.before) or (after and after.lower() == claim.after)
            ):
                return True
    return False


def _is_plain(stated: Figure) -> bool:
    """Whether it is surely meant as a number, as "one", "a week" and "second" often are not."""
    word = stated.text.lower().replace("-", " ").split()[0]
    return not stated.is_spelled or (word != "one" and word in NUMBER_WORDS) or word == "pair"


def _counts_the_same(figure: Figure, near: frozenset[str], stated: Figure, sentence: Sentence) -> bool:
    if not figure.is_spelled:
        return not stated.unit and (not stated.is_spelled or stated.noun == figure.noun)
    following = sentence.text[stated.start + len(stated.text) :].split()[:4]
    is_alike = (
        set(terms(figure.noun)) & set(terms(" ".join(following))) or len(near & terms_near(stated, sentence.text)) > 1
    )
    return bool(is_alike)


def _quoted(text: str, sentences: Sequence[Sentence]) -> Support:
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


def _states(claim: Claim, text: str, found_terms: frozenset[str], stated: Sequence[Figure]) -> bool:
    if claim.kind == "date":
        return any(
            own[1:] == other[1:] and other.year in (None, own.year or other.year)
            for own in days_in(claim.text)
            for other in days_in(text)
        )
    if claim.figure:
        return any(claim.figure.agrees_with(each, roughly=claim.is_rough) for each in stated)
    if claim.kind == "weekday_or_month":
        return bool(re.search(rf"\b(?:(?i:{claim.text})|{claim.text[:3]}\b)", text)) or claim.text in calendar(text)
    name = next(terms(claim.text), "")
    # "PostgreSQL" for postgres, and "Canadian" for Canada.
    is_akin = len(name) > 5 and any(term.startswith(name[: max(len(name) - 3, 5)]) for term in found_terms)
    return name in found_terms or is_akin or (not claim.text.isascii() and claim.text in text)


def _in_context(claim: Claim, context: str) -> bool:
    if claim.kind in ("quotation", "identifier"):
        return all(wording.locate(piece, wording.tokens(context)) for piece in wording.pieces(claim.text))
    if claim.figure and not claim.figure.is_ordinal:  # the 4 in 2018-04-19 is no amount
        context = DATE.sub(lambda date: " ".join(re.findall(r"\d{4}", date[0])), context)
    return _states(claim, context, *_read(context))


@lru_cache(maxsize=256)
def _read(context: str) -> tuple[frozenset[str], list[Figure]]:
    return frozenset(terms(context)), figures(context, generous=True)


def _counted(figure: Figure, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The items of a list, or the ids behind "four CVEs", if there are just that many."""
    numbered = rf"(?i)\b{figure.noun.removesuffix('s')}-\d"
    items = [each for each in sentences if each.opens_item]
    ids = [each for each in sentences if figure.noun for _ in re.finditer(numbered, each.text)]
    return next((each for each in (items, ids) if not figure.unit and len(each) == figure.values[0] > 2), [])


def _worked_out(claim: Claim, sentences: Sequence[Sentence]) -> Support:
    """A writer may date a "tomorrow", count a list, and give a ratio in percent or what two figures come to."""
    if claim.kind == "date":
        return [[each] for day in days_in(claim.text) for each in sentences if is_implied(day, each)]
    if not (figure := claim.figure):
        return []
    if ratios := [[each] for each in sentences if any(map(figure.restates, each.figures))]:
        return ratios
    if counted := _counted(figure, sentences):
        return [counted]
    times = {
        each: sentence
        for sentence in sentences
        for each in (*_read(sentence.context)[1], *sentence.figures)
        if each.unit == "clock"
    }
    pairs = [(pair, [times[each] for each in pair]) for pair in combinations(list(times)[:12], 2)]
    if any(_is_plain(each) and each.unit == figure.unit for sentence in sentences for each in sentence.figures):
        pairs = []  # among many times, some two are any distance apart, so a stated duration comes first
    for sentence in sentences:
        numbers = (each for each in sentence.figures if _is_plain(each) or each.text == "one")  # as in "one in twelve"
        amounts = [each for each in numbers if each.unit not in ("clock", "%")][:4]
        pairs += [(pair, [sentence]) for pair in combinations(amounts, 2)]
    return [found for pair, found in pairs if figure.follows_from(*pair, roughly=claim.is_rough)][:1]
