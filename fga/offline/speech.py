"""Spoken words as they would be printed."""

import re

from fga.checks.wording import FILLERS, unspelled
from fga.text import regex

# In capitals it is an abbreviation, and after a number a unit: "5 mm".
_FILLER = "|".join(sorted(form for word in FILLERS for form in (word, word.title())))
_SOUND = regex(rf"\{{\w+\}}|\[(?i:music|applause|laughter|inaudible)\]|\b(?<!\d )(?:{_FILLER})\b(?: ?[,-])?")
_LOOSE_MARK = regex(r" (?=[,.?!;:](?: |$))|,(?= ?[,.?!]|$)")
# "had had" is grammar, and "twenty twenty" is a year.
_REPEAT = regex(r"\b(?!had had|twenty|\d)((?:[\w']{1,12}+ ){0,3}[\w']{1,12}+)(?:,? \1(?![\w'-]))+", re.IGNORECASE)
_FALSE_START = regex(r"(?<![\w'])(?:([b-hj-np-tv-xz]{1,3}|[eiou]) (?=\1)|(I|[Ww]e|[Ii]t|[Yy]ou) (?=\2'))")
_WARM_UP = regex(r"^(?:(?:so|and|but|okay|'kay|yeah|well,|alright|i mean|right,)(?:[,.]? |\.?$)|[,.-] ?)+", re.I)


def fluent(words: str) -> str:
    """Without fillers, stutters and the words that only take the floor. No other word changes."""
    words = _LOOSE_MARK.sub("", " ".join(_SOUND.sub(" ", unspelled(words)).split()))
    words = _REPEAT.sub(r"\1", _FALSE_START.sub("", words))
    rest = _WARM_UP.sub("", words)
    return rest[0].upper() + rest[1:] if rest != words and rest.partition(" ")[0].islower() else rest
