"""Write the report's page from the document itself, to an outline or by topic."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from fga.agents import Cue
from fga.engines.offline import events
from fga.engines.offline.brief import Outline
from fga.engines.offline.items import Item, Part, fitted
from fga.engines.offline.ranking import by_topic, is_informative
from fga.engines.offline.spotting import Text, item, kind_of
from fga.findings.fields import Section
from fga.findings.finding import Kind
from fga.text import escaped, plural, shorten

HEADINGS: dict[Kind, str] = {
    "decision": "Decisions",
    "risk": "Risks",
    "task": "Tasks",
    "question": "Open questions",
    "event": "Timeline",
    "point": "Key points",
}
_GENERAL = re.compile(r"claims|points|findings|stands out|in force|highlights|details|facts|ideas|notes", re.IGNORECASE)
_WORDS_A_LINE = 20
_SHORT = 150
"""Sentences up to which a match is worth a section that the outline lacks. In a novel, "I will go" is no task."""


class Page:
    def __init__(self, text: Text, cues: Sequence[Cue], outline: Outline, shown: str) -> None:
        """`shown` is what the report holds besides this page."""
        self._text, self._cues, self._outline, self._shown = text, cues, outline, shown
        self._cued = cache(text.cued)
        self._lines = outline.words // _WORDS_A_LINE + 1

    def markdown(self) -> str:
        parts = list(self._outlined() if self._outline.headings else self._by_topic())
        if self._shown:
            parts = [replace(part, items=self._fresh(part.items)) for part in parts]
        return fitted([self._summary(parts), *parts], self._outline.words)

    def _outlined(self) -> Iterator[Part]:
        kinds = {heading: Section().under(heading).kind for heading in self._outline.headings}
        parts = [Part(heading, self._under(heading, kind)) for heading, kind in kinds.items()]
        is_short = len(self._text.quotes) <= _SHORT
        for kind in ("decision", "risk", "task", "question"):
            if kind not in kinds.values():
                parts.append(Part(HEADINGS[kind], self._of_kind(kind, only_sure=not is_short or kind == "question")))
        # A line goes to the section that knows most about it: a task before a cause, and a cause before a key point.
        taken: set[str] = set()
        for part in sorted(parts, key=_claim):
            part.items = [each for each in part.items if each.key not in taken]
            limit = 3 if _claim(part) == 1 else None
            taken.update(each.key for each in part.items[:limit] if _claim(part) < 2)
        yield from parts

    def _under(self, heading: str, kind: Kind) -> list[Item]:
        text = self._text
        if kind == "event":
            return events.events(text.quotes)
        if kind != "point":
            return self._of_kind(kind)
        own = [
            item(quote) for quote in text.listed(re.compile(rf"^(?:\w+ )?{re.escape(heading.lower().rstrip('s'))}s?$"))
        ]
        fed = [
            cue for cue in self._cues if heading.lower() in (cue.feeds.lower(), cue.heading.lower()) and not cue.rules
        ]
        if _GENERAL.search(heading):
            return [*own, *self._key_points()]
        if fed or own or Section().under(heading).is_advice:
            return [*own[:4], *(each for cue in fed for each in self._cued(cue)), *own[4:]]
        query = f"{heading} {self._outline.headings[heading]}"
        return [item(quote) for quote in text.ranking.matching(query, 5) if is_informative(quote)]

    def _of_kind(self, kind: Kind, *, only_sure: bool = False) -> list[Item]:
        cues = [cue for cue in self._cues if kind_of(cue) == kind]
        found = [each for cue in cues for each in self._cued(cue, only_sure=only_sure and not cue.hard)]
        return sorted(found, key=lambda each: each.rank)

    def _key_points(self) -> list[Item]:
        quotes = self._text.quotes
        if counted := events.overview(quotes):
            return [*counted, *events.alarms(quotes)[:4]]
        return [*self._noted()[: self._lines // 3], *map(item, self._text.ranking.spread(self._lines))]

    def _noted(self) -> list[Item]:
        """What the cues find that name no section."""
        cues = [cue for cue in self._cues if kind_of(cue) == "point" and cue.feeds == "Findings" and cue.weight]
        return [each for cue in cues for each in self._cued(cue)]

    def _by_topic(self) -> Iterator[Part]:
        text = self._text
        topics = dict(by_topic(text.quotes))
        starts = [(quote.number, quote.start) for quote in text.quotes]
        found: dict[str, dict[str, Item]] = {title: {} for title in topics}
        typed = [each for kind in ("task", "decision", "risk", "question") for each in self._of_kind(kind)]
        for each in (*typed, *self._noted()) if starts else ():
            # A flagged setting is no quotation, so it goes with the nearest one of its passage or before it.
            index = max(bisect_right(starts, each.place) - 1, 0)
            is_next = (
                starts[index][0] != each.place[0] and index + 1 < len(starts) and starts[index + 1][0] == each.place[0]
            )
            found[text.quotes[index + is_next].topic].setdefault(each.key, each)
        roomy = sorted(topics, key=lambda title: (-len(found[title]), -len(topics[title])))[: max(self._lines // 2, 12)]
        for title in (title for title in topics if title in roomy):
            points = [item(quote) for quote in text.ranking.key(topics[title], 4) or topics[title][:1]]
            points = [each for each in points if each.key not in found[title]]
            pressing = [each for each in found[title].values() if each.kind != "question"]
            questions = [each for each in found[title].values() if each.kind == "question"]
            items = [*pressing, *questions[:1], *points[:1], *questions[1:], *points[1:]]
            yield Part(escaped(title) or HEADINGS["point"], items, is_topic=True)
        if rest := [title for title in topics if title not in roomy]:
            items = [each for title in rest for each in found[title].values() if each.kind != "point"]
            lead = f"{plural(len(rest), 'more topic')}, which are {escaped(shorten('; '.join(rest), 1200))}:"
            yield Part("Other topics", [*items, item(topics[rest[0]][0])], is_topic=True, lead=lead)
        if not starts:
            yield Part(HEADINGS["risk"], typed)

    def _summary(self, parts: Sequence[Part]) -> Part:
        """The lines that say most of those that no section needs, after a word on what there is."""
        text = self._text
        if counted := events.overview(text.quotes):
            return Part("Summary", counted[:3])
        needed = {each.key for part in parts for each in part.items if each.kind != "point"}
        needed |= {part.items[0].key for part in parts if part.items and _claim(part) == 1}
        prose = [quote for quote in text.quotes if not quote.passage.is_code]
        # A written document says at its start what it is about.
        opening = [quote for quote in prose[:3] if is_informative(quote) and not quote.is_spoken]
        is_mixed = sum(part.is_topic for part in parts) > 1
        best = [*map(item, (*([] if is_mixed else opening[:2]), *text.ranking.key(prose, 12)))]
        free = {each.key: each for each in self._fresh(best) if each.key not in needed}
        items = list(free.values())[: 3 if self._outline.words > 450 else 2 if len(prose) > 4 else 1]
        if is_mixed:
            items = [each for each in items if all(len(part.items) > 1 or each not in part.items for part in parts)][:2]
        lead = self._lead(parts)
        return Part("Summary", items, lead=f"{lead}; in its own words:" if items else f"{lead}.")

    def _lead(self, parts: Sequence[Part]) -> str:
        text = self._text
        speakers = Counter(quote.voice for quote in text.quotes if quote.voice and quote.is_spoken)
        names = [escaped(name) for name, _ in speakers.most_common(4)] + ["others"] * (len(speakers) > 4)
        is_code = all(passage.is_code for passage in text.passages)
        what = f"A conversation of {listing(names)}" if len(names) > 1 else "Settings or code" if is_code else "A text"
        topics = [part.heading for part in parts if part.is_topic]
        if len(topics) > 1:
            what = "Notes on several topics"
        elif subjects := [] if is_code else text.ranking.subjects(4):
            what += f" about {listing(subjects)}"
        return f"{what}, with {tally}" if (tally := tally_of(each for part in parts for each in part.items)) else what

    def _fresh(self, items: Iterable[Item]) -> list[Item]:
        quotations = set(_QUOTED.findall(self._shown))
        return [each for each in items if quotations.isdisjoint(_QUOTED.findall(each.text))]


_QUOTED = re.compile(r"“[^”]+”|`[^`]+`")


def _claim(part: Part) -> int:
    if part.is_topic or _GENERAL.search(part.heading):
        return 2
    kind = Section().under(part.heading).kind
    return 0 if kind not in ("point", "event") else 1


def tally_of(items: Iterable[Item]) -> str:
    counts = Counter({each.key: each.kind for each in reversed(list(items))}.values())
    return listing([plural(counts[kind], kind) for kind in ("decision", "risk", "task") if counts[kind]])


def listing(things: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(things[:-1]), *things[-1:])))
