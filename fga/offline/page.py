"""Write the report's page from the document itself: a summary, then its sections."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from fga.offline.brief import Outline
from fga.offline.cues import Text, item
from fga.offline.layout import SUMMARY, Item, Part, fitted, listing, tally
from fga.offline.outlined import outlined
from fga.offline.picking import is_informative
from fga.offline.topics import by_topic
from fga.text import escaped, regex

_QUOTED = regex(r"“[^“”]+”|`[^`]+`")
_MOST_NAMES = 4


def page(text: Text, outline: Outline, shown: str) -> str:
    """`shown` is what the report holds besides this page, and so is not to be repeated."""
    quotations = set(_QUOTED.findall(shown))

    def fresh(items: Iterable[Item]) -> list[Item]:
        return [each for each in items if quotations.isdisjoint(_QUOTED.findall(each.text))]

    parts = outlined(text, outline) if outline.headings else by_topic(text)
    lead = _lead(text, parts)
    for part in parts:
        part.items = fresh(part.items)
    if text.digest.overview:
        summary = Part(SUMMARY, text.digest.overview[:3])
    elif sum(part.is_topic for part in parts) > 1 and (pressing := _most_pressing(parts)):
        summary = Part(SUMMARY, pressing, is_topic=True, lead=f"{lead}; the most pressing")
    else:
        best = fresh(_most_telling(text, parts))[: 3 if text.is_long else 2]
        summary = Part(SUMMARY, best, lead=f"{lead}; in its own words" if best else lead)
    return fitted([summary, *parts], outline.words)


def _most_pressing(parts: Sequence[Part]) -> list[Item]:
    """The worst risk and the first decision, as long as their topics keep something."""
    spare = [each for part in parts if len(part.items) > 1 for each in part.items]
    risks = sorted((each for each in spare if each.kind == "risk"), key=lambda each: each.rank)
    return [*risks[:1], *[each for each in spare if each.kind == "decision"][:1]]


def _most_telling(text: Text, parts: Sequence[Part]) -> list[Item]:
    """Of the lines that no section needs. What is written mostly says at its start what it is about."""
    needed = {each.key for part in parts for each in part.items if each.kind != "point"}
    needed |= {each.key for part in parts if not part.is_general for each in part.items[: 1 if part.is_topic else 2]}
    prose = [quote for quote in text.quotes if not quote.is_code and quote.key not in needed]
    abstract = text.listed(re.compile(r"^(?:abstract|(?:executive |incident )?summary|tl;dr|overview|what happened)$"))
    opening = [quote for quote in list(abstract) or prose[:3] if is_informative(quote) and quote.key not in needed]
    opening = [quote for quote in opening if not quote.is_spoken and quote.number == opening[0].number]
    best = opening or text.ranking.key(prose, 6)
    return list(map(item, best if best or any(part.items for part in parts) else text.quotes[:2]))


def _lead(text: Text, parts: Sequence[Part]) -> str:
    speakers = Counter(quote.voice for quote in text.quotes if quote.voice and quote.is_spoken)
    names = [escaped(name) for name, _ in speakers.most_common(_MOST_NAMES)]
    names += ["others"] if len(speakers) > _MOST_NAMES else []
    counts = tally(each for part in parts for each in part.items)
    if sum(part.is_topic for part in parts) > 1:
        what = "Notes on several topics"
    elif len({quote.passage.source for quote in text.quotes}) > 1:
        what = "Several documents"
    elif all(quote.is_code for quote in text.quotes):
        return f"Settings or code, in which fga's rules find {counts or 'no risk'}"
    else:
        what = f"A conversation between {listing(names)}" if len(names) > 1 else "A talk" if names else "A text"
        what += f" about {listing(subjects)}" if (subjects := text.ranking.subjects(4)) else ""
    return f"{what}, with {counts}" if counts else what
