"""A log as its digest: an overview, then each kind of event once, with its count and a cited example."""

import re
from collections.abc import Sequence
from datetime import datetime

from fga.readers.file import File
from fga.readers.formats.logs import events, overview
from fga.readers.formats.logs.entries import Entry, entries
from fga.readers.formats.logs.events import Bullet
from fga.readers.formats.logs.kinds import ALARM, MOST, Kind, kinds
from fga.sources.source import Source
from fga.sources.structure import column_names
from fga.text import plural, regex

_FEWEST_LINES = 30
_SAMPLE = 100_000
_PROSE = regex(r"#{1,6} \w|```|[A-Z][a-z]*(?: [a-zA-Z,'’]+){11}")


def read(file: File) -> Source | None:
    """None, too, for a log that a digest would hardly shorten."""
    sample = file.text[:_SAMPLE]
    if file.every_line or file.text.count("\n") < _FEWEST_LINES or not re.search(r"\d:\d\d|\d{6}|INFO|level", sample):
        return None
    if not _is_log(entries(sample.split("\n")), is_table=bool(column_names(sample))):
        return None
    lines = file.text.split("\n")
    found = entries(lines)
    if not _is_log(found, is_table=False):
        return None
    sorts = kinds(found)
    kept = sorted(sorts, key=_urgency)[:MOST]
    happened = [bullet for kind in kept for bullet in events.bullets(kind)]
    sections = {
        "Overview": list(overview.bullets(found, sorts, len(lines))),
        "Events": sorted(happened, key=lambda bullet: (bullet.time or datetime.min, bullet.line)),
    }
    text, marks = _digest(sections)
    if len(text) > 0.6 * len(file.text):
        return None
    left_out = f", without {plural(len(sorts) - MOST, 'lesser kind')} of event" if len(sorts) > MOST else ""
    notice = f"{file.name}: a digest of its {len(lines):,} lines was read{left_out}. --every-line reads every line."
    start = next((entry.time for entry in found if entry.time), datetime.min)
    date = start.date().isoformat() if start.year > 1900 else ""
    return Source(file.name, text, marks, f"{file.notice} {notice}".strip(), "log", overview.title(found), date)


def _is_log(found: Sequence[Entry], *, is_table: bool) -> bool:
    """Timelines, diaries, chats and measurements have times too, and a report may quote a log."""
    stamped = [entry for entry in found if entry.is_stamped]
    if len(stamped) < max(5, 0.4 * len(found)):
        return False
    above = [entry for entry in found[:50] if entry.line < stamped[0].line]
    others = {entry.message for entry in found if not entry.is_stamped}
    if any(_PROSE.match(entry.message) for entry in above) or any(re.match(r"##+ \w|```", each) for each in others):
        return False
    sample = stamped[:: len(stamped) // 500 + 1]
    if sum(bool(entry.level or entry.request) for entry in sample) * 2 > len(sample):
        return True
    if is_table or sum(bool(re.match(r"\|| ?<\S+> ", entry.message)) for entry in sample) * 2 > len(sample):
        return False
    has_words = sum(bool(re.search(r"[^\W\d]{3}", entry.message)) for entry in sample) * 2 > len(sample)
    by_programs = sum(bool(re.search(r"\w\[\d+\]: |\w=\S", entry.message)) for entry in sample) * 2 > len(sample)
    repeats = len({re.sub(r"\S*\d\S*", "", entry.message[:200]) for entry in sample}) * 2 < len(sample)
    return has_words and (by_programs or repeats)


def _urgency(kind: Kind) -> tuple[int, bool, int]:
    return -overview.gravity(kind), not ALARM.search(kind[0].message), -len(kind)


def _digest(sections: dict[str, list[Bullet]]) -> tuple[str, tuple[tuple[int, str], ...]]:
    rows: list[tuple[str, int]] = []
    for heading, bullets in sections.items():
        rows += [(line, bullets[0].line) for line in ("", f"## {heading}", "")]
        rows += [(f"- {' '.join(bullet.text.split())}", bullet.line) for bullet in bullets]
    return "\n".join(text for text, _ in rows[1:]), tuple((line, "") for _, line in rows[1:])
