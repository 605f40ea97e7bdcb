"""The timeline of a text: what stands under a time, opens with one or names one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from fga.offline.layout import PageLine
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
_TROUBLE = regex(r"(?i)warn|fail|error|exception|denied|refused|kill|crash|timed? ?out|invalid")
_TURNING_POINT = regex(
    r"(?i)\b(?:outage|down|drops?|alert(?:s|ed)?|paged|restored|recover(?:ed|s)|resolved|mitigated|rolled back|fatal"
    r"|panic|break-in|root cause|(?:to|is|are) normal|(?:ok|okay|up|working) again|accepted \w+ for)\b"
)


def timeline(quotations: Iterable[Quotation]) -> list[PageLine]:
    """Best first. Of events that are alike, the first stands for all."""
    events: dict[str, PageLine] = {}
    for each, day, time, text in _events(quotations):
        event = PageLine("event", text, each.key, (each.number, each.start), f" [{each.number}]", day=day, time=time)
        events.setdefault(each.key, event)
    return best_first(list(events.values()))


def best_first(events: Sequence[PageLine]) -> list[PageLine]:
    """The start, the end and the weightiest events, then the rest spread evenly."""

    def rank(index: int) -> tuple[bool, int, int]:
        # By the lowest bit that is set: the halves, then the quarters, then the eighths.
        return index not in (0, len(events) - 1), -_weight(events[index].text), -(index & -index)

    return [events[index] for index in sorted(range(len(events)), key=rank)]


def _events(quotations: Iterable[Quotation]) -> Iterator[tuple[Quotation, str, str, str]]:
    for heading, under in groupby(quotations, key=lambda each: each.headings[-1:]):
        if heading and (when := WHEN.search(heading[0])):
            best = max(under, key=lambda each: (not each.words.endswith(":"), _weight(each.words)))
            yield best, when["day"] or best.date, when["time"], best.markdown()
            continue
        for each in under:
            opening = _OPENING.match(each.words)
            if when := opening or _IN_WORDS.search(each.words):
                yield each, when["day"] or each.date, when["time"], each.markdown(when.end() if opening else 0)


def _weight(words: str) -> int:
    return 2 if _TURNING_POINT.search(words) else bool(_TROUBLE.search(words))
