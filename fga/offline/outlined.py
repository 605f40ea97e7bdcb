"""Fill the sections of an outline, each according to what its heading means."""

import re

from fga.offline import events
from fga.offline.brief import Outline
from fga.offline.cues import Text, item
from fga.offline.layout import HEADINGS, Item, Part
from fga.offline.picking import is_informative
from fga.replies.fields import Section
from fga.text import regex

_GENERAL = regex(r"claims|points|findings|stands out|highlights|details|facts|ideas|notes", re.IGNORECASE)
_SETTINGS = regex(r"in force|settings", re.IGNORECASE)
_MOST_POINTS = 14
_MOST_IN_A_SECTION = 6


def outlined(text: Text, outline: Outline) -> list[Part]:
    """Tasks, risks and decisions get a section even where the outline has none for them."""
    parts = [_part(text, heading, guide) for heading, guide in outline.headings.items()]
    kinds = {Section().under(heading).kind for heading in outline.headings}
    for kind in ("decision", "risk", "task", "question"):
        if kind not in kinds:
            # In a novel, "I will go" is no task, and a digest has its failures counted already.
            only_sure = text.is_long or kind == "question" or bool(text.digest.overview)
            parts.append(Part(HEADINGS[kind], text.of_kind(kind, only_sure=only_sure)))
    # A line goes to the section that knows most about it: a task before a cause, and a cause before a key point.
    taken: set[str] = set()
    for part in sorted(parts, key=lambda part: (part.is_general, _is_loose(part))):
        part.items = [each for each in part.items if each.key not in taken]
        taken.update(each.key for each in part.items[: 3 if _is_loose(part) else None])
    return parts


def _part(text: Text, heading: str, guide: str) -> Part:
    section = Section().under(heading)
    if section.kind == "event":
        return Part(heading, [*text.digest.timeline(), *events.timeline(text.quotes)])
    if section.kind != "point":
        return Part(heading, text.of_kind(section.kind))
    if _SETTINGS.search(heading):
        settings = [quote for quote in text.quotes if quote.is_code and len(quote.words.split(None, 1)) > 1]
        return Part(heading, list(map(item, text.ranking.key(settings, _MOST_POINTS))), is_general=True)
    name = heading.lower()
    own = list(map(item, text.listed(re.compile(rf"^(?:\w+ )?{re.escape(name.rstrip('s'))}s?$"))))
    cues = [cue for cue in text.cues if name in (cue.feeds.lower(), cue.heading.lower()) and not cue.rules]
    found = [*own[:4], *(each for cue in cues for each in text.cued(cue)), *own[4:]]
    if _GENERAL.search(heading):
        return Part(heading, [*found[:_MOST_IN_A_SECTION], *_key_points(text)], is_general=True)
    if not (found or cues or section.is_advice):
        found = [item(quote) for quote in text.ranking.matching(f"{heading} {guide}", 5) if is_informative(quote)]
    return Part(heading, list({each.key: each for each in found}.values())[:_MOST_IN_A_SECTION], pace=2)


def _key_points(text: Text) -> list[Item]:
    if text.digest.overview:
        return [*text.digest.overview, *text.digest.recurring()]
    return [*text.noted()[:_MOST_IN_A_SECTION], *map(item, text.ranking.spread(_MOST_POINTS))]


def _is_loose(part: Part) -> bool:
    """Whether its lines could as well stand elsewhere."""
    return Section().under(part.heading).kind in ("point", "event")
