"""Give each topic of a text a section of its own."""

from fga.offline.cues import Text, item
from fga.offline.layout import HEADINGS, Item, Part
from fga.offline.picking import is_informative
from fga.offline.quotations import Quote
from fga.text import escaped, plural, shorten

_MOST_SECTIONS = 20
_POINTS = 3
_BOOK = 1500
"""Sentences from which a text is no one's notes, and only what it marks as a task is one."""


def by_topic(text: Text) -> list[Part]:
    """Where there are too many, those that hold least share a section, which names them."""
    quotes: dict[str, list[Quote]] = {title: [] for title in text.topics}
    for quote in text.quotes:
        quotes[text.topics[quote.number - 1]].append(quote)
    found: dict[str, dict[str, Item]] = {title: {} for title in quotes}
    for kind in ("task", "decision", "risk", "question"):
        for each in text.of_kind(kind, only_sure=len(text.quotes) > _BOOK):
            found[text.topics[each.place[0] - 1]].setdefault(each.key, each)
    for each in text.noted():
        found[text.topics[each.place[0] - 1]].setdefault(each.key, each)

    roomy = set(sorted(quotes, key=lambda title: (-len(found[title]), -len(quotes[title])))[:_MOST_SECTIONS])
    parts = [
        Part(escaped(title) or HEADINGS["point"], _items(text, quotes[title], found[title]), is_topic=True)
        for title in quotes
        if title in roomy
    ]
    if rest := [title for title in quotes if title not in roomy]:
        items = [each for title in rest for each in found[title].values()]
        lead = f"{plural(len(rest), 'more topic')} ({escaped(shorten('; '.join(rest), 1200))})"
        parts.append(Part("Other topics", items, is_topic=True, lead=lead))
    return parts


def _items(text: Text, quotes: list[Quote], found: dict[str, Item]) -> list[Item]:
    """Its first sentence mostly says what a topic is about."""
    prose = [quote for quote in quotes if not quote.is_code]
    opening = [quote for quote in prose[:2] if is_informative(quote) and len(quote.terms) > 3 and not quote.is_spoken]
    best = dict.fromkeys([*opening[:1], *text.ranking.key(prose, _POINTS)]) or ([] if found else quotes[:1])
    points = [each for each in map(item, best) if each.key not in found]
    pressing = [each for each in found.values() if each.kind != "question"]
    questions = [each for each in found.values() if each.kind == "question"]
    return [*pressing, *points[:1], *questions[:2], *points[1:], *questions[2:]]
