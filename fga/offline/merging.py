"""Write the page from other outputs: their findings under common headings, each once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, count, zip_longest

from fga.offline.events import WHEN, best_first
from fga.offline.layout import HEADINGS, SUMMARY, PageLine, PageSection, fitted
from fga.replies import Document, Places
from fga.replies.blocks import Heading, Paragraph, Run, Statement, Table, plain, walk
from fga.replies.fields import Section, described
from fga.replies.parsing import parse
from fga.replies.writing import write
from fga.text import regex
from fga.text.dates import day_of

NOTHING_FOUND = "Nothing here matches this agent's cues."
_LABEL = regex(rf"^(?:(?:Decided|Open|Risk): |\*\*{WHEN.pattern}[^*]{{0,10}}\*\*:? )")
_CITATION = regex(r" ?\[\d+\]")
_NO_YEAR = 4
_TIME = regex(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?(?!\d)(?: ?([ap])\.?m\b)?", re.IGNORECASE)
_REACH = 60
"""A time that stands later in a line is one that the line mentions, not the line's own."""


def merged(outputs: Sequence[str], words: int, shown: str) -> str:
    """The outputs take turns, so that the last gets as much room as the first."""
    found = {heading: list[PageLine]() for heading in (SUMMARY, *HEADINGS.values())}
    for heading, line in filter(None, chain(*zip_longest(*map(_lines, outputs, count())))):
        is_summary = heading == SUMMARY and line.kind == "point" and len(found[SUMMARY]) < 6
        found[SUMMARY if is_summary else HEADINGS[line.kind]].append(line)
    found[HEADINGS["risk"]].sort(key=lambda line: line.rank)
    found[HEADINGS["event"]] = best_first(_in_order(found[HEADINGS["event"]]))
    sections = [PageSection(heading, lines) for heading, lines in found.items()]
    sections[0].lead = "" if found[SUMMARY] else "What the agents quote is below"
    return fitted(sections, max(words, 300 * min(len(outputs), 4)), shown)  # outputs are short already


def _lines(output: str, number: int) -> Iterator[tuple[str, PageLine]]:
    """Each finding, with the heading above it. An event has the last date that was named."""
    heading = day = ""
    for index, block in enumerate(walk(parse(output, Places(())))):
        heading = plain(block.line) if isinstance(block, Heading) else heading
        for statement in Document((block,)).statements if isinstance(block, Paragraph | Table) else ():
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
    years, usual = dict(reversed(dated)), dated[0][1] if dated else 2000  # a leap year
    times = (timeline_key(each.time, each.day, years.get(each.order[0], usual)) or datetime.max for each in events)
    timed = (replace(each, order=(time, *each.order)) for each, time in zip(events, times, strict=True))
    return sorted(timed, key=lambda each: each.order)


def timeline_key(line: str, date: str = "", year: int = _NO_YEAR) -> datetime | None:
    """When a line happened, as written, whatever the zone. `date` and `year` stand in for what the line leaves out."""
    line = re.sub(r"(?<=\d)T(?=\d\d:)", " ", line[: _REACH * 2])
    if not (time := _TIME.search(line)) or time.start() > _REACH:
        return None
    if not (day := day_of(line[: time.start()]) or day_of(date)):
        return None
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    try:
        return datetime(day.year or year, day.month, day.day, hour, int(time[2]), int(time[3] or 0))
    except ValueError:
        return None
