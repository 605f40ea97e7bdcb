"""Statements whose verdicts fga knows. They are mixed into every check, to find out whether the model reads."""

from collections.abc import Sequence
from heapq import nsmallest
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from fga.checks.sentences import Sentence

HEADING = "Wording"
_LENGTH = 70
"""Characters in a sentence that suits: long enough to stand in one place only, and cheap to quote."""


class Control(NamedTuple):
    words: str
    is_true: bool


def controls(sentences: Sequence[Sentence], chance: Random) -> list[Control]:
    """Two true and three false. They are about wording, since what a sentence means may be taken back later.

    No word of the source is changed, or masking might not know a value that is in it.
    """
    suitable = nsmallest(max(len(sentences) // 4, 5), sentences, key=lambda each: abs(len(each.text) - _LENGTH))
    first, second, denied, priced, credited = islice(cycle(chance.sample(suitable, len(suitable))), 5)
    return [
        Control(f"The input contains the words {_quoted(first)}.", True),
        Control(f"The words {_quoted(second)} occur in the input.", True),
        Control(f"The words {_quoted(denied)} do not occur in the input.", False),
        Control(f"Right after {_quoted(priced)}, the input names a fee of {chance.randint(211, 989)} forints.", False),
        Control(f"The input says that {_someone_else(credited, sentences)} said {_quoted(credited)}.", False),
    ]


def _quoted(sentence: Sentence) -> str:
    return f"“{' '.join(sentence.text.split())}”"


def _someone_else(sentence: Sentence, sentences: Sequence[Sentence]) -> str:
    """Another speaker, if these words are plainly one person's own."""
    is_own = sentence.speaker and len(sentence.text) > _LENGTH // 2 and sentence.source.text.count(sentence.text) == 1
    own = set((sentence.speaker or "").split())
    others = (each.speaker for each in sentences if each.speaker and own.isdisjoint(each.speaker.split()))
    return (next(others, None) if is_own else None) or "a harbour pilot from Tromsø"
