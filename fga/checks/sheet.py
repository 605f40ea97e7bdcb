"""The numbered statements that one call judges, controls among them, and what its reply says of each."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from heapq import nsmallest
from itertools import cycle, islice
from random import Random
from typing import Any

from fga.checks.corpus import Sentence
from fga.checks.verdicts import Verdict
from fga.errors import FgaError
from fga.replies.blocks import Statement
from fga.text import digest, shorten
from fga.topics.model import objects

MOST_MISSED = 5
_LONGEST = 400
"""Characters of a reason, a correction or a quotation."""

Pointer = Callable[[int], str | None]
"""The place of the passage that has this number in the call."""
_LENGTH = 70
"""Characters in a sentence that suits: long enough to stand in one place only, and cheap to quote."""


class UntrustedError(FgaError):
    """The model's verdicts are worth nothing."""


class Sheet:
    def __init__(self, statements: Sequence[Statement], shown: Sequence[Sentence]) -> None:
        """The controls follow from what is `shown`, so a rerun has the same ones and finds its call in the cache."""
        chance = Random(digest([each.text for each in shown[:50]]))
        self._controls = _controls(shown, chance)
        self._rows = list(statements)
        for control in self._controls:
            self._rows.insert(chance.randint(0, len(self._rows)), control)

    def __str__(self) -> str:
        lines, above = [], ""
        for number, row in enumerate(self._rows, 1):
            heading = row.heading or "Text"
            lines += [f"## {heading}"] if heading != above else []
            hint = f" (Hint: {'; '.join(row.finding.problems)}.)" if row.finding and row.finding.problems else ""
            lines.append(f"S{number}: {row.words}{hint}")
            above = heading
        return "\n".join(lines)

    def verdicts(self, reply: str, place_of: Pointer) -> dict[str, Verdict]:
        """By the key of each statement that got one."""
        keys = {str(number): row.key for number, row in enumerate(self._rows, 1)}
        given: dict[str, Verdict] = {}
        for answer in objects(reply):
            with suppress(KeyError, ValueError):
                given[keys[str(answer.get("id")).upper().lstrip("S")]] = _verdict(answer, place_of)
        tried = [(is_true, given.pop(control.key, None)) for control, is_true in self._controls.items()]
        for is_true, verdict in tried:
            if verdict and verdict.verdict not in (("confirmed",) if is_true else ("contradicted", "unsupported")):
                raise UntrustedError("misjudged statements whose answers fga knows")
        if not all(verdict for _, verdict in tried):
            raise UntrustedError("gave no usable reply")
        return given


def missed(reply: str, place_of: Pointer) -> list[Verdict]:
    """What the statements leave out, each as the `reason` of a verdict. Nothing counts that cites no passage."""
    named = (each | {"verdict": "confirmed", "reason": each["missed"]} for each in objects(reply) if "missed" in each)
    found = (_verdict(each, place_of) for each in named)
    return [each for each in found if each.reason and each.places][:MOST_MISSED]


def _verdict(answer: dict[str, Any], place_of: Pointer) -> Verdict:
    def text(value: object) -> str:
        return shorten(value, _LONGEST) if isinstance(value, str) else ""

    numbers = re.findall(r"\d{1,6}", str(answer.get("in")))[:5]
    quotes = answer.get("quotes")
    return Verdict.model_validate(
        {
            "verdict": text(answer.get("verdict")).lower(),
            "reason": text(answer.get("reason")),
            "correction": text(answer.get("correction")).removeprefix("[ ] "),
            "places": [place for number in numbers if (place := place_of(int(number)))],
            "quotes": [text(each) for each in (quotes if isinstance(quotes, list) else [quotes])[:3] if text(each)],
        }
    )


def _controls(sentences: Sequence[Sentence], chance: Random) -> dict[Statement, bool]:
    """Two true and three false. They are about wording, since what a sentence means may be taken back later.

    No word of the source is changed, or masking might not know a value that is in it.
    """
    suitable = nsmallest(max(len(sentences) // 4, 5), sentences, key=lambda each: abs(len(each.text) - _LENGTH))
    first, second, denied, priced, credited = islice(cycle(chance.sample(suitable, len(suitable))), 5)
    answers = {
        f"The input contains the words {_quoted(first)}.": True,
        f"The words {_quoted(second)} occur in the input.": True,
        f"The words {_quoted(denied)} do not occur in the input.": False,
        f"Right after {_quoted(priced)}, the input names a fee of {chance.randint(211, 989)} forints.": False,
        f"The input says that {_someone_else(credited, sentences)} said {_quoted(credited)}.": False,
    }
    return {Statement((), heading="Wording", words=words): is_true for words, is_true in answers.items()}


def _quoted(sentence: Sentence) -> str:
    return f"“{' '.join(sentence.text.split())}”"


def _someone_else(sentence: Sentence, sentences: Sequence[Sentence]) -> str:
    """Another speaker, if these words are plainly one person's own."""
    is_own = sentence.speaker and len(sentence.text) > _LENGTH // 2 and sentence.source.text.count(sentence.text) == 1
    own = set((sentence.speaker or "").split())
    others = (each.speaker for each in sentences if each.speaker and own.isdisjoint(each.speaker.split()))
    return (next(others, None) if is_own else None) or "a harbour pilot from Tromsø"
