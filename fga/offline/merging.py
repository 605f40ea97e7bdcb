"""Write the page from other outputs: their findings under common headings, each once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, zip_longest
from math import inf

from fga.offline.cues import WHEN, best_first
from fga.offline.layout import SUMMARY, PageLine, PageSection, fitted
from fga.replies import Places
from fga.replies.blocks import Heading, Paragraph, Run, Statement, Table, plain, walk
from fga.replies.fields import Section, described
from fga.replies.finding import TITLES
from fga.replies.parsing import parse
from fga.replies.writing import write
from fga.text import regex
from fga.text.dates import day_of

NOTHING_FOUND = "Nothing here matches this agent's cues."
_LABEL = regex(rf"^(?:(?:Decided|Open|Risk): |\*\*{WHEN.pattern}[^*]{{0,10}}\*\*:? )")
_CITATION = regex(r" ?\[\d+\]")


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
