"""Find what a cue points to in a text, as lines for a page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from fga.agents import Cue, rules
from fga.engines.offline.items import Item
from fga.engines.offline.quotes import Quote, quotes_of
from fga.engines.offline.ranking import Ranking
from fga.engines.offline.tasks import task_line
from fga.findings.fields import Section
from fga.findings.finding import Kind
from fga.sources import Passage
from fga.text import escaped

_ANSWER = re.compile(r"\W*(?:yes|yeah|yep|no|nope|sure|right|okay|exactly|mm-hmm|uh-huh)\b", re.IGNORECASE)
_LOGGED = re.compile(r".{0,20}\d\d:\d\d:\d\d")
_LONG_TALK = 150
"""Sentences from which a conversation is sure to hold chatter that looks like a task or a question."""


def kind_of(cue: Cue) -> Kind:
    kinds = (Section().under(title).kind for title in (cue.feeds, cue.heading))
    return "risk" if cue.rules else next((kind for kind in kinds if kind != "point"), "point")


class Text:
    """The passages of one call."""

    def __init__(self, passages: Sequence[Passage], titles: Mapping[Passage, str]) -> None:
        self.passages = passages
        self._hits = [(number, hit) for number, passage in enumerate(passages, 1) for hit in rules.check(passage)]
        # A line that a rule flags is shown as that finding, which never holds a secret's value.
        flagged = {(hit.line.source, hit.line.source.row(hit.line.start)) for _, hit in self._hits}
        self.quotes = [
            quote
            for quote in quotes_of(passages, titles)
            if not quote.passage.is_code or (quote.passage.source, quote.passage.source.row(quote.start)) not in flagged
        ]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.quotes)

    def cued(self, cue: Cue, *, only_sure: bool = False) -> list[Item]:
        """Best first. What the text itself lists under such a heading is sure, and comes before any match."""
        kind = kind_of(cue)
        sure = dict.fromkeys(self.listed(cue.section)) if cue.section else {}
        if kind == "task" and cue.section:
            sure |= dict.fromkeys(quote for quote in self.quotes if quote.box)
        matched = [] if only_sure else [quote for quote in self._matches(cue, kind) if quote not in sure]
        matched.sort(key=self.ranking.worth, reverse=True)
        found = [item(quote, kind, cue) for quote in (*sorted(sure, key=lambda quote: quote.box == "x"), *matched)]
        return [*self._risky_settings(), *found] if cue.rules else found

    def listed(self, title: re.Pattern[str]) -> Iterator[Quote]:
        """What stands in the sections and tables that have such a title. Where there is a list, only its items."""

        def is_named(names: Iterable[str]) -> bool:
            return any(title.search(name.strip(" *:").lower()) for name in names)

        found: dict[tuple[str, ...], list[Quote]] = {}
        passage, headings, in_section = None, tuple[str, ...](), False
        for quote in self.quotes:
            if quote.passage is not passage:
                passage, headings = quote.passage, quote.span.headings[-2:]
                in_section = is_named(headings) and not passage.is_code
            if in_section or (quote.is_item and is_named(quote.span.table_header.split("|"))):
                found.setdefault(headings, []).append(quote)
        for quotes in found.values():
            items = [quote for quote in quotes if quote.is_item] or quotes
            yield from (quote for quote in items if quote.terms and not re.match(r"(?i)none\b|n/a\b|.*:$", quote.words))

    def _matches(self, cue: Cue, kind: Kind) -> Iterator[Quote]:
        if not cue.match:
            return
        for index, quote in enumerate(self.quotes):
            if not cue.match.search(quote.lower) or (cue.unless and cue.unless.search(quote.lower)):
                continue
            if not quote.is_spoken or self._is_meant(index, kind):
                yield quote

    def _is_meant(self, index: int, kind: Kind) -> bool:
        """People promise and ask as a way of talking, and most of their questions are answered at once."""
        quote = self.quotes[index]
        is_long = len(self.quotes) > _LONG_TALK
        if len(quote.terms) < (1 if not is_long else 4 if kind == "question" else 2 if kind == "task" else 3):
            return False
        if kind != "question" or not quote.words.endswith("?"):
            return True
        source = quote.passage.source
        next_turn = source.text[quote.start : quote.start + 600].partition("\n")[2].partition(": ")[2]
        return not is_long and not _ANSWER.match(next_turn)

    def _risky_settings(self) -> list[Item]:
        hits = sorted(self._hits, key=lambda numbered: numbered[1].rank)
        return [
            Item("risk", f"{hit} [{number}]", str(hit), (number, hit.line.start), rank=hit.rank) for number, hit in hits
        ]


def item(quote: Quote, kind: Kind = "point", cue: Cue | None = None) -> Item:
    shown = quote.markdown(cue.match if cue else None)
    if kind == "task":
        text = task_line(quote, shown)
    else:
        text = f"{shown} ({escaped(quote.voice)})" if quote.voice and quote.is_spoken else shown
    severity = cue.severity if cue and kind == "risk" else None
    text = f"**{severity}** {text}" if severity else text
    rank = ("high", "medium", "low").index(severity) if severity else 3
    return Item(kind, f"{text} [{quote.number}]", key(quote), (quote.number, quote.start), rank=rank)


def key(quote: Quote) -> str:
    """Lines of a log that differ only in their times and ports say the same. Two people's promises do not."""
    if _LOGGED.match(quote.words) and "CVE" not in quote.words:
        return re.sub(r"(?<![\d.])\d+(?![\d.])|(?<=:)\d+\.\d+", "", quote.words)
    return f"{quote.voice or ''} {quote.words}"
