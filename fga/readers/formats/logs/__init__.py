"""A log as its digest: an overview, then each kind of event once, with its count and a cited example."""

import re
from datetime import datetime

from fga.readers.file import File
from fga.readers.formats.logs import events, overview
from fga.readers.formats.logs.entries import entries
from fga.readers.formats.logs.events import Bullet
from fga.readers.formats.logs.evidence import is_log
from fga.readers.formats.logs.kinds import ALARM, MOST, Kind, kinds
from fga.readers.formats.logs.records import numbered
from fga.sources.source import Source
from fga.sources.structure import column_names
from fga.text import plural

_FEWEST_LINES = 30
_SAMPLE = 100_000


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
    kept = sorted(sorts, key=_urgency)[:MOST]
    happened = [bullet for kind in kept for bullet in events.bullets(kind)]
    sections = {
        "Overview": list(overview.bullets(found, sorts, lines)),
        "Events": sorted(happened, key=lambda bullet: (bullet.time or datetime.min, bullet.line)),
    }
    text, marks = _digest(sections)
    if len(text) > 0.6 * len(file.text):
        return None
    left_out = f", and {plural(len(sorts) - MOST, 'lesser kind')} left out" if len(sorts) > MOST else ""
    folded = f"{len(found):,} entries were folded into {plural(len(sorts), 'kind')} of event"
    notice = f"{file.name}: a digest of its {plural(lines, 'line')} was read, in which {folded}{left_out}."
    notice += " --every-line reads every line."
    start = next((entry.time for entry in found if entry.time), datetime.min)
    date = start.date().isoformat() if start.year > 1900 else ""
    return Source(file.name, text, marks, f"{file.notice} {notice}".strip(), "log", overview.title(found), date)


def _urgency(kind: Kind) -> tuple[int, bool, int]:
    return -overview.gravity(kind), not ALARM.search(kind[0].message), -len(kind)


def _digest(sections: dict[str, list[Bullet]]) -> tuple[str, tuple[tuple[int, str], ...]]:
    rows: list[tuple[str, int]] = []
    for heading, bullets in sections.items():
        rows += [(line, bullets[0].line) for line in ("", f"## {heading}", "")]
        rows += [(f"- {' '.join(bullet.text.split())}", bullet.line) for bullet in bullets]
    return "\n".join(text for text, _ in rows[1:]), tuple((line, "") for _, line in rows[1:])
