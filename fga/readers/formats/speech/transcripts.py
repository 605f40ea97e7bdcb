"""Transcripts and chats as text, in which a header with a time opens each turn."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from itertools import groupby

from fga.readers.file import File
from fga.readers.formats.speech.cues import Caption, as_source, seconds, with_speakers
from fga.readers.formats.speech.headers import SPELLED, Header, day_alone, in_iso, moment_in, readings
from fga.sources.layout import column_names
from fga.sources.source import Source
from fga.sources.speakers import is_full_name, is_name, personal_share
from fga.text import regex

_MARKUP = regex(r"[\u200e\u200f]|\*\*|^#{1,6} (?=.{0,80}\d:\d\d)|\\(?=[-.!](?:\s|$))|^={9,}$|^ ?—$")
"""Marks of direction, bold, a heading with a time, the escapes of Google Docs, and rules."""
_CREDIT = regex(
    r"[#* ]*(?:Transcribed by .{1,40}|This editable transcript was computer generated.*|Exported [\d,]+ message\(s\)"
    r"|(?:Meeting|Transcription) ended after.*|.{1,70} stopped transcription)"
)
_MACHINE = regex(
    r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b|(?<!\S)\w+=\S|\[\w+\]:|\{\W|\S\t\S"
)
_SAMPLE = 300
_MOST_ABOVE = 20
"""The lines that a title, a date and a list of those present may take."""


def read(file: File, text: str) -> Source | None:
    sample = _lines("\n".join(text[:50_000].split("\n")[:_SAMPLE]))
    if any(map(moment_in, list(filter(None, sample))[: _MOST_ABOVE + 2])):
        for find in readings(sample):
            if _is_speech(find(sample), sample) and not column_names(text):
                lines = _lines(text)
                return _transcript(file, headers, lines) if (headers := find(lines)) else None
    return None


def _lines(text: str) -> list[str]:
    return [_MARKUP.sub("", line).strip() for line in text.split("\n")]


def _is_speech(headers: Sequence[Header], lines: Sequence[str]) -> bool:
    """An agenda, a timeline and a log have times too. But in speech people answer, or the clock starts at nought."""
    if not headers or (above := sum(map(bool, lines[: headers[0].first]))) > _MOST_ABOVE:
        return False
    first, below = headers[0].moment, [line for line in lines[headers[0].first :] if line]
    said = list(_cues(headers, lines))
    by_programs = sum(bool(_MACHINE.search(f"{cue.speaker} {cue.words}".strip())) for cue in said) * 3 > len(said)
    has_sections = any(re.match(r"#{1,6} \D", line) and not _CREDIT.match(line) for line in below)
    if len(said) < 0.6 * len(headers) or by_programs or (has_sections and (above or not first.day)):
        return False
    latest_start = 3600 if first.before == "[" and len(headers) == len(below) else 60
    starts_early = not first.day and not first.half and (said[0].start or 0) < latest_start
    is_recording = len(said) > 1 and ("." in first.end or (starts_early and _is_varied(said)))
    if not (names := [header.name for header in headers if header.name]):
        said = list(with_speakers(said, is_cut=False))
        return is_recording or (not headers[0].words and _is_talk([cue.speaker for cue in said], said, headers[0]))
    if is_recording and first.before.strip("([@ ") and len(set(names)) < 3:
        return True
    is_quoted = above > 1 and headers[0].words and len(headers) < 0.7 * len(below)
    # Where only some cues of a recording have a name, it holds for the next ones too. That is left to `as_source`.
    are_named = len(names) >= len(headers) * (1 if is_recording else 0.5)
    return are_named and not is_quoted and _is_talk(names, said, headers[0])


def _is_talk(names: Sequence[str], said: Sequence[Caption], opening: Header) -> bool:
    """Whether these are people who take turns, and not the parts of a program or the items of an agenda."""
    first, voices = opening.moment, len(set(names))
    is_personal = personal_share([cue.words for cue in said]) >= 0.1
    have_full_names = sum(map(is_full_name, names)) * 2 > len(names)
    is_schedule = not first.day and all((cue.start or 0) % 900 == 0 for cue in said) and said[-1].start
    are_names = sum(map(is_name, names)) * 2 > len(names) or (first.day and opening.words and is_personal)
    if not are_names or is_schedule or (first.day and re.search("[.,]", first.clock)):
        return False
    if not (_is_varied(said) or (is_personal and have_full_names)):
        return False
    take_turns = 1 < voices <= max(0.8 * len(names), 2 if first.day and opening.words else 0)
    has_seconds = first.clock.count(":") > 1
    if has_seconds and not first.day:  # a meeting's chat, in which many write only once
        return take_turns or have_full_names or (first.clock < "02" and not opening.first)
    is_like_log = has_seconds and (first.before != "[" or first.day[:4].isdigit())
    if opening.words and (is_like_log or opening.first > 1):
        return take_turns + have_full_names + is_personal > 1
    is_monologue = bool(first.day and opening.words) and not first.before.strip("[") and len(said) > 1
    return take_turns or (is_monologue and (is_personal or have_full_names))


def _is_varied(said: Sequence[Caption]) -> bool:
    """A log says the same with other numbers. Whisper's loops say exactly the same, and in a row."""
    texts = [words for words, _ in groupby(cue.words[:100] for cue in said)]
    return len({re.sub(r"\S*\d", "", words) for words in texts}) * 3 >= len(texts)


def _transcript(file: File, headers: Sequence[Header], lines: Sequence[str]) -> Source:
    top = lines[: _top(headers[0], lines)]
    above = [Caption(row + 1, None, line.lstrip("# ")) for row, line in enumerate(top) if line]
    cues = list(_cues(headers, lines))
    while len(cues) > 1 and _CREDIT.fullmatch(cues[-1].words):
        cues.pop()
        file.notes.append(f"{file.name}: the transcriber's closing line is left out.")
    days = in_iso([cue.day for cue in cues if cue.day] or [cue.words for cue in above])
    is_named = any(header.name for header in headers)
    is_cut = bool(headers[0].moment.end or not is_named) and len(headers) * 2 > len(cues) and _from_nought(headers)
    cues = [replace(cue, words=unescape(cue.words)) for cue in cues] if is_cut else cues
    cues = [*above, *(replace(cue, day=days.get(cue.day, cue.day)) for cue in cues)]
    title = next((cue.words[:200] for cue in above if not day_alone(cue.words)), "")
    return as_source(file, cues, is_cut=is_cut, title=title, date=next(iter(days.values()), ""))


def _cues(headers: Sequence[Header], lines: Sequence[str]) -> Iterator[Caption]:
    """A cue for each paragraph under a name, and for each line under a bare time."""
    from_nought = _from_nought(headers)
    tops = [_top(header, lines) for header in headers]
    has_dividers = bool(headers[0].name and headers[0].words and not headers[0].moment.day)
    day = day_alone(lines[tops[0] - 1]) if has_dividers and tops[0] else ""
    for header, until in zip(headers, [*tops[1:], len(lines)], strict=True):
        start, day = header.moment.seconds(from_nought=from_nought), header.moment.day or day
        end = seconds(header.moment.end) if header.moment.end else start + 3
        body = [header.words, *lines[header.last + 1 : until]]
        next_day = day_alone(body[-1]) if has_dividers and len(body) > 1 else ""
        body = ["" if _is_echo(line, header.name) else line for line in (body[:-1] if next_day else body)]
        for is_said, run in groupby(enumerate(body, header.last + 1), lambda row: bool(row[1])):
            paragraph = list(run) if is_said else []
            if header.name and paragraph:
                paragraph = [(paragraph[0][0], " ".join(words for _, words in paragraph))]
            yield from (Caption(line, start, words, header.name, end, day) for line, words in paragraph)
        day = next_day or day


def _top(header: Header, lines: Sequence[str]) -> int:
    """A header's first row. A page that spells its times out also shows initials in place of a picture."""
    has_echo = any(_is_echo(line, header.name) for line in lines[header.last + 1 : header.last + 3])
    rows = range(max(header.first - 2, 0), header.first) if has_echo else ()
    return next((row for row in rows if len(lines[row]) < 4 and lines[row].isupper()), header.first)


def _is_echo(line: str, name: str) -> bool:
    return bool(name and line.startswith(name) and SPELLED.fullmatch(line[len(name) :].strip()))


def _from_nought(headers: Sequence[Header]) -> bool:
    """Whether 14:29 is minutes and seconds. Nothing says so, but a recording starts early or runs past 24."""
    first, last = (int(re.split("[:.]", header.moment.clock)[0]) for header in (headers[0], headers[-1]))
    moment = headers[0].moment
    return not moment.half and not moment.day and (first < 6 or last > 24 or "." in moment.clock)
