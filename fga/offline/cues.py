"""Find what a cue points to in a text, as lines for a page."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby

from fga.agents import Cue, rules
from fga.offline.digests import Digest
from fga.offline.layout import SEVERITIES, Item
from fga.offline.picking import Ranking, is_about_the_talk, readability
from fga.offline.quotations import LONGEST, Quote, quotes_of
from fga.offline.tasks import task_line
from fga.replies.fields import Section
from fga.replies.finding import Kind
from fga.sources import Passage
from fga.text import escaped, regex

_ANSWER = regex(r"\W*(?:yes|yeah|yep|no|nope|sure|right|okay|exactly|mm-hmm|uh-huh|i will|i['’]ll)\b", re.IGNORECASE)
_NOTHING = regex(r"(?:none|n/a|nothing)\W*$|.*:$", re.IGNORECASE)
_MOST_WORDED = 1000
"""More matches of a cue than any page holds. The rest are only counted."""
_LONG = 150
"""Sentences from which a text is sure to hold some that only look like a task or a question."""


class Text:
    """The passages of one call, and the cues to look for in them."""

    def __init__(self, passages: Sequence[Passage], cues: Iterable[Cue], titles: Mapping[Passage, str]) -> None:
        self.cues = list(cues)
        self.topics: list[str] = []
        """The title of each passage's topic."""
        for passage in passages:
            self.topics.append(titles.get(passage) or "".join(self.topics[-1:]))
        self._hits = [(number, hit) for number, passage in enumerate(passages, 1) for hit in rules.check(passage)]
        flagged = [(number, hit.line.start) for number, hit in self._hits]

        def is_flagged(quote: Quote) -> bool:
            end = quote.number, quote.start + len(quote.words)
            return bisect_left(flagged, quote.place) < bisect_left(flagged, end)

        # What a rule flags is shown as that finding, which never holds a secret's value.
        self.quotes = [quote for quote in quotes_of(passages) if not (flagged and is_flagged(quote))]
        self.is_long = len(self.quotes) > _LONG
        self.cued = cache(self._cued)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.quotes)

    @cached_property
    def digest(self) -> Digest:
        return Digest(self.quotes)

    def of_kind(self, kind: Kind, *, only_sure: bool = False) -> list[Item]:
        cues = [cue for cue in self.cues if _kind_of(cue) == kind]
        found = [each for cue in cues for each in self.cued(cue, only_sure=only_sure and not cue.decisive)]
        return sorted(found, key=lambda each: each.rank)

    def noted(self) -> list[Item]:
        """What called for an agent, though its cue names no section."""
        cues = [cue for cue in self.cues if cue.weight and cue.feeds == "Findings" and _kind_of(cue) == "point"]
        return [each for cue in cues for each in self.cued(cue)]

    def listed(self, title: re.Pattern[str]) -> Iterator[Quote]:
        """What stands in the sections and tables that have such a title. Where there is a list, only its items."""
        for names, quotes in self._sections:
            if any(map(title.search, names)):
                items = [quote for quote in quotes if quote.is_item] or quotes
                yield from (quote for quote in items if quote.terms and not _NOTHING.match(quote.words))

    @cached_property
    def _sections(self) -> list[tuple[list[str], list[Quote]]]:
        def place(quote: Quote) -> tuple[tuple[str, ...], str, str]:
            return quote.headings[-2:], quote.label, quote.span.table_header if quote.is_item else ""

        return [
            ([name.strip(" *:").lower() for name in (*headings, label, *columns.split("|"))], list(quotes))
            for (headings, label, columns), quotes in groupby((each for each in self.quotes if not each.is_code), place)
        ]

    def _cued(self, cue: Cue, *, only_sure: bool = False) -> list[Item]:
        """Best first. What the text itself lists under such a heading is sure, and comes before any match."""
        kind = _kind_of(cue)
        sure = dict.fromkeys(self.listed(cue.section)) if cue.section else {}
        if kind == "task" and cue.section:
            sure |= dict.fromkeys(quote for quote in self.quotes if quote.is_marked_task)
        matched = [] if only_sure else [quote for quote in self._matches(cue, kind) if quote not in sure]
        matched.sort(key=lambda quote: -self.ranking.worth(quote))
        quotes = [*sorted(sure, key=lambda quote: quote.box == "x"), *matched]
        found = [item(quote, kind, cue) for quote in quotes[:_MOST_WORDED]]
        found += [Item(kind, "", quote.key, quote.place) for quote in quotes[_MOST_WORDED:]]
        return [*self._risky_settings(), *found] if cue.rules else found

    def _matches(self, cue: Cue, kind: Kind) -> Iterator[Quote]:
        if not cue.match:
            return
        search = cue.match.search
        for quote in [quote for quote in self.quotes if search(quote.lower)]:
            is_fit = kind in ("point", "risk") or not (quote.is_code or quote.passage.source.kind == "log")
            is_ruled_out = cue.unless and cue.unless.search(quote.lower)
            if is_fit and not is_ruled_out and (not quote.is_spoken or self._is_meant(quote, kind)):
                yield quote

    def _is_meant(self, quote: Quote, kind: Kind) -> bool:
        """People promise and ask as a way of talking, and most of their questions are answered at once."""
        if kind == "question" and quote.words.endswith("?"):
            next_turn = quote.passage.source.text[quote.start : quote.start + 600].partition("\n")[2]
            return not self.is_long and not _ANSWER.match(next_turn.partition(": ")[2])
        is_idle = (kind != "task" and is_about_the_talk(quote)) or (kind == "question" and readability(quote) < 0.4)
        if self.is_long and (is_idle or quote.words.endswith("?")):
            return False
        if self.is_long:
            return len(quote.terms) >= 3 and quote.fluency > 0.6 and len(quote.words) < LONGEST * 1.5
        return bool(quote.terms)

    def _risky_settings(self) -> list[Item]:
        found = [
            Item("risk", f"{hit} [{number}]", str(hit), (number, hit.line.start), SEVERITIES.index(hit.rule.severity))
            for number, hit in self._hits
        ]
        return sorted(found, key=lambda each: each.rank)


def item(quote: Quote, kind: Kind = "point", cue: Cue | None = None) -> Item:
    shown = quote.markdown(cue.match if cue else None)
    if kind == "task":
        text = task_line(quote, shown)
    else:
        text = f"{shown} ({escaped(quote.voice)})" if quote.voice and quote.is_spoken else shown
    severity = cue.severity if cue and kind == "risk" else None
    text = f"**{severity}** {text}" if severity else text
    return Item(kind, f"{text} [{quote.number}]", quote.key, quote.place, SEVERITIES.index(severity))


def _kind_of(cue: Cue) -> Kind:
    kinds = (Section().under(title).kind for title in (cue.feeds, cue.heading))
    return "risk" if cue.rules else next((kind for kind in kinds if kind != "point"), "point")
