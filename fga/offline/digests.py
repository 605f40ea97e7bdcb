"""What a log's digest gives a page: fga's own counts, the failures that recur, and a timeline."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

from fga.offline.events import WHEN, best_first
from fga.offline.layout import Item
from fga.offline.quotations import Quote, quoted
from fga.text import escaped, regex

_EVENT = regex(r".{0,100}?\d(?:, (?P<count>[\d,]+) times, such as)?: (?P<message>.*?)(?: \(Values: .*)?")
# A syslog's host and process, or a Java thread and class.
_ORIGIN = regex(r"^(?:\S+ )?\S+\[\d+\]: |(?<=[A-Z]{4} )\[[^\[\]]*\] (?:\w+\.)+[\w$]+: ")
_GRAVITY = (
    regex(r"warn|fail|denied|refused|kill|timed? ?out|invalid", re.IGNORECASE),
    regex(r"error|exception|crash|break-in|severe", re.IGNORECASE),
    regex(r"fatal|panic|critical|out of memory|accepted \w+ for", re.IGNORECASE),
)
_ROUTINE = regex(r"\W?(?:info|debug|trace)\b", re.IGNORECASE)
_MOST_RECURRING = 4


@dataclass(frozen=True)
class _Event:
    quote: Quote
    message: str
    count: int

    @property
    def gravity(self) -> int:
        found = [level for level, words in enumerate(_GRAVITY, 1) if words.search(self.message)]
        return 0 if _ROUTINE.match(self.message) and 3 not in found else max(found, default=0)

    @property
    def key(self) -> str:
        """Its first few plain words, which its repeats share."""
        plain = [word for word in self.message.split() if word.isalpha()]
        return f"{self.quote.passage.source.name} {' '.join(plain[:5]) or self.message}"


class Digest:
    def __init__(self, quotes: Sequence[Quote]) -> None:
        lines = [quote for quote in quotes if quote.passage.source.kind == "log"]
        self.overview = [_counted(quote) for quote in lines if quote.headings == ("Overview",)]
        self._events = list(_events([quote for quote in lines if quote.headings != ("Overview",)]))

    def recurring(self) -> list[Item]:
        """The failures that the overview does not name, most frequent first."""
        told = " ".join(item.text for item in self.overview)
        failures = [each for each in self._events if each.gravity and each.count > 1]
        failures = [each for each in failures if escaped(each.message[-60:]) not in told]
        failures.sort(key=lambda each: -each.count)
        return [
            Item("point", f"{each.count:,} times: {quoted(each.message)} [{each.quote.number}]", each.key, (inf, rank))
            for rank, each in enumerate(failures[:_MOST_RECURRING])
        ]

    def timeline(self) -> list[Item]:
        """Where something goes wrong, routine is left out. Of events that are alike, the first stands for all."""
        is_calm = not any(each.gravity for each in self._events)
        weighed: dict[str, tuple[int, Item]] = {}
        for each in self._events:
            if (when := WHEN.match(each.quote.words)) and (each.gravity or is_calm):
                repeats = f", the first of {each.count:,}" if each.count > 1 else ""
                text = f"{quoted(each.message)}{repeats} [{each.quote.number}]"
                item = Item("event", text, each.key, each.quote.place, day=when["day"] or "", time=when["time"])
                weighed.setdefault(each.key, (each.gravity, item))
        return best_first(list(weighed.values()))


def _events(lines: Sequence[Quote]) -> Iterator[_Event]:
    for quote in lines:
        line = _EVENT.fullmatch(quote.words)
        message, count = (line["message"], line["count"] or "1") if line else (quote.words, "1")
        yield _Event(quote, _without_origin(message), int(count.replace(",", "")))


def _without_origin(message: str) -> str:
    return _ORIGIN.sub(lambda origin: "… " if origin.start() else "", message)


def _counted(quote: Quote) -> Item:
    """These are fga's own words, so only the example that may follow them is a quotation."""
    parts = re.fullmatch(r"(.*?(?: like| error, [\d,]+ times?(?:, first at [^,]*?\d)?): )(.*)", quote.words)
    own, example = parts.groups() if parts else (quote.words, "")
    own = re.sub(r"\[([\d, -]+)\]", r"(\1)", escaped(own))  # or it would pass for a citation
    example = example and quoted(_without_origin(example))
    return Item("point", f"{own}{example} [{quote.number}]", quote.words, quote.place)
