"""What stands in for a value: `SECRET-password-3fa9c1d2`.

It has no sign that Markdown, YAML, JSON, an address or a citation gives a meaning to, and it opens with a capital,
so that a turn with a placeholder for its speaker is still a turn.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

PASSWORD = "password"
"""The kind of every secret that has no format of its own. A kind depends on the value alone, never on its name."""

PRIVATE_KEY = "private-key"
SECRET = "SECRET"
PERSONAL = "PERSONAL"
PLACEHOLDER = r"(?:SECRET|PERSONAL)-(?:[a-z]{2,12}-){1,2}?[0-9a-f]{8}"

_DASH = r"\\?[-_‐‑–]"
_CAPITALS = "[A-ZÀ-ÞΑ-ΩА-Я]{4,15}"
_WORD = r"(?:[^\W\d_\u3040-\u9fff]{1,20}|[ァ-ー]{2,8}|[一-鿿]{2})"
REWRITTEN = (
    rf"(?i)(?P<group>secret|personal){_DASH}(?:[a-z]{{2,12}}{_DASH}){{1,2}}?(?P<mark>[0-9a-f]{{8}})",
    rf"""(?x)
    (?: {_CAPITALS}{_DASH} (?: (?!{_CAPITALS}){_WORD} (?:{_DASH}|[ ]d[aeiou][ ]) ){{1,3}}  # SECRET-mot de passe-
      | (?:{_WORD}{_DASH}){{2}}                                                            # секрет-пароль-
      | (?<![0-9a-zA-Z]) )                                                                 # the hash alone
    (?P<mark>[0-9a-fA-F]{{8}}) (?![0-9a-f])""",
)
"""A placeholder as a model may write it back: in another case or with other dashes, or else translated."""
UNFINISHED = rf"(?:{_CAPITALS}{_DASH}.{{0,80}}|\S{{1,80}})\Z"
"""The end of a text, where more of it could make one of those."""
_Spans = tuple[tuple[int, int], ...]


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


def outside_placeholders(text: str, finds: Iterable[Found]) -> list[Found]:
    """Those that touch no placeholder, which is what makes masking twice the same as masking once."""
    taken = [match.span() for match in re.finditer(PLACEHOLDER, text)]

    def is_free(found: Found) -> bool:
        following = bisect_right(taken, found.start, key=lambda span: span[1])
        return following == len(taken) or taken[following][0] >= found.end

    return list(filter(is_free, finds))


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
