"""The timeline of a text: what stands under a time or opens with one, and the events of a log's digest."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from fga.engines.offline.items import Item
from fga.engines.offline.quotes import Quote, quoted
from fga.engines.offline.spotting import item, key
from fga.sources.dates import DATE
from fga.text import escaped

_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?:[.,]\d+|Z)?(?: ?[apAP][mM]\b)?"
WHEN = re.compile(
    rf"(?:(?P<day>(?i:{DATE.pattern}))(?:,? (?:at )?|T))?(?P<time>~?(?<![\d:.]){_CLOCK}(?: ?[\u2013-] ?{_CLOCK})?)(?![\d:])"
)
_OPENING = re.compile(rf"\[?{WHEN.pattern}(?: [A-Z]{{1,3}}T\b| UTC)?[\]:|,\u2013\u2014 -]*")
_IN_WORDS = re.compile(rf"\b(?:[Aa]t|[Bb]y|[Aa]round|[Ff]rom|[Uu]ntil) (?:about )?{WHEN.pattern}")
_DIGESTED = re.compile(
    r"(?P<lead>.{0,100}?\d(?: times, such as)?): (?:\S+ (?=\S+\[\d+\]: ))?(?P<message>.*?)(?: \(Values: .*)?"
)
_TURNING_POINT = re.compile(
    r" (?:outage|down|drops?|alert(?:s|ed)?|paged|restored|recover(?:ed|s)|resolved|mitigated|rolled back|root cause"
    r"|(?:to|is|are) normal|(?:ok|okay|up|working) again|accepted \w+ for)\b"
)
_ALARM = re.compile(r"fatal|panic|critical|error|exception|fail|denied|refused|kill|crash|break-in")


def events(quotes: Sequence[Quote]) -> list[Item]:
    """Best first: the start, the end and the turning points, then the rest spread evenly."""
    found: list[tuple[int, Item]] = []
    for heading, group in groupby(quotes, key=lambda quote: quote.passage.headings[-1:]):
        under = [quote for quote in group if not quote.is_spoken]
        if heading and under and (when := WHEN.search(heading[0])):
            told = [quote for quote in under if not quote.words.endswith(":")] or under
            best = max(told, key=_weight)
            found.append((_weight(best), _event(best, when, best.markdown())))
        elif heading != ("Overview",) or (under and under[0].passage.source.kind != "log"):
            found += [(_weight(quote), event) for quote in under if (event := _timed(quote))]
    return best_first(found)


def best_first(weighed: Sequence[tuple[int, Item]]) -> list[Item]:
    def rank(index: int) -> tuple[bool, int, int]:
        # Halves, then quarters, then eighths.
        return index not in (0, len(weighed) - 1), -weighed[index][0], -(index & -index)

    return [weighed[index][1] for index in sorted(range(len(weighed)), key=rank)]


def overview(quotes: Iterable[Quote]) -> list[Item]:
    """What fga counted in a log. These are its own words, so they are no quotations."""
    lines = (each for each in quotes if each.passage.source.kind == "log" and each.passage.headings == ("Overview",))
    return [replace(item(quote), text=f"{_own_words(quote.words)} [{quote.number}]") for quote in lines]


def alarms(quotes: Iterable[Quote]) -> list[Item]:
    """The failures in a log that recur, most frequent first."""
    counted = []
    for quote in quotes:
        line = _DIGESTED.fullmatch(quote.words) if quote.passage.source.kind == "log" else None
        if line and (count := re.search(r"([\d,]+) times, such as", line["lead"])) and _ALARM.search(quote.lower):
            text = f"{count[1]} times: {quoted(line['message'])} [{quote.number}]"
            counted.append((-int(count[1].replace(",", "")), text, quote))
    counted.sort(key=lambda each: each[0])
    return [Item("point", text, _gist(quote), (count,), rank=4) for count, text, quote in counted]


def _timed(quote: Quote) -> Item | None:
    if quote.passage.source.kind == "log" and (line := _DIGESTED.fullmatch(quote.words)):
        if not (when := WHEN.match(line["lead"])):
            return None
        count = re.search(r"[\d,]+ times", line["lead"])
        text = quoted(line["message"]) + (f", the first of {count[0].strip(',')}" if count else "")
        return replace(_event(quote, when, text), key=_gist(quote))
    if ":" not in quote.words:
        return None
    if (when := _OPENING.match(quote.words)) and (rest := quote.words[when.end() :]):
        return _event(quote, when, quoted(rest))
    return _event(quote, when, quote.markdown()) if (when := _IN_WORDS.search(quote.words)) else None


def _event(quote: Quote, when: re.Match[str], text: str) -> Item:
    place = quote.number, quote.start
    return Item(
        "event", f"{text} [{quote.number}]", key(quote), place, day=when["day"] or quote.span.date, time=when["time"]
    )


def _weight(quote: Quote) -> int:
    is_turning = bool(_TURNING_POINT.search(quote.lower))
    if quote.passage.source.kind != "log":
        return is_turning
    is_grave = bool(re.search(r"fatal|panic|critical|accepted \w+ for", quote.lower))
    return 4 * is_grave + 2 * bool(_ALARM.search(quote.lower)) + (" times, such as" not in quote.words)


def _gist(quote: Quote) -> str:
    """The first few plain words of a log's message, which its repeats share."""
    line = _DIGESTED.fullmatch(quote.words)
    plain = [word for word in (line["message"] if line else quote.words).split() if word.isalpha()]
    return f"{quote.passage.source.name} {' '.join(plain[:5]) or quote.words}"


def _own_words(words: str) -> str:
    counted, like, example = words.partition(" like: ")
    return re.sub(r"\[([\d, -]+)\]", r"(\1)", escaped(counted)) + (like and like + quoted(example))
