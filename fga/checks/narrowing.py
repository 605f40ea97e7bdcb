"""Choose, in a long citation, the sentences that carry a finding. Too many are a small fault, the wrong ones not."""

from collections.abc import Collection, Iterable, Sequence

from fga.checks.sentences import Sentence, runs
from fga.sources import Span

SHORT = 900
"""Characters up to which a citation stays whole: a passage of prose, with some to spare."""
FEW = 8
"""The same in sentences, for a list or a block of settings. An exchange in speech needs all its short turns."""
MOST = 4
"""Sentences chosen for their words alone."""


def is_short(citation: Sequence[Sentence]) -> bool:
    return citation[-1].end - citation[0].start <= SHORT and (len(citation) <= FEW or bool(citation[0].speaker))


def narrowed(
    citation: Sequence[Sentence],
    wanted: Collection[str],
    found: Collection[Sentence],
    named: set[str],
    *,
    least: int,
) -> list[Sentence]:
    """`found` hold the finding's claims. Any further sentence must add at `least` so many of its words.

    A request is accepted by what follows it, so that is kept if the speaker whom the finding has `named` has no line.
    """
    chosen = [each for each in citation if each in found]
    missing = set(wanted).difference(*(each.terms for each in chosen))
    for _ in range(MOST):
        best = max(citation, key=lambda sentence: len(sentence.terms & missing))
        if len(best.terms & missing) < (least if chosen else 1):
            break
        chosen.append(best)
        missing -= best.terms
    is_unanswered = bool(named) and named.isdisjoint(each.speaker for each in chosen)
    numbers = {each.number + after for each in chosen for after in range(4 if is_unanswered else 1 + _is_heading(each))}
    return [each for each in citation if each.number in numbers] or list(citation)


def _is_heading(sentence: Sentence) -> bool:
    return sentence.text.lstrip("# ") in sentence.headings


def spans_of(sentences: Iterable[Sentence]) -> list[Span]:
    """In the order of the source, with neighbours as one span while the speaker stays the same."""
    spans: list[Span] = []
    for run in runs(sentences):
        for index, sentence in enumerate(run):
            joins = index and not sentence.source.is_digest and sentence.speaker == run[index - 1].speaker
            spans.append(Span(sentence.source, spans.pop().start if joins else sentence.start, sentence.end))
    return spans


def places_of(spans: Iterable[Span]) -> list[str]:
    """The citations for a page, on which spans that are a line or two apart are one."""
    merged: list[Span] = []
    for span in spans:
        source, last = span.source, merged[-1] if merged else None
        is_near = last and last.source is source and source.row(span.start) - source.row(last.end - 1) <= 2
        has_column = (
            is_near and source.row(span.start) == source.row(merged[-1].start) and span.place != merged[-1].place
        )
        joins = is_near and not source.is_digest and not (has_column and span.end - merged[-1].start > 700)
        merged.append(Span(source, merged.pop().start, span.end) if joins else span)
    return list(dict.fromkeys(span.place for span in merged))
