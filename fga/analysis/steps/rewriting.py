"""For a pattern that gives its whole input back, as a translation does: cut, rewrite each part, and join in order."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from fga.calls.splitting import size
from fga.concurrency import together
from fga.engines.base import CallError, TooLongError
from fga.masking import Masker
from fga.masking.placeholders import PLACEHOLDER
from fga.sources import Gap, Passage, Span
from fga.text import shorten, tokens

PART = 1800
"""Tokens in a part. Some vendors cut a reply at 4,096, and a translation can take twice the tokens of its source."""
_FAR_TOO_SHORT = 0.35
_NEGLIGIBLE = 120
"""Tokens below which a reply's length says nothing."""
_RETRIES = 2

Rewrite = Callable[[Span], Awaitable[str]]


@dataclass(frozen=True)
class _Rewritten:
    span: Span
    text: str
    problem: str = ""


async def rewrite(passages: Sequence[Passage], ask: Rewrite, limit: int, masker: Masker) -> tuple[str, str, str]:
    """The whole text, what went wrong with any of its parts, and a warning. A part that failed stays as it was."""
    by_source = (list(own) for _, own in groupby(passages, key=lambda passage: passage.source))
    results = await together(_in_parts(own, ask, min(PART, limit // 2)) for own in by_source)
    done = [each for of_source in results for each in of_source]
    if all(each.text == each.span.text and each.problem for each in done):
        raise CallError(done[0].problem)
    text = done[0].text + "".join(_between(before.span, after.span) + after.text for before, after in pairwise(done))
    lost = shorten(", ".join(value for each in done for value in _lost(each, masker)), 400)
    warning = lost and f"The model dropped or changed a masked value, so the result lacks it: {lost}. Copy it by hand."
    return text, shorten(" ".join(each.problem for each in done), 600), warning


def is_long_enough(reply: str, part: Sequence[Passage]) -> bool:
    return size(part) < _NEGLIGIBLE or tokens(reply) >= _FAR_TOO_SHORT * size(part)


def _lost(part: _Rewritten, masker: Masker) -> Iterator[str]:
    """A reply has its personal values back already, and of a secret's placeholder only the hash matters."""
    for placeholder, times in Counter(re.findall(PLACEHOLDER, masker.mask(part.span.text))).items():
        label, _, mark = placeholder.rpartition("-")
        shown = masker.restore(placeholder)
        if max(part.text.lower().count(mark), part.text.count(shown)) < times:
            start = part.span.start + max(0, part.span.text.find(shown))
            yield f"the {label.partition('-')[2]} at {Span(part.span.source, start, start + 1).place}"


async def _in_parts(part: Sequence[Passage], ask: Rewrite, limit: int, retries: int = _RETRIES) -> list[_Rewritten]:
    span, cut = Span(part[0].source, part[0].start, part[-1].end), _best_cut(part)
    if not cut or size(part) <= limit:
        try:
            text = await ask(span)
        except CallError as error:
            if not (cut and isinstance(error, TooLongError)):
                return [_Rewritten(span, span.text, f"{span.place} is left as it was: {error}")]
        else:
            if is_long_enough(text, part):
                return [_Rewritten(span, text)]
            if not (cut and retries):
                share = tokens(text) / size(part)
                return [_Rewritten(span, text, f"{span.place} came back at {share:.0%} of its length.")]
            retries -= 1
    first, second = await together(_in_parts(half, ask, limit, retries) for half in (part[:cut], part[cut:]))
    return first + second


def _best_cut(passages: Sequence[Passage]) -> int | None:
    """Between paragraphs if there are several, and never inside a block of code or a table's row."""
    before = [0, *accumulate(passage.tokens for passage in passages)]
    gaps = {index: _between(passages[index - 1], passages[index]) for index in range(1, len(passages))}

    def is_allowed(index: int) -> bool:
        passage = passages[index]
        return passage.gap > Gap.NONE and ("\n" in gaps[index] or not (passage.table_header or passage.is_code))

    def merit(index: int) -> tuple[object, ...]:
        smaller = min(before[index], before[-1] - before[index], before[-1] // 3)
        return min(gaps[index].count("\n"), 2), smaller, passages[index].seed

    return max(filter(is_allowed, gaps), key=merit, default=None)


def _between(before: Span, after: Span) -> str:
    """The white space that parts two stretches, with the indentation that a reply loses."""
    gap = before.source.text[before.end : after.start] if before.source is after.source else "\n\n"
    return "\n\n" if gap.strip() else gap + after.text[: len(after.text) - len(after.text.lstrip())]
