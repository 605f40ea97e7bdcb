"""Write the report's page from the document itself: a summary, then an outline's sections or one for each topic."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from fga.agents import Cue
from fga.agents.prompts import Brief
from fga.offline.cues import Quotable, kind_of, line_of
from fga.offline.events import timeline
from fga.offline.layout import HEADINGS, SUMMARY, PageLine, PageSection, fitted, tally
from fga.offline.picking import is_informative, matching, picked
from fga.offline.quotations import Quotation
from fga.replies.fields import Section
from fga.replies.finding import Kind
from fga.sources import Passage
from fga.text import escaped, plural, regex, shorten

USUAL_WORDS = 800

_OUTLINE_SECTION = regex(r"(?m)^## +(?!(?i:summary) *$)(.*\S).*((?:\n(?!## ).*)*)")
_ABSTRACT = regex(r"^(?:abstract|(?:executive |incident )?summary|tl;dr|overview|what happened)$")
_GENERAL = regex(r"(?i)claims|points|findings|stands out|highlights|details|facts|ideas|notes")
_SETTINGS = regex(r"(?i)in force|settings")
_PRESSING: tuple[Kind, ...] = ("task", "decision", "risk", "question")
_MOST_POINTS = 12
_MOST_IN_A_SECTION = 6
_MOST_TOPICS = 20
_BOOK = 1500
"""Sentences from which a text is no one's notes, and only what it marks as a task is one."""


def page(passages: Sequence[Passage], cues: Sequence[Cue], brief: Brief, shown: str) -> str:
    """Of the outlines that a model would be offered, it takes the first, which is the likeliest."""
    text = Quotable(passages)
    if outline := dict(_OUTLINE_SECTION.findall("".join(brief.outlines[:1]))):
        sections = _outlined(text, cues, outline)
    else:
        titles = {passage: topic.title for topic in brief.topics for passage in topic.passages}
        sections = _by_topic(text, cues, [titles.get(each, HEADINGS["point"]) for each in passages])
    return fitted([_summary(text, sections), *sections], brief.words or USUAL_WORDS, shown)


def _summary(text: Quotable, sections: Sequence[PageSection]) -> PageSection:
    """What is written mostly says at its start what it is about. No section loses a line that it needs."""
    lines = [line for section in sections for line in section.lines]
    counts = tally(lines)
    if not text.prose:
        return PageSection(SUMMARY, [], f"Settings or code, in which fga's rules find {counts or 'no risk'}")
    needed = {line.key for line in lines if line.kind != "point"}
    needed |= {line.key for each in sections if not _GENERAL.search(each.heading) for line in each.lines[:1]}
    spare = [each for each in text.prose if each.key not in needed]
    best = [each for each in text.listed(_ABSTRACT) if each.key not in needed][:3]
    best = best or _key_sentences(spare, 3 if text.is_long else 2) or ([] if lines else spare[:2])
    lead = "; ".join(filter(None, (counts and f"It has {counts}", best and "in short")))
    return PageSection(SUMMARY, list(map(line_of, best)), lead if counts else "")


def _outlined(text: Quotable, cues: Sequence[Cue], outline: Mapping[str, str]) -> list[PageSection]:
    """Tasks, risks and decisions get a section even where the outline has none for them."""
    sections = [PageSection(heading, _filled(text, cues, heading, guide)) for heading, guide in outline.items()]
    kinds = {Section().under(heading).kind for heading in outline}
    # In a novel, "I will go" is no task, and a digest has its failures counted already.
    only_sure = text.is_long or any(each.source.is_digest for each in text.all)
    for kind in (kind for kind in HEADINGS if kind in _PRESSING and kind not in kinds):
        sections.append(PageSection(HEADINGS[kind], _of_kind(text, cues, kind, only_sure or kind == "question")))
    # A line goes to the section that knows most about it: a task before a cause, and a cause before a key point.
    taken = {line.key for section in sections for line in section.lines if line.kind in _PRESSING}
    for section in sorted(sections, key=lambda each: bool(_GENERAL.search(each.heading))):
        section.lines = [line for line in section.lines if line.kind in _PRESSING or line.key not in taken]
        taken |= {line.key for line in section.lines[:3]}
    return sections


def _filled(text: Quotable, cues: Sequence[Cue], heading: str, guide: str) -> list[PageLine]:
    """The lines for a section, by what its heading means."""
    meaning, name = Section().under(heading), heading.lower()
    if meaning.kind == "event":
        abstract = set(text.listed(_ABSTRACT))
        return timeline(each for each in text.all if each not in abstract)
    if meaning.kind != "point":
        return _of_kind(text, cues, meaning.kind)
    if _SETTINGS.search(heading):
        return list(map(line_of, picked([each for each in text.all if each.is_code], _MOST_POINTS)))
    feeding = [cue for cue in cues if name in (cue.feeds.lower(), cue.heading.lower()) and not cue.rules]
    own = text.listed(re.compile(rf"^(?:\w+ )?{re.escape(name.rstrip('s'))}s?$"))
    found = [*map(line_of, own), *(line for cue in feeding for line in text.cued(cue))][:_MOST_IN_A_SECTION]
    if _GENERAL.search(heading):
        return [*found, *map(line_of, list(text.listed(_ABSTRACT))), *map(line_of, picked(text.prose, _MOST_POINTS))]
    if found or feeding or meaning.is_advice:
        return found
    return [line_of(each) for each in matching(text.all, f"{heading} {guide}", 5) if is_informative(each)]


def _by_topic(text: Quotable, cues: Sequence[Cue], titles: Sequence[str]) -> list[PageSection]:
    """`titles` has that of each passage. Of too many topics, those that hold least share a section, which names them."""
    found: dict[str, list[PageLine]] = {title: [] for title in titles}
    for line in (line for kind in _PRESSING for line in _of_kind(text, cues, kind, len(text.all) > _BOOK)):
        found[titles[line.order[0] - 1]].append(line)
    under = defaultdict(list)
    for each in text.all:
        under[titles[each.number - 1]].append(each)
    crowded_out = set(sorted(found, key=lambda title: (-len(found[title]), -len(under[title])))[_MOST_TOPICS:])
    sections, rest = [], [title for title in found if title in crowded_out]
    for title in (title for title in found if title not in crowded_out):
        taken = {line.key for line in found[title]}
        spare = [each for each in under[title] if each.key not in taken]
        points = _key_sentences([each for each in spare if not each.is_code], 3) or ([] if taken else spare[:1])
        sections.append(PageSection(escaped(title), [*found[title], *map(line_of, points)], is_topic=True))
    if rest:
        lead = f"{plural(len(rest), 'more topic')} ({escaped(shorten(re.sub('[.!?…]', '', '; '.join(rest)), 1200))})"
        sections.append(PageSection("Other topics", [line for title in rest for line in found[title]], lead, True))
    return sections


def _key_sentences(quotations: Sequence[Quotation], count: int) -> list[Quotation]:
    """What is written mostly says at its start what it is about."""
    opening = [each for each in quotations[:1] if is_informative(each) and not each.is_spoken]
    return list(dict.fromkeys([*opening, *picked(quotations, count)]))[:count]


def _of_kind(text: Quotable, cues: Sequence[Cue], kind: Kind, only_sure: bool = False) -> list[PageLine]:
    found = [line for cue in cues if kind_of(cue) == kind for line in text.cued(cue, only_sure=only_sure)]
    return sorted(found, key=lambda line: line.rank)
