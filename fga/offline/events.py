"""The timeline of a text: what stands under a time, opens with one or names one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from fga.offline.layout import PageLine, line_of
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
    events = []
    for heading, under in groupby(quotations, key=lambda each: each.headings[-1:]):
        titled = WHEN.search("".join(heading))
        for each in [max(under, key=lambda each: (each.is_informative, _weight(each.words)))] if titled else under:
            opening = _OPENING.match(each.words)
            if when := opening or titled or _IN_WORDS.search(each.words):
                line = line_of(replace(each, words=each.words[opening.end() if opening else 0 :]), "event")
                events.append(replace(line, day=when["day"] or each.date, time=when["time"]))
    return best_first(events)


def best_first(events: Sequence[PageLine]) -> list[PageLine]:
    """The start and the end, then the weightiest."""
    return [*events[:1], *events[1:][-1:], *sorted(events[1:-1], key=lambda each: -_weight(each.text))]


def _weight(words: str) -> int:
    return 0 if _ROUTINE.search(words) else 2 if _TURNING_POINT.search(words) else bool(_TROUBLE.search(words))
