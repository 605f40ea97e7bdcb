"""Choose, among the cited sentences, the few that carry a finding."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log

from fga.checks.sentences import Sentence, runs
from fga.checks.support import Support
from fga.sources import Span

MOST = 3
"""Sentences chosen for their words alone. Those that hold a quotation, a figure or a name come on top."""
LONG = 40
"""Sentences in a citation beyond which a weak lead is more use to the reader than all of them."""


def narrowed(
    cited: Sequence[Sequence[Sentence]],
    wanted: Collection[str],
    needed: Iterable[Support],
    speakers: Collection[str],
    *,
    is_pinned: bool,
) -> list[Sentence]:
    """`cited` has the sentences of each citation. Where words do not show the support, a citation stays whole.

    A finding is pinned if a quotation or an identifier has shown its line.
    """
    pool = list(dict.fromkeys(sentence for citation in cited for sentence in citation))
    wanted = frozenset(wanted)
    uses = Counter(term for sentence in pool for term in sentence.terms & wanted)
    weights = {term: 1 + log(1 + len(pool) / count) for term, count in uses.items()}
    missing = set(weights)
    chosen: dict[Sentence, None] = {}

    def worth(sentences: Sequence[Sentence]) -> tuple[float, float]:
        terms = {term for sentence in sentences for term in sentence.terms & wanted}
        bias = 1.5 if sentences[0].speaker in speakers else 1
        return bias * sum(weights.get(term, 1) for term in terms & missing), bias * len(terms)

    def choose(sentences: Sequence[Sentence]) -> None:
        chosen.update(dict.fromkeys(sentences))
        missing.difference_update(*(sentence.terms for sentence in sentences))

    for options in sorted(needed, key=len):
        if not any(all(sentence in chosen for sentence in option) for option in options):
            choose(max(options, key=worth))
    for _ in range(MOST if pool else 0):
        best = max(pool, key=lambda sentence: worth([sentence]))
        gain = len(best.terms & missing)
        is_beside = any(best.follows(each) or each.follows(best) for each in chosen)
        if gain < (1 if not chosen or is_beside or (len(wanted) <= 6 and not is_pinned) else 2):
            break
        choose([best])
    covered = len(wanted.intersection(term for sentence in chosen for term in sentence.terms))
    is_unclear = covered * 5 <= len(wanted) or (covered < 2 and len(wanted) > 2)
    for citation in () if is_pinned else cited:
        best = max(citation, key=lambda sentence: worth([sentence]))
        if is_unclear:
            is_long = len(citation) > LONG and best.terms & wanted
            choose([each for each in citation if not is_long or abs(each.number - best.number) <= MOST])
        elif covered * 5 < len(wanted) * 2 and not any(sentence in chosen for sentence in citation):
            choose([best] if best.terms & wanted else citation)
    # What compares two documents needs a line from each.
    for source in dict.fromkeys(sentence.source for sentence in pool):
        if chosen and not any(sentence.source is source for sentence in chosen):
            choose([max((each for each in pool if each.source is source), key=lambda sentence: worth([sentence]))])
    return list(chosen)


def spans_of(sentences: Iterable[Sentence]) -> list[Span]:
    """In the order of the source, with neighbours as one span while the speaker stays the same."""
    spans: list[Span] = []
    for run in runs(sentences):
        for index, sentence in enumerate(run):
            joins = index and sentence.source.kind != "log" and sentence.speaker == run[index - 1].speaker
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
        joins = is_near and source.kind != "log" and not (has_column and span.end - merged[-1].start > 700)
        merged.append(Span(source, merged.pop().start, span.end) if joins else span)
    return list(dict.fromkeys(span.place for span in merged))
