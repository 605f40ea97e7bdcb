"""Spoken words as they would be printed."""

import re
from operator import eq

from fga.text import regex

_SOUND = regex(
    r"(?=[{\[UuEeHhMmÄä])"  # only for speed
    r"(?:\{\w+\}|\[(?:music|applause|laughter|inaudible|crosstalk)\]"
    r"|\b(?:[Uu]m+|[Uu]h+m?|[Ee]rm?|[Hh]m+|[Mm]m+|[Mm]hm|[Hh]uh|[Ää]hm?|[Ee]uh)\b(?<!\d mm)(?: ?[,-])?)"
)
_LOOSE_MARK = regex(r" (?=[,.?!;:](?: |$))")
_ASIDE = regex(r", (?:you know|I mean|like),")
# "had had" and "that that" are grammar, and "twenty twenty" is a year.
_REPEAT = regex(r"\b(?!had had|twenty|\d)((?:[\w']{1,12}+ ){0,3}[\w']{1,12}+)(?:(?:,| -+)? \1(?![\w'-]))+", re.I)
_FALSE_START = regex(
    r"(?<![\w'])(?:(?:([b-hj-np-tv-xz]{1,3}|[eiou])|([a-z]{1,4})-) (?=\1|\2)|(I|[Ww]e|[Ii]t|[Yy]ou|[Tt]hey) (?=\3'))"
)
_WARM_UP = regex(
    r"(?:(?:so|and|but|oh|ah|okay|'kay|yeah|well,|alright|i mean|you know,|right,)(?:[,.]? |$)|[,.-] ?)+", re.IGNORECASE
)
_SPARE_COMMA = regex(r",+(?=[,.?!]|$)")
_SPELLED = regex(r"\b(?:[A-Z]_){2,}")


def fluent(words: str) -> str:
    """Without fillers, stutters and the words that only take the floor. No other word changes."""
    words = _LOOSE_MARK.sub("", " ".join(_SOUND.sub(" ", words).split()))
    if "_" in words:
        words = _SPELLED.sub(lambda letters: letters[0].replace("_", ""), words)
    words = _FALSE_START.sub("", _ASIDE.sub(",", words))
    if _may_repeat(words):
        words = _REPEAT.sub(r"\1", words)
    if warm_up := _WARM_UP.match(words):
        words = words[warm_up.end() :]
        words = words[:1].upper() + words[1:] if words.partition(" ")[0].islower() else words
    return _SPARE_COMMA.sub("", words) if "," in words else words


def _may_repeat(words: str) -> bool:
    """Much quicker than the search that it spares."""
    said = [word.strip(",.?!-") for word in words.lower().split()]
    return len(set(said)) < len(said) and any(any(map(eq, said, said[gap:])) for gap in range(1, 6))
