"""A value that was found in a text."""

from collections.abc import Iterable
from typing import NamedTuple

PASSWORD = "password"
"""The kind of every secret that has no format of its own. A kind depends on the value alone, never on its name."""

PRIVATE_KEY = "private-key"


class Found(NamedTuple):
    start: int
    end: int
    kind: str


def joined(finds: Iterable[Found]) -> list[Found]:
    """In order, with those that overlap made one, so that no part of either is left out."""
    result: list[Found] = []
    for found in sorted(finds, key=lambda found: (found.start, -found.end, found.kind == PASSWORD)):
        if not result or found.start >= result[-1].end:
            result.append(found)
        elif found.end > result[-1].end:
            result[-1] = result[-1]._replace(end=found.end)
    return result
