"""What a model is shown for one statement when it cannot be shown the whole source."""

from collections.abc import Sequence

from fga.replies.blocks import Statement
from fga.sources import Passage
from fga.text.ranker import Index

_PIECE = 90
"""Tokens in a piece of a passage. Small pieces keep the check cheap, and an edit's second check with it."""
_OWN = 4
"""The most pieces of a statement's own evidence."""
_WORTH_SEEING = 0.5
"""The share of the best score elsewhere that a later piece must have."""


class Surroundings:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._pieces = [piece for passage in passages for piece in passage.pieces(_PIECE)]
        self._positions = {piece: position for position, piece in enumerate(self._pieces)}
        self._index = Index(f"{piece.speaker or ''} {piece.text}" for piece in self._pieces)

    def of(self, statement: Statement) -> list[Passage]:
        """Its evidence and what follows that, the best matches elsewhere, and the last one, which may reverse it."""
        scores = self._index.matches(statement.words)
        own = [at for at, piece in enumerate(self._pieces) if any(map(piece.overlaps, statement.spans))]
        own = sorted(own, key=lambda at: -scores.get(at, 0))[:_OWN]
        others = sorted(scores.keys() - own, key=lambda at: (-scores[at], at))
        good = [at for at in others if scores[at] >= _WORTH_SEEING * scores[others[0]]]
        chosen = {*own, *others[: 2 if own else _OWN], *sorted(good)[-1:], *(at + 1 for at in (own or others)[:1])}
        return [self._pieces[at] for at in sorted(chosen) if at < len(self._pieces)] or self._pieces[:1]

    def in_order(self, pieces: set[Passage]) -> list[Passage]:
        return sorted(pieces, key=self._positions.__getitem__)
