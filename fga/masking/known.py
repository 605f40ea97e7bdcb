"""Remember secrets, to find them again where nothing around them gives them away."""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

from fga.masking.placeholders import Found
from fga.text import escaped

_SHORTEST = 6
_SHORTEST_WORD = 9
_FEW = 100
"""Up to this many values, a search for each is faster than one pass for all."""


class KnownSecrets:
    def __init__(self) -> None:
        self._values: dict[str, tuple[str, str]] = {}
        self._lengths: dict[str, set[int]] = {}

    def add(self, value: str, kind: str) -> None:
        """Learn a value, unless it is so short or so like a word that it would turn up by chance."""
        if value in self._values or len(value) < (_SHORTEST_WORD if value.isalpha() else _SHORTEST):
            return
        for spelling in _spellings(value):
            self._values.setdefault(spelling, (value, kind))
            self._lengths.setdefault(spelling[:_SHORTEST], set()).add(len(spelling))

    def __contains__(self, spelling: str) -> bool:
        return spelling in self._values

    def value_of(self, spelling: str) -> str:
        return self._values[spelling][0] if spelling in self._values else spelling

    def find(self, text: str) -> Iterator[Found]:
        for start in self._starts(text):
            for length in self._lengths[text[start : start + _SHORTEST]]:
                spelling, end = text[start : start + length], start + length
                if end <= len(text) and spelling in self._values and not _runs_on(text, start, end):
                    yield Found(start, end, self._values[spelling][1])

    def _starts(self, text: str) -> Iterator[int]:
        if len(self._lengths) > _FEW:
            yield from (start for start in range(len(text)) if text[start : start + _SHORTEST] in self._lengths)
            return
        for opening in self._lengths:
            start = -1
            while (start := text.find(opening, start + 1)) >= 0:
                yield start


def _spellings(value: str) -> set[str]:
    """The value as it is, in Markdown, in an address, and in JSON."""
    raw = value.encode(errors="replace")
    in_json = json.dumps(value)[1:-1]
    in_address = {quote(raw), quote(raw, safe=""), quote(raw, safe="!*'()"), quote_plus(raw)}
    in_other_json = in_json.replace("/", "\\/"), json.dumps(value, ensure_ascii=False)[1:-1]
    in_markdown = escaped(value), re.sub(r"[\\`*<|]|(?<!\w)_|_(?!\w)", r"\\\g<0>", value)  # as release 0.2.0 wrote it
    return {value, *in_markdown, *in_address, in_json, *in_other_json}


def _runs_on(text: str, start: int, end: int) -> bool:
    """Whether a word is only part of a longer word, or a number of a longer number."""
    around = text[max(0, start - 1) : start], text[end : end + 1]
    return end - start < 16 and any(
        is_alike(text[start:end]) and any(side.isascii() and is_alike(side) for side in around)
        for is_alike in (str.isalpha, str.isdigit)
    )
