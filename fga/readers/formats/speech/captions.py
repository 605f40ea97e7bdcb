"""WebVTT, SRT and SBV, and the transcripts that Teams writes in their shape.

The caption libraries reject the loose headers, short fractions and missing blank lines of real
files, so this reads cue by cue, from one timing line to the next.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from itertools import pairwise

from fga.readers.file import File
from fga.readers.formats.speech.cues import Caption, as_source, seconds
from fga.sources.source import Source
from fga.sources.speakers import is_name
from fga.text import regex

_TIME = r"(?:\d{1,4}:)?\d\d?:\d\d?(?:[.,:]\d{1,3})?"
_TIMING = regex(rf"\s*({_TIME})(?:\s*-->\s*|,(?=\d+:\d\d:))({_TIME})")
# An agenda's "10:00 --> 10:30 Budget" is no cue: a cue has seconds, and only settings follow its times.
_OPENING = regex(r"WEBVTT\b|(?:.+\n+)?\d+:\d+[:.,][\d.,:]+(?: *--> *|,(?=\d+:))[\d.,:]+(?: +\w+:\S+)*(?:\n|$)")
_VOICE = regex(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
# Only the tags of captions: "List<String>" and "<ann@example.org>" were said.
_TAG = regex(
    r"</?(?:[biusc]|v|rt|ruby|lang|font|span)(?:\.[\w.-]*+)?(?:\s[^<>]*)?>|<\d[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)


def read(file: File, text: str) -> Source | None:
    if not _OPENING.match(text[:500].strip()):
        return None
    screens = list(_screens(text.split("\n")))
    if not text.lstrip().startswith("WEBVTT") and _open_with_names(screens):
        screens = [[replace(cue, speaker=name.words.strip("*")) for cue in said] for name, *said in screens]
    pairs = list(pairwise([[], *filter(None, screens)]))
    is_rolling = any(0 < _overlap(before, after) < max(len(before), len(after)) for before, after in pairs)
    cues = [cue for before, after in pairs for cue in after[_overlap(before, after) if is_rolling else 0 :]]
    return as_source(file, cues, is_cut=True)


def _screens(lines: list[str]) -> Iterator[list[Caption]]:
    """The lines that are shown together."""
    timings = {row: timing for row, line in enumerate(lines) if ":" in line and (timing := _TIMING.match(line))}
    for row, next_row in pairwise([*timings, len(lines)]):
        rows = list(range(row + 1, next_row))
        if next_row in timings and rows:
            is_id = lines[rows[-1]].strip().isdigit() or (len(rows) > 2 and not lines[rows[-2]])
            rows = rows[:-1] if is_id else rows
        start, end = map(seconds, timings[row].groups())
        screen, speaker = [], ""
        for index in rows:
            if not lines[index - 1] and re.match(r"(NOTE|STYLE|REGION)\b", lines[index]):
                break
            for position, part in enumerate(_VOICE.split(lines[index])):
                if position % 2:
                    speaker = unescape(part)
                elif words := unescape(_TAG.sub("", part)).strip():
                    screen.append(Caption(index + 1, start, words, speaker, end))
        yield screen


def _open_with_names(screens: list[list[Caption]]) -> bool:
    """Teams puts the speaker on a line of their own. Words do not open every cue in capitals and without a stop."""
    names = {screen[0].words.strip("*") if len(screen) > 1 else "" for screen in screens if screen}
    are_names = all(name[-1:] not in ",!?" and not name.islower() and is_name(name) for name in names)
    return are_names and all(screens) and (len(names) < len(screens) or all(map(str.istitle, names)))


def _overlap(before: list[Caption], after: list[Caption]) -> int:
    """How many lines at the end of one screen open the next. After a pause, a repeat was really said again."""
    if not before or (after[0].start or 0) - before[-1].end >= 0.1:
        return 0
    old, new = ([(cue.speaker, cue.words) for cue in screen] for screen in (before[-8:], after[:8]))
    return next((size for size in range(min(len(old), len(new)), 0, -1) if old[-size:] == new[:size]), 0)
