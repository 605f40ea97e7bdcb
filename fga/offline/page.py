"""Write the report's page: from the document itself, by an outline or by topic, or else from other agents' outputs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count, zip_longest
from math import inf

from fga.agents import SYNTHESIS, Agent, Cue
from fga.agents.prompts import TOPICS, Brief, Note
from fga.engines.base import Call
from fga.offline.cues import WHEN, Quotable, best_first, kind_of, timeline
from fga.offline.layout import SUMMARY, PageLine, PageSection, fitted, line_of, tally
from fga.offline.quotations import matching, picked
from fga.replies import Places
from fga.replies.blocks import Heading, Paragraph, Run, Statement, Table, plain, walk
from fga.replies.fields import Section, described
from fga.replies.finding import TITLES
from fga.replies.parsing import parse
from fga.replies.places import Numbering
from fga.replies.writing import write
from fga.sources import Passage
from fga.text import escaped, regex
from fga.text.dates import day_of

_OUTLINE_SECTION = regex(r"(?m)^## +(?!(?i:summary) *$)(.*\S).*((?:\n(?!## ).*)*)")
_GENERAL = regex(r"(?i)claims|points|findings|stands out|highlights|details|facts|ideas|notes")
_NO_MATCH = "No passage has the words of that question. Try the words that the input would use."
NOTHING_FOUND = "Nothing here matches this agent's cues."
_LABEL = regex(rf"^(?:(?:Decided|Open|Risk): |\*\*{WHEN.pattern}[^*]{{0,10}}\*\*:? )")
_CITATION = regex(r" ?\[\d+\]")


def page(passages: Sequence[Passage], cues: Sequence[Cue], brief: Brief, shown: str) -> str:
    """Of the outlines that a model would be offered, it takes the first, which is the likeliest."""
    text = Quotable(passages)
    pressing = [cue for cue in cues if kind_of(cue) != "point"]
    if outline := dict(_OUTLINE_SECTION.findall("".join(brief.outlines[:1]))):
        sections = [PageSection(heading, _filled(text, cues, heading, guide)) for heading, guide in outline.items()]
        # Tasks and the like get a section anyway. But in a novel, "I will go" is no task.
        only_sure = text.is_long or any(each.source.is_digest for each in passages)
        kinds = {Section().under(heading).kind for heading in outline}
        found = text.cued((cue for cue in pressing if kind_of(cue) not in kinds), only_sure=only_sure)
        sections += [PageSection(name, [one for one in found if one.kind == kind]) for kind, name in TITLES.items()]
    else:
        titles = {passage: topic.title for topic in brief.topics for passage in topic.passages}
        found = text.cued(pressing, only_sure=len(text.all) > 1500)  # a book is no one's notes
        sections = _by_topic(text, found, [titles.get(each, TITLES["point"]) for each in passages])
    return fitted([_summary(text, sections, by_topic=not outline), *sections], brief.words or 800, shown)


def _summary(text: Quotable, sections: Sequence[PageSection], *, by_topic: bool) -> PageSection:
    """It takes no line that a section needs."""
    found = [line for section in sections for line in section.lines if line.kind not in ("point", "event")]
    counts = tally(found)
    if not text.prose:
        return PageSection(SUMMARY, [], f"Settings or code, in which fga's rules find {counts or 'no risk'}")
    if by_topic and (worst := [line for line in found if line.kind in ("risk", "decision")]):
        return PageSection(SUMMARY, [min(worst, key=lambda line: line.rank)], f"Of {counts}, this presses most")
    needed = {line.key for each in sections if not _GENERAL.search(each.heading) for line in each.lines[:1]}
    best = list(text.abstract)[:3] or picked(text.prose, 3) or text.prose[:2]
    lines = [line for line in map(line_of, best) if line.key not in needed]
    return PageSection(SUMMARY, lines, counts and f"Its findings include {counts}")


def _filled(text: Quotable, cues: Sequence[Cue], heading: str, guide: str) -> list[PageLine]:
    """The lines for a section, by what its heading means."""
    meaning, name = Section().under(heading), heading.lower()
    if meaning.kind == "event":
        return timeline(each for each in text.all if each not in text.abstract)
    if meaning.kind != "point":
        return text.cued(cue for cue in cues if kind_of(cue) == meaning.kind)
    if name in ("in force", "settings"):
        return list(map(line_of, picked([each for each in text.all if each.is_code], 14)))
    feeding = [cue for cue in cues if name in (cue.feeds.lower(), cue.heading.lower()) and not cue.rules]
    own = text.listed(re.compile(rf"^(?:\w+ )?{re.escape(name.rstrip('s'))}s?$"))
    found = [*map(line_of, own), *text.cued(feeding)][:6]
    if _GENERAL.search(heading):
        points = [each for each in text.prose if not each.source.is_digest]  # a digest has made its points
        return [*found, *map(line_of, [*text.abstract, *picked(points, 12)])]
    matches = [] if found or feeding or meaning.is_advice else matching(text.all, f"{heading} {guide}")
    return found or [line_of(each) for each in matches if each.is_informative]


def _by_topic(text: Quotable, cued: Sequence[PageLine], titles: Sequence[str]) -> list[PageSection]:
    """`titles` has each passage's. Of more than 20 topics, those that hold least share a section."""
    found: dict[str, list[PageLine]] = {title: [] for title in titles}
    for line in cued:
        found[titles[line.order[0] - 1]].append(line)
    rest = sorted(found, key=lambda title: (-len(found[title]), -titles.count(title)))[20:]
    others = [line for title in rest for line in found.pop(title)]
    for title, lines in found.items():
        under = [each for each in text.prose or text.all if titles[each.number - 1] == title]
        lines += map(line_of, picked(under, 3) or ([] if lines else under[:1]))
    sections = [PageSection(escaped(title), lines) for title, lines in found.items()]
    return [*sections, PageSection("Other topics", others, f"{len(rest)} more" if rest else "")]


def answer(call: Call, agents: Mapping[str, Agent]) -> str:
    brief = call.brief
    passages = [piece for piece in call.pieces if isinstance(piece, Passage)]
    notes = [piece for piece in call.pieces if isinstance(piece, Note) and piece.title != TOPICS]
    if brief.question:
        lines = {line.key: line for line in map(line_of, matching(Quotable(passages).all, brief.question))}
        return "\n".join(f"- {line.text}{line.citation}" for line in lines.values()) or _NO_MATCH
    shown = "\n".join(note.text for note in notes if note.title in brief.shown)
    if not passages:
        # A reply cites by number, and this gives each place the number that the call has for it.
        numbering = Numbering(passage.source for topic in brief.topics for passage in topic.passages[:1])
        outputs = [(note.title, numbering.to_numbers(note.text)) for note in notes]
        rest = [text for title, text in outputs if title not in brief.shown]
        return merged(rest, brief.words, numbering.to_numbers(shown))
    if call.agent != SYNTHESIS:
        return _findings(Quotable(passages), agents.get(call.agent) or Agent(name=call.agent))
    return page(passages, [cue for agent in agents.values() if agent.routed for cue in _cues(agent)], brief, shown)


def _cues(agent: Agent) -> Sequence[Cue]:
    """An agent with no cues has its keywords."""
    keywords = "|".join(re.escape(keyword.lower()) for keyword in agent.keywords)
    return agent.cues or ([Cue(heading="Mentions", match=re.compile(rf"\b(?:{keywords})"))] if keywords else [])


def _findings(text: Quotable, agent: Agent) -> str:
    headings = dict.fromkeys(cue.heading for cue in _cues(agent))
    sections = [PageSection(name, text.cued(cue for cue in _cues(agent) if cue.heading == name)) for name in headings]
    points = [] if agent.keywords else list(map(line_of, picked(text.prose, 10)))
    return fitted([*sections, PageSection(TITLES["point"], points)], words=1500) or NOTHING_FOUND


def merged(outputs: Sequence[str], words: int, shown: str) -> str:
    """The outputs take turns, so that the last gets as much room as the first."""
    found = {heading: list[PageLine]() for heading in (SUMMARY, *TITLES.values())}
    for heading, line in filter(None, chain(*zip_longest(*map(_lines, outputs, count())))):
        is_summary = heading == SUMMARY and line.kind == "point" and len(found[SUMMARY]) < 6
        found[SUMMARY if is_summary else TITLES[line.kind]].append(line)
    found[TITLES["risk"]].sort(key=lambda line: line.rank)
    found[TITLES["event"]] = best_first(_in_order(found[TITLES["event"]]))
    sections = [PageSection(heading, lines) for heading, lines in found.items()]
    sections[0].lead = "" if found[SUMMARY] else "What the agents quote is below"
    return fitted(sections, max(words, 300 * min(len(outputs), 4)), shown)  # outputs are short already


def _lines(output: str, number: int) -> Iterator[tuple[str, PageLine]]:
    """Each finding, with the heading above it. An event has the last date that was named."""
    heading = day = ""
    for index, block in enumerate(walk(parse(output, Places(())))):
        heading = plain(block.line) if isinstance(block, Heading) else heading
        for statement in block.statements if isinstance(block, Paragraph | Table) else ():
            finding = described(statement.line, Section().under(heading), getattr(block, "header", ()))
            runs = tuple(Run("text", "; ") if run.kind == "cell" else run for run in statement.line)
            label = _LABEL.match(text := " ".join(write([Paragraph((Statement(runs),))]).split()))
            key = _CITATION.sub("", f"{finding.owner} {finding.text}").casefold()
            line = PageLine(finding.kind, _LABEL.sub("", text), key, (number, index), severity=finding.severity)
            if label and label["time"]:
                day = label["day"] or day
                line = replace(line, kind="event", key=day + key, day=day, time=label["time"])
            if not text.endswith(":") and text != NOTHING_FOUND:
                yield heading, line


def _in_order(events: Sequence[PageLine]) -> list[PageLine]:
    """A date with no year takes the first that its own output names, or any. Events with no date come last."""
    dated = [(each.order[0], day.year) for each in events if (day := day_of(each.day)) and day.year]
    years, usual = dict(reversed(dated)), dated[0][1] if dated else 0

    def moment(event: PageLine) -> tuple[float, ...]:
        """As written, whatever the zone."""
        if not (day := day_of(event.day)):
            return (inf,)
        hour, *rest = map(int, re.findall(r"\d+", re.split(r"[^~\d:]", event.time)[0]))
        if half := re.search("([ap])m", event.time.lower()):
            hour = hour % 12 + 12 * (half[1] == "p")
        return day.year or years.get(event.order[0], usual), day.month, day.day, hour, *rest

    return sorted((replace(each, order=(moment(each), *each.order)) for each in events), key=lambda each: each.order)
