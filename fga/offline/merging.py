"""Write the page from other outputs: their findings under common headings, each once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, zip_longest

from fga.offline.events import WHEN, best_first
from fga.offline.layout import HEADINGS, RANKS, SUMMARY, PageLine, PageSection, fitted, tally
from fga.replies import Places
from fga.replies.blocks import Heading, Line, Paragraph, Run, Statement, Table, plain, walk
from fga.replies.fields import Section, described
from fga.replies.parsing import parse
from fga.replies.writing import write
from fga.sources.timeline import timeline_key
from fga.text import regex
from fga.text.dates import day_of

NOTHING_FOUND = "Nothing here matches this agent's cues."

_LABEL = regex(rf"(?:(?:Decided|Open|Risk): |\*\*{WHEN.pattern}[^*]{{0,10}}\*\*:? )")
_CITATION = regex(r" ?\[\d+\]")
_MOST_IN_SUMMARY = 6
_LEAP_YEAR = 2000
_WORDS_AN_OUTPUT = 300
"""Outputs are short already, so each has this much room, up to a few of them."""


def merged(outputs: Sequence[str], words: int, shown: str) -> str:
    """The outputs take turns, so that the last gets as much room as the first, and a long log crowds out nothing."""
    read = [list(_lines(output, number)) for number, output in enumerate(outputs)]
    found = {heading: list[PageLine]() for heading in (SUMMARY, *HEADINGS.values())}
    for heading, line in filter(None, chain(*zip_longest(*read))):
        is_summary = heading == SUMMARY and line.kind == "point" and len(found[SUMMARY]) < _MOST_IN_SUMMARY
        found[SUMMARY if is_summary else HEADINGS[line.kind]].append(line)
    found[HEADINGS["risk"]].sort(key=lambda line: line.rank)
    found[HEADINGS["event"]] = _in_order(sorted(found[HEADINGS["event"]], key=lambda line: line.order))
    sections = [PageSection(heading, lines) for heading, lines in found.items()]
    if not found[SUMMARY]:
        counts = tally(chain(*found.values()))
        sections[0].lead = f"What the agents quote{counts and f', with {counts},'} is below"
    return fitted(sections, max(words, _WORDS_AN_OUTPUT * min(len(outputs), 4)), shown)


def _lines(output: str, number: int) -> Iterator[tuple[str, PageLine]]:
    """Each finding, with the heading above it. An event has the last date that was named."""
    day = ""
    for index, (heading, runs, header) in enumerate(_statements(output)):
        finding = described(runs, Section().under(heading), header)
        runs = tuple(Run("text", "; ") if run.kind == "cell" else run for run in runs)
        text, key = " ".join(write([Paragraph((Statement(runs),))]).split()), f"{finding.owner} {finding.text}"
        label = _LABEL.match(text)
        line = PageLine(finding.kind, text[label.end() :] if label else text, _CITATION.sub("", key), (number, index))
        if label and label["time"]:
            day = label["day"] or day
            line = replace(line, kind="event", key=day + line.key, day=day, time=label["time"])
        if not text.endswith(":") and text != NOTHING_FOUND:
            yield heading, replace(line, rank=RANKS.get(finding.severity, line.rank))


def _statements(output: str) -> Iterator[tuple[str, Line, Line]]:
    """Each with its heading, and in a table with the names of the columns."""
    heading = ""
    for block in walk(parse(output, Places(()))):
        if isinstance(block, Heading):
            heading = plain(block.line)
        elif isinstance(block, Paragraph):
            yield from ((heading, each.line, ()) for each in block.statements)
        elif isinstance(block, Table):
            yield from ((heading, each.line, block.header) for each in block.rows)


def _in_order(events: Sequence[PageLine]) -> list[PageLine]:
    """A date with no year takes the first that its own output names, or any. Events with no date come last."""
    dated = [(each.order[0], day.year) for each in events if (day := day_of(each.day)) and day.year]
    years, usual = dict(reversed(dated)), dated[0][1] if dated else _LEAP_YEAR
    outputs: dict[int, list[PageLine]] = {}
    for each in events:
        time = timeline_key(each.time, each.day, years.get(each.order[0], usual)) or datetime.max
        outputs.setdefault(each.order[0], []).append(replace(each, order=(time, *each.order)))
    return list(filter(None, chain(*zip_longest(*map(best_first, outputs.values())))))
