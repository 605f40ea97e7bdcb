"""Work in parts. Whatever is too long, by fga's count or by the provider's, is halved and tried again."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import TypeVar

from fga.agents.prompts import Note, Piece
from fga.concurrency import together
from fga.engines.base import CallError, TooLongError
from fga.sources import Gap, Passage
from fga.text import plural, shorten

_T = TypeVar("_T")
_SMALLEST = 100
"""Tokens of material below which halving cannot be what helps."""


def size(pieces: Sequence[Piece]) -> int:
    return sum(piece.tokens for piece in pieces)


async def in_parts(
    pieces: Sequence[Piece], attempt: Callable[[Sequence[Piece]], Awaitable[_T]], limit: int
) -> tuple[list[_T], CallError | None]:
    """The results of `attempt` on consecutive parts, which run in parallel, and the gap if some of them failed."""
    errors: list[CallError] = []
    places: list[str] = []

    async def work(part: Sequence[Piece]) -> list[_T]:
        if size(part) <= limit:
            try:
                with suppress(TooLongError):
                    return [await attempt(part)]
            except CallError as error:
                errors.append(error)
                if passages := [piece for piece in part if isinstance(piece, Passage)]:
                    places.append(f"{passages[0].place} to {passages[-1].place}")
                return []
        first, second = await together(map(work, halve(part, limit)))
        return first + second

    results = await work(pieces)
    if not errors:
        return results, None
    if not results:
        raise errors[0]
    where = f" ({shorten(', '.join(places), 200)})" if places else ""
    gap = f"{plural(len(errors), 'part')} failed{where}, and the others are kept. {errors[0].message}"
    return results, CallError(gap, errors[0].hint)


async def map_reduce(
    pieces: Sequence[Piece],
    read: Callable[[Sequence[Piece]], Awaitable[Note]],
    merge: Callable[[Sequence[Note]], Awaitable[str]],
    limit: int,
    background: Callable[[], Awaitable[Sequence[Note]]] | None = None,
) -> tuple[str, str, bool]:
    """Read in parts, and read their results in parts, until they fit one merge.

    Gives the text, the parts that failed, and whether the results would get no shorter, and so stand in a row.
    The parts need not wait for `background`, which goes into the merge, and is condensed only if nothing else helps.
    """
    notes, gap = await in_parts(pieces, read, limit)
    others = await background() if background else ()
    while True:
        notes = [note for note in notes if note.text]
        with suppress(TooLongError):
            return await merge([*notes, *others]), str(gap or ""), False
        if len(notes) == 1:
            notes, others = [*notes, *others], ()
        shorter, failed = await in_parts(notes, read, limit)
        gap = gap or failed
        if size(shorter) > 0.95 * size(notes):
            return "\n\n".join(note.text for note in shorter), str(gap or ""), True
        notes = shorter


def halve(pieces: Sequence[Piece], limit: int) -> tuple[Sequence[Piece], Sequence[Piece]]:
    """Cut at a topic boundary if one leaves no sliver, and inside a block of code only as a last resort.

    Among equal cuts, the text's own seed decides and not its position. An edit therefore moves only
    the cuts next to it, and the other parts stay in the cache.
    """
    if size(pieces) < _SMALLEST:
        raise CallError(
            "The model's limit leaves no room for any input beside the pattern.",
            "Use a model with a larger context, or a higher --context-tokens.",
        )
    if len(pieces) == 1:
        first, second = pieces[0].halves()
        return [first], [second]
    before = [0, *accumulate(piece.tokens for piece in pieces)]
    sliver = min(before[-1], limit) / 3

    def merit(index: int) -> tuple[object, ...]:
        gap, smaller = pieces[index].gap, min(before[index], before[-1] - before[index])
        return (gap > Gap.NONE, min(smaller, sliver), gap >= Gap.HEADING, gap >= Gap.LINE, pieces[index].seed, smaller)

    cut = max(range(1, len(pieces)), key=merit)
    return pieces[:cut], pieces[cut:]
