"""Write the page from other outputs: their findings under common headings, each once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby, zip_longest

from fga.agents.prompts import Note
from fga.checks.checker import Checker
from fga.offline.brief import Outline, Shown, Topics
from fga.offline.events import WHEN, best_first, is_turning_point
from fga.offline.layout import HEADINGS, SEVERITIES, SUMMARY, Item, Part, fitted, tally
from fga.replies.blocks import Heading, Paragraph, Statement, Table, plain, walk
from fga.replies.writing import write
from fga.sources.timeline import timeline_key
from fga.text import regex
from fga.text.dates import day_of

NOTHING_FOUND = "Nothing here matches this agent's cues."

_CITATION = regex(r" ?\[\d+\]")
_EVENT = regex(rf"\*\*{WHEN.pattern}[^*]{{0,10}}\*\*:? ")
_PREFIX = regex(r"(?:Decided|Open|Risk): ")
_MOST_IN_SUMMARY = 6
_LEAP_YEAR = 2000
_WORDS_AN_OUTPUT = 300
"""Outputs are short already, so each has this much room, up to a few of them."""


def regrouped(text: str, notes: Sequence[Note], outline: Outline) -> str:
    """`text` is the call's input, where the notes' citations are this call's numbers."""
    bodies = enumerate(_bodies(text, notes))
    outputs = [(note, list(_items(body, order))) for order, (note, body) in bodies if not isinstance(note, Topics)]
    shown = [each for note, found in outputs if isinstance(note, Shown) for _, each in found]
    rest = [found for note, found in outputs if not isinstance(note, Shown)]
    # The outputs take turns, so that the last document gets as much room as the first.
    found = [each for row in zip_longest(*rest) for each in row if each]
    parts = {heading: list[Item]() for heading in (SUMMARY, *HEADINGS.values())}
    for heading, each in found:
        is_summary = heading == SUMMARY and each.kind == "point" and len(parts[SUMMARY]) < _MOST_IN_SUMMARY
        parts[SUMMARY if is_summary else HEADINGS[each.kind]].append(each)
    parts[HEADINGS["risk"]].sort(key=lambda each: each.rank)
    parts[HEADINGS["event"]] = _in_order(parts[HEADINGS["event"]])
    sections = [Part(heading, items) for heading, items in parts.items()]
    if not parts[SUMMARY]:
        counts = tally([*shown, *(each for _, each in found)])
        sections[0].lead = f"What the agents quote{counts and f', with {counts},'} is below"
    return fitted(sections, max(outline.words, _WORDS_AN_OUTPUT * min(len(rest), 4)), (each.key for each in shown))


def _bodies(text: str, notes: Sequence[Note]) -> Iterator[tuple[Note, str]]:
    for note, following in zip_longest(notes, notes[1:]):
        text = text.partition(f"=== {note.title} ===\n")[2]
        yield note, text.partition(f"\n\n=== {following.title} ===\n")[0] if following else text


def _items(output: str, order: int) -> Iterator[tuple[str, Item]]:
    """Each finding, with the heading above it. An event has the last date that was named."""
    day = ""
    for index, (heading, statement) in enumerate(_statements(output)):
        text = " ".join(write([Paragraph((Statement(statement.line),))]).split())
        if not (finding := statement.finding) or text == NOTHING_FOUND:
            continue
        text = text[prefix.end() :] if (prefix := _PREFIX.match(text)) else text
        key = _CITATION.sub("", f"{finding.owner} {finding.text}").casefold()
        rank = SEVERITIES.index(finding.severity if finding.severity in SEVERITIES else None)
        each = Item(finding.kind, text, key, (order, index), rank)
        if when := _EVENT.match(text):
            day = when["day"] or day
            each = replace(each, kind="event", text=text[when.end() :], key=day + key, day=day, time=when["time"])
        yield heading, each


def _statements(output: str) -> Iterator[tuple[str, Statement]]:
    heading = ""
    for block in walk(Checker([]).read(output, "").blocks):
        if isinstance(block, Heading):
            heading = plain(block.line)
        elif isinstance(block, Paragraph | Table):
            yield from ((heading, each) for each in (block.rows if isinstance(block, Table) else block.statements))


def _in_order(events: Sequence[Item]) -> list[Item]:
    """A date with no year takes the first that its own output names, or any. Events with no date come last."""
    dated = [(each.place[0], day.year) for each in events if (day := day_of(each.day)) and day.year]
    years, usual = dict(reversed(dated)), dated[0][1] if dated else _LEAP_YEAR
    times = [timeline_key(each.time, each.day, years.get(each.place[0], usual)) for each in events]
    timed = [replace(each, place=(time or datetime.max, *each.place)) for each, time in zip(events, times, strict=True)]
    timed.sort(key=lambda each: (_output(each), each.place))
    # The outputs take turns, so that a long log does not crowd out a post-mortem.
    outputs = ([(is_turning_point(each.text), each) for each in group] for _, group in groupby(timed, _output))
    return [each for row in zip_longest(*map(best_first, outputs)) for each in row if each]


def _output(event: Item) -> int:
    return int(event.place[1])
