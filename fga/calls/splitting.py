"""Work in parts. Whatever is too long, by fga's count or by the provider's, is halved and tried again."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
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
    failed: list[tuple[Sequence[Piece], CallError]] = []

    async def one(part: Sequence[Piece]) -> list[_T]:
        try:
            return [await attempt(part)]
        except TooLongError:
            pass
        except CallError as error:
            failed.append((part, error))
            return []
        return await several(halve(part, limit))

    async def several(groups: Iterable[Sequence[Piece]]) -> list[_T]:
        parts = [part for group in groups for part in _fitting(group, limit)]
        results = await together(map(one, parts))
        return [result for each in results for result in each]

    results = await several([pieces])
    if failed and not results:
        raise failed[0][1]
    return results, _naming_parts([part for part, _ in failed], failed[0][1]) if failed else None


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


def _naming_parts(parts: Sequence[Sequence[Piece]], error: CallError) -> CallError:
    spans = ([piece for piece in part if isinstance(piece, Passage)] for part in parts)
    places = ", ".join(f"{span[0].place} to {span[-1].place}" for span in spans if span)
    where = f" ({shorten(places, 200)})" if places else ""
    return CallError(
        f"{plural(len(parts), 'part')} failed{where}, and the others are kept. {error.message}", error.hint
    )


def _fitting(pieces: Sequence[Piece], limit: int) -> Iterator[Sequence[Piece]]:
    if size(pieces) <= limit:
        yield pieces
    else:
        for half in halve(pieces, limit):
            yield from _fitting(half, limit)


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
