"""The timeline of a text: what stands under a time, opens with one or names one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from fga.offline.lines import PageLine, line_of
from fga.offline.quotations import Quotation
from fga.text import regex
from fga.text.dates import DATE

_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?Z?(?: ?[apAP][mM]\b)?"
WHEN = regex(
    rf"(?:(?P<day>(?i:{DATE.pattern}))(?:,? (?:at )?|T))?"
    rf"(?P<time>~?(?<![\d:.]){_CLOCK}(?: ?[\u2013-] ?{_CLOCK})?)(?!:?\d)"
)
_OPENING = regex(rf"\[?{WHEN.pattern}(?: [A-Z]{{1,3}}T\b| UTC)?[\]:|,\u2013\u2014 -]*(?=.)")
_IN_WORDS = regex(rf"\b(?:[Aa]t|[Bb]y|[Aa]round|[Ff]rom|[Uu]ntil|[Oo]n) (?:about )?{WHEN.pattern}")
_ROUTINE = regex(r"\b(?:INFO|DEBUG|TRACE)\b")
_TROUBLE = regex(r"(?i)warn|fail|error|exception|denied|refused|kill|crash|timed? ?out|invalid")
_TURNING_POINT = regex(
    r"(?i)\b(?:outage|down|drops?|alert(?:s|ed)?|paged|restored|recover(?:ed|s)|resolved|mitigated|rolled back|fatal"
    r"|panic|break-in|root cause|(?:to|is|are) normal|(?:ok|okay|up|working) again|accepted \w+ for)\b"
)


def timeline(quotations: Iterable[Quotation]) -> list[PageLine]:
    """Best first."""
    events = []
    for heading, under in groupby(quotations, key=lambda each: each.headings[-1:]):
        if heading and (when := WHEN.search(heading[0])):
            events.append(_event(max(under, key=lambda each: (each.is_informative, _weight(each.words))), when))
            continue
        for each in under:
            if when := _OPENING.match(each.words):
                events.append(_event(replace(each, words=each.words[when.end() :]), when))
            elif when := _IN_WORDS.search(each.words):
                events.append(_event(each, when))
    return best_first(events)


def best_first(events: Sequence[PageLine]) -> list[PageLine]:
    """The start and the end, then the weightiest."""
    return [*events[:1], *events[1:][-1:], *sorted(events[1:-1], key=lambda each: -_weight(each.text))]


def _event(quotation: Quotation, when: re.Match[str]) -> PageLine:
    return replace(line_of(quotation, "event"), day=when["day"] or quotation.date, time=when["time"])


def _weight(words: str) -> int:
    return 0 if _ROUTINE.search(words) else 2 if _TURNING_POINT.search(words) else bool(_TROUBLE.search(words))
