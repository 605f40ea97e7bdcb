"""Write the page from other outputs: their findings under common headings, each once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest

from fga.agents.prompts import Note
from fga.engines.offline.brief import Outline, Shown, Topics
from fga.engines.offline.events import WHEN, best_first
from fga.engines.offline.items import Item, Part, fitted
from fga.engines.offline.page import HEADINGS, tally_of
from fga.findings import Checker
from fga.findings.blocks import Heading, Paragraph, Statement, Table, plain, walk
from fga.findings.writing import write
from fga.sources.dates import day_of
from fga.sources.timeline import timeline_key

_CITATION = re.compile(r" ?\[\d+\]")
_EVENT = re.compile(rf"\*\*{WHEN.pattern}[^*]{{0,10}}\*\*:? ")
_PREFIX = re.compile(r"(?:Decided|Open): ")
_SEVERITIES = {"critical": 0, "high": 0, "medium": 1, "low": 2}


def regrouped(text: str, notes: Sequence[Note], outline: Outline) -> str:
    """`text` is the call's input, where the notes' citations are this call's numbers."""
    bodies = enumerate(_bodies(text, notes))
    outputs = [(note, list(_items(body, order))) for order, (note, body) in bodies if not isinstance(note, Topics)]
    shown = [each for note, found in outputs if isinstance(note, Shown) for _, each in found]
    rest = [found for note, found in outputs if not isinstance(note, Shown)]
    # The outputs take turns, so that the last document gets as much room as the first.
    found = [each for row in zip_longest(*rest) for each in row if each]
    parts = {heading: list[Item]() for heading in ("Summary", *HEADINGS.values())}
    for heading, each in found:
        is_summary = heading == "Summary" and each.kind == "point" and len(parts[heading]) < 8
        parts[heading if is_summary else HEADINGS[each.kind]].append(each)
    parts[HEADINGS["risk"]].sort(key=lambda each: each.rank)
    parts[HEADINGS["event"]] = _in_order(parts[HEADINGS["event"]])
    sections = [Part(heading, items) for heading, items in parts.items()]
    if not sections[0].items:
        tally = tally_of([*shown, *(each for _, each in found)])
        sections[0].lead = f"The sections below hold {tally or 'what the agents found'}."
    return fitted(sections, outline.words, (each.key for each in shown))


def _bodies(text: str, notes: Sequence[Note]) -> Iterator[tuple[Note, str]]:
    for note, following in zip_longest(notes, notes[1:]):
        text = text.partition(f"=== {note.title} ===\n")[2]
        yield note, text.partition(f"\n\n=== {following.title} ===\n")[0] if following else text


def _items(output: str, order: int) -> Iterator[tuple[str, Item]]:
    """Each finding that cites something, with the heading above it."""
    heading = day = ""
    for index, block in enumerate(walk(Checker([]).read(output, "").blocks)):
        if isinstance(block, Heading):
            heading = plain(block.line)
        for statement in (
            block.statements if isinstance(block, Paragraph) else block.rows if isinstance(block, Table) else ()
        ):
            text = " ".join(write([Paragraph((Statement(statement.line),))]).split())
            if not (finding := statement.finding) or not (_CITATION.search(text) or "[" not in output):
                continue
            key = " ".join(_CITATION.sub("", f"{finding.owner} {finding.text}").casefold().split())
            text = text[prefix.end() :] if (prefix := _PREFIX.match(text)) else text
            each = Item(finding.kind, text, key, (order, index), _SEVERITIES.get(finding.severity or "", 3))
            if when := _EVENT.match(text):
                day = when["day"] or day
                each = replace(each, kind="event", text=text[when.end() :], day=day, time=when["time"])
            yield heading, each


def _in_order(events: Sequence[Item]) -> list[Item]:
    """Syslog names no year, so it takes the first that another event names. Events with no date come last."""
    year = next((day.year for each in events if (day := day_of(each.day)) and day.year), 2000)
    timed = [
        replace(each, place=(timeline_key(each.time, each.day, year) or datetime.max, *each.place)) for each in events
    ]
    return best_first([(0, each) for each in sorted(timed, key=lambda each: each.place)])
