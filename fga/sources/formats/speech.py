"""WebVTT and SRT as spoken lines.

The caption libraries reject the loose headers, short fractions and missing blank lines of real
files, so this reads cue by cue, from one timing line to the next.
"""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise

from fga.sources.file import File
from fga.sources.source import Source
from fga.text import printable

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_OPENING = re.compile(r"WEBVTT\b|(?:\d+\n+)?\d+:\d+[:.,][\d.,:]+ *--> *[\d.,:]+(?: +\w+:\S+)*(?:\n|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<\d[\d:.]+>|\{\\[^{}]*\}")


def read(file: File) -> Source | None:
    return _captions(file.name, file.text, file.notice) if _are_captions(file.text) else None


def _are_captions(text: str) -> bool:
    """An agenda's "10:00 --> 10:30 Budget" is not: a cue has seconds, and only settings follow its times."""
    return bool(_OPENING.match(text[:500].strip()))


def _captions(name: str, text: str, notice: str) -> Source:
    spoken: list[tuple[int, str, str]] = []
    on_screen: list[str] = []
    shown_until = 0.0
    for start, end, cue in _cues(text.split("\n")):
        lines = [line for _, line in cue]
        # Rolling captions repeat what is still on screen. After a pause, a repeat was really said again.
        repeated = _overlap(on_screen, lines) if start - shown_until < 0.1 else 0
        time = f"{int(start) // 3600:02}:{int(start) // 60 % 60:02}:{int(start) % 60:02}"
        spoken += [(number, time, line) for number, line in cue[repeated:]]
        on_screen, shown_until = lines or on_screen, end
    marks = tuple((number, time) for number, time, _ in spoken)
    return Source(name, "\n".join(line for _, _, line in spoken), marks, notice, "speech")


def _cues(lines: list[str]) -> Iterator[tuple[float, float, list[tuple[int, str]]]]:
    """Each cue's start, end, and plain lines with their numbers in the file."""
    timings = {row: timing for row, line in enumerate(lines) if "-->" in line and (timing := _TIMING.match(line))}
    for row, next_row in pairwise([*timings, len(lines)]):
        rows = list(range(row + 1, next_row))
        if next_row in timings and rows:
            is_id = lines[rows[-1]].strip().isdigit() or (len(rows) > 2 and not lines[rows[-2]])
            rows = rows[:-1] if is_id else rows
        cue = []
        for index in rows:
            if not lines[index - 1] and re.match(r"(NOTE|STYLE|REGION)\b", lines[index]):
                break
            plain = printable(unescape(_TAG.sub("", _VOICE.sub(r"\1: ", lines[index]))))
            if plain.strip():
                cue.append((index + 1, " ".join(plain.split())))
        times = timings[row].groups("0")
        yield _seconds(*times[:4]), _seconds(*times[4:]), cue


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _overlap(before: list[str], after: list[str]) -> int:
    """How many lines at the end of `before` open `after`."""
    longest = min(len(before), len(after), 8)
    return next((size for size in range(longest, 0, -1) if before[-size:] == after[:size]), 0)
