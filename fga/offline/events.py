"""The timeline of a text: what stands under a time, opens with one or names one."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from fga.offline.layout import Item
from fga.offline.quotations import Quote, quoted
from fga.text import regex
from fga.text.dates import DATE
from fga.text.words import searchable

_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?Z?(?: ?[apAP][mM]\b)?"
WHEN = regex(
    rf"(?:(?P<day>(?i:{DATE.pattern}))(?:,? (?:at )?|T))?"
    rf"(?P<time>~?(?<![\d:.]){_CLOCK}(?: ?[\u2013-] ?{_CLOCK})?)(?!:?\d)"
)
_OPENING = regex(rf"\[?{WHEN.pattern}(?: [A-Z]{{1,3}}T\b| UTC)?[\]:|,\u2013\u2014 -]*")
_IN_WORDS = regex(rf"\b(?:[Aa]t|[Bb]y|[Aa]round|[Ff]rom|[Uu]ntil|[Oo]n) (?:about )?{WHEN.pattern}")
_TURNING_POINT = regex(
    r" (?:outage|down|drops?|alert(?:s|ed)?|paged|restored|recover(?:ed|s)|resolved|mitigated|rolled back|root cause"
    r"|(?:to|is|are) normal|(?:ok|okay|up|working) again|error|fatal|accepted \w+ for)\b"
)


def timeline(quotes: Sequence[Quote]) -> list[Item]:
    written = (quote for quote in quotes if quote.passage.source.kind != "log")
    return best_first([(is_turning_point(quote.words), event) for quote, event in _events(list(written))])


def best_first(weighed: Sequence[tuple[int, Item]]) -> list[Item]:
    """The start, the end and the weightiest events, then the rest spread evenly."""

    def rank(index: int) -> tuple[bool, int, int]:
        # By the lowest bit that is set: the halves, then the quarters, then the eighths.
        return index not in (0, len(weighed) - 1), -weighed[index][0], -(index & -index)

    return [weighed[index][1] for index in sorted(range(len(weighed)), key=rank)]


def _events(quotes: Sequence[Quote]) -> Iterator[tuple[Quote, Item]]:
    for heading, group in groupby(quotes, key=lambda quote: quote.headings[-1:]):
        under = list(group)
        if heading and (when := WHEN.search(heading[0])):
            told = [quote for quote in under if not quote.words.endswith(":")] or under
            best = max(told, key=lambda quote: is_turning_point(quote.words))
            yield best, _event(best, when, best.markdown())
            continue
        for quote in (quote for quote in under if ":" in quote.words):
            if (when := _OPENING.match(quote.words)) and (rest := quote.words[when.end() :]):
                yield quote, _event(quote, when, quoted(rest))
            elif when := _IN_WORDS.search(quote.words):
                yield quote, _event(quote, when, quote.markdown())


def _event(quote: Quote, when: re.Match[str], shown: str) -> Item:
    day = when["day"] or quote.span.date
    return Item("event", f"{shown} [{quote.number}]", quote.key, quote.place, day=day, time=when["time"])


def is_turning_point(words: str) -> bool:
    return bool(_TURNING_POINT.search(searchable(words)))
