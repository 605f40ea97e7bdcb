"""The numbered statements that one call judges, controls among them, and what its reply says of each."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import nsmallest
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from fga.checks.sentences import Sentence
from fga.checks.verdicts import Verdict
from fga.errors import FgaError
from fga.replies.blocks import Statement
from fga.text import digest, shorten

MOST_MISSED = 5
_LONGEST = 400
"""Characters of a reason, a correction or a quotation."""

Pointer = Callable[[int], str | None]
"""The place of the passage that has this number in the call."""
HEADING = "Wording"
_LENGTH = 70
"""Characters in a sentence that suits: long enough to stand in one place only, and cheap to quote."""


class UntrustedError(FgaError):
    """The model's verdicts are worth nothing."""


class Sheet:
    def __init__(self, statements: Sequence[Statement], shown: Sequence[Sentence]) -> None:
        """The controls follow from what is `shown`, so a rerun has the same ones and finds its call in the cache."""
        chance = Random(digest([each.text for each in shown[:50]]))
        self._rows: list[Statement | Control] = list(statements)
        for control in controls(shown, chance):
            self._rows.insert(chance.randint(0, len(self._rows)), control)

    def __str__(self) -> str:
        lines, above = [], ""
        for number, row in enumerate(self._rows, 1):
            heading = HEADING if isinstance(row, Control) else row.heading or "Text"
            lines += [f"## {heading}"] if heading != above else []
            lines.append(f"S{number}: {row.words}{'' if isinstance(row, Control) else _hint(row)}")
            above = heading
        return "\n".join(lines)

    def verdicts(self, reply: str, place_of: Pointer) -> dict[str, Verdict]:
        """By the key of each statement that got one."""
        given: dict[str, Verdict] = {}
        for answer in _objects(reply):
            with suppress(ValueError):
                given[str(answer.get("id")).upper().lstrip("S")] = _verdict(answer, place_of)
        rows = [(row, given.get(str(number))) for number, row in enumerate(self._rows, 1)]
        tried = [(row.is_true, verdict) for row, verdict in rows if isinstance(row, Control)]
        for is_true, verdict in tried:
            if verdict and verdict.verdict not in (("confirmed",) if is_true else ("contradicted", "unsupported")):
                raise UntrustedError("misjudged statements whose answers fga knows")
        if not all(verdict for _, verdict in tried):
            raise UntrustedError("gave no usable reply")
        return {row.key: verdict for row, verdict in rows if verdict and isinstance(row, Statement)}


def missed(reply: str, place_of: Pointer) -> list[Verdict]:
    """What the statements leave out, each as the `reason` of a verdict. Nothing counts that cites no passage."""
    named = (each | {"verdict": "confirmed", "reason": each["missed"]} for each in _objects(reply) if "missed" in each)
    found = (_verdict(each, place_of) for each in named)
    return [each for each in found if each.reason and each.places][:MOST_MISSED]


def _hint(statement: Statement) -> str:
    problems = statement.finding.problems if statement.finding else ()
    return f" (Hint: {'; '.join(problems)}.)" if problems else ""


def _objects(reply: str) -> Iterator[dict[str, Any]]:
    """Every JSON object, whether on a line of its own, in a list, in a fence or before a cut."""
    for opening in re.finditer(r'\{\s*"', reply):
        with suppress(ValueError, RecursionError):
            yield json.JSONDecoder(strict=False).raw_decode(reply, opening.start())[0]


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
