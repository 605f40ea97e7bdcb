"""A log as its digest: an overview, then each kind of event once, with its count and a cited example."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from statistics import median

from fga.readers.file import File
from fga.readers.formats.logs.entries import LEVELS, Entry, entries, numbered
from fga.readers.formats.logs.kinds import ALARM, MOST, Bullet, kinds, told
from fga.readers.formats.logs.overview import gravity, overview, title
from fga.readers.formats.logs.stamps import NO_DAY
from fga.sources.layout import column_names
from fga.sources.source import Source
from fga.text import plural, regex

_FEWEST_LINES = 30
_SAMPLE = 100_000
_PROSE = regex(r"#{1,6} \w|```|[A-Z][a-z]*(?: [a-zA-Z,'’]+){11}")
_SPEAKER = regex(r"\W{0,3}(?:<\S+> |(?![A-Z]+:|fail:|dbug:|trce:)[\w-]+(?: [^\sa-z:]\S*){0,4}: )")
_PROCESS = regex(r"\[\d+\]:? |\bkernel: ")
_SLOWEST_PACE = 300
"""In seconds between entries."""


def read(file: File) -> Source | None:
    """None, too, for a log that a digest would hardly shorten."""
    sample = file.text[:_SAMPLE]
    if file.every_line or not re.search(r"\d:\d\d|\d{6}|INFO|level", sample):
        return None
    opening, lines = numbered(sample), file.text.count("\n") + 1
    if max(len(opening), lines) <= _FEWEST_LINES or not is_log(entries(opening), is_table=bool(column_names(sample))):
        return None
    found = entries(numbered(file.text))
    if not is_log(found, is_table=False):
        return None
    sorts = kinds(found)
    kept = sorted(sorts, key=lambda kind: (-gravity(kind), not ALARM.search(kind[0].message), -len(kind)))[:MOST]
    happened = [bullet for kind in kept for bullet in told(kind)]
    happened.sort(key=lambda bullet: (bullet.time or datetime.min, bullet.line))
    rows = [*_section("Overview", list(overview(found, sorts, lines))), *_section("Events", happened)][1:]
    text, marks = "\n".join(row for row, _ in rows), tuple((line, "") for _, line in rows)
    if len(text) > 0.6 * len(file.text):
        return None
    left_out = f", and {plural(len(sorts) - MOST, 'lesser kind')} left out" if len(sorts) > MOST else ""
    folded = f"{len(found):,} entries were folded into {plural(len(sorts), 'kind')} of event"
    notice = f"{file.name}: a digest of its {plural(lines, 'line')} was read, in which {folded}{left_out}."
    file.notes.append(f"{notice} --every-line reads every line.")
    start = next((entry.time for entry in found if entry.time), datetime.min)
    date = start.date().isoformat() if start.year > 1900 else ""
    return Source(file.name, text, marks, kind="log", title=title(found), date=date)


def _section(heading: str, bullets: Sequence[Bullet]) -> Iterator[tuple[str, int]]:
    """Its rows, each with the line of the log that it cites."""
    yield from ((row, bullets[0].line) for row in ("", f"## {heading}", ""))
    yield from ((f"- {' '.join(bullet.text.split())}", bullet.line) for bullet in bullets)


def is_log(found: Sequence[Entry], *, is_table: bool) -> bool:
    stamped = [entry for entry in found if entry.is_stamped]
    if len(stamped) < max(5, 0.4 * len(found)) or _quotes_a_log(found, stamped[0]):
        return False
    sample = found[:: len(found) // 500 + 1]
    if _share(sample, _is_human) > 0.05:
        return False
    sample = stamped[:: len(stamped) // 500 + 1]
    if _share(sample, _has_program_mark) > 0.5:
        return True
    # With no such mark, every line has to count: a chat may have its words below lines that are all alike.
    stand_alone = _share(found, lambda entry: entry.is_stamped and not entry.trace) > 0.7
    return stand_alone and not is_table and _is_busy(stamped[:500]) and _is_filled_in(sample)


def _quotes_a_log(found: Sequence[Entry], first: Entry) -> bool:
    above = (entry.message for entry in found[:50] if entry.line < first.line)
    others = {entry.message for entry in found if not entry.is_stamped}
    return any(map(_PROSE.match, above)) or any(re.match(r"##+ \w|```", each) for each in others)


def _has_program_mark(entry: Entry) -> bool:
    return bool(entry.level in LEVELS or entry.request or _PROCESS.search(entry.message, 0, 120))


def _is_human(entry: Entry) -> bool:
    if entry.is_record or _has_program_mark(entry):
        return False
    return bool((_SPEAKER if entry.is_stamped else _PROSE).match(entry.message))


def _is_busy(entries: Sequence[Entry]) -> bool:
    """A recording has no dates, and a diary has hours between them."""
    times = [entry.time for entry in entries if entry.time and entry.time.year != NO_DAY.year]
    return len(times) > 1 and median(abs(b - a).total_seconds() for a, b in pairwise(times)) <= _SLOWEST_PACE


def _is_filled_in(sample: Sequence[Entry]) -> bool:
    """Whether the entries are forms that a program fills in: pairs, or a few wordings with numbers and paths."""
    if _share(sample, lambda entry: not entry.is_record and re.search(r"(?<!\S)[\w.]+=\S", entry.message)) > 0.5:
        return True
    wordings = {re.sub(r"\S*\d\S*", "", entry.message[:200]) for entry in sample}
    has_words = _share(sample, lambda entry: re.search(r"[^\W\d]{3}", entry.message)) > 0.5
    # The first word may be a name with a number in it.
    has_values = _share(sample, lambda entry: re.match(r"\w*+.*[\d/=]", entry.message)) > 0.5
    return has_words and has_values and len(wordings) * 3 < len(sample)


def _share(entries: Sequence[Entry], test: Callable[[Entry], object]) -> float:
    return sum(bool(test(entry)) for entry in entries) / len(entries)
