"""Convert offsets between a verbatim text and its masked copy."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

_Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Offsets:
    """Where each replaced value stands in either text. An offset inside one moves to its end."""

    verbatim: _Spans = ()
    masked: _Spans = ()

    def to_masked(self, offset: int) -> int:
        return _moved(offset, self.verbatim, self.masked)

    def to_verbatim(self, offset: int) -> int:
        return _moved(offset, self.masked, self.verbatim)


def _moved(offset: int, here: _Spans, there: _Spans) -> int:
    index = bisect_right(here, offset - 1, key=lambda span: span[0]) - 1
    return offset if index < 0 else there[index][1] + max(0, offset - here[index][1])


def replaced(text: str, edits: Iterable[tuple[int, int, str]]) -> tuple[str, Offsets]:
    """`text` with each stretch replaced. The stretches come in order and do not overlap."""
    pieces, verbatim, masked = [], [], []
    done = growth = 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        verbatim.append((start, end))
        masked.append((start + growth, start + growth + len(new)))
        done, growth = end, growth + len(new) - (end - start)
    return "".join([*pieces, text[done:]]), Offsets(tuple(verbatim), tuple(masked))
