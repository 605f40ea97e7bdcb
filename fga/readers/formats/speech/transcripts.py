"""Transcripts and chats as text, in which a line with a time opens each turn."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from fga.readers.formats.speech.cues import Caption, Recording, seconds
from fga.sources.speakers import is_name
from fga.text import regex
from fga.text.dates import DATE, day_of

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_TIME = rf"(?P<time>{_CLOCK})(?: ?(?P<half>[AaPp])\.? ?[Mm]\b\.?)?"
_DAY = r"(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})\.?,? {1,3}"
_NAME = r"(?P<name>[^\W\d][^:\t]{0,150}?)"
_WORDS = r"(?P<words>.*)"
_FORMS = (
    rf"\[{_DAY}{_TIME}\] (?:~ ?)?(?:(?P<name>[^:]{{1,70}}):(?: |$))?{_WORDS}",  # WhatsApp on iOS
    rf"{_DAY}(?!\d+:\d\d:){_TIME} [-–] (?:(?P<name>[^:]{{1,70}}):(?: |$))?{_WORDS}",  # WhatsApp on Android
    rf"(?:{_DAY})?{_TIME}\s+From +{_NAME}(?: +[Tt]o +[^:]{{1,70}})? ?:{_WORDS}",  # Zoom's chat
    rf"\[?(?:{_DAY})?{_TIME}\]? <[ @+]?(?P<name>[^\s<>]{{1,40}})> {_WORDS}",  # IRC
    rf"\[{_NAME}\] {_TIME}$",  # Zoom's captions
    rf"{_NAME}:? ?[(\[]{_TIME}[)\]]:?{_WORDS}",  # Rev and podcasts
    rf"{_NAME}(?: [-–|])?\s{{1,9}}{_TIME}:?$",  # Otter, Teams, and Slack copied from the screen
    rf"{_NAME}(?: {{2,9}}|\t){_TIME}\s{_WORDS}",
    rf"[(\[]?{_TIME}(?: ?(?:-->|-|–) ?(?P<end>{_CLOCK}))?[)\]]?(?:\s+|$){_WORDS}",  # Meet, Whisper, YouTube, fabric
)
_UNSEEN = str.maketrans("", "", "\u200e\u200f")
_CREDIT = regex(
    r"Transcribed by .{1,40}|This editable transcript was computer generated.*|(?:Meeting|Transcription) ended after.*"
    r"|.{1,70} stopped transcription"
)
_LEVEL = regex(r"\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b|(?<!\S)\w+=\S|\[\w+\]:")
_SAMPLE = 300
_MOST_ABOVE = 20
"""The lines that a title, a date and a list of those present may take."""


def read(text: str) -> Recording | None:
    sample = [_tidy(line) for line in text[:50_000].split("\n")[:_SAMPLE]]
    if not any(re.search(r"\d:\d\d", line) for line in list(filter(None, sample))[: _MOST_ABOVE + 1]):
        return None
    for form in map(re.compile, _FORMS):
        heads = _heads(sample, form)
        if _fits(heads, sample):
            lines = [_tidy(line) for line in text.split("\n")]
            return _recording(_heads(lines, form), lines)
    return None


def _tidy(line: str) -> str:
    return line.translate(_UNSEEN).replace("**", "").strip()


def _heads(lines: Sequence[str], form: re.Pattern[str]) -> dict[int, dict[str, str]]:
    """The lines that open a turn, by row."""
    heads = {row: head.groupdict("") for row, line in enumerate(lines) if (head := form.match(line))}
    if not form.pattern.startswith(_NAME):
        return heads
    # "See you at 9:30" and "March 4, 2026, 9:00" end in a time too.
    names = {name for name in {head["name"] for head in heads.values()} if is_name(name) and not DATE.search(name)}
    uses = Counter(head["name"] for head in heads.values())
    names -= {name for name in names if name.islower() and " " in name and uses[name] == 1}
    return {row: head for row, head in heads.items() if head["name"] in names}


def _fits(heads: dict[int, dict[str, str]], lines: Sequence[str]) -> bool:
    """An agenda, a timeline and a log have times too. But in speech people answer, or the clock starts at nought."""
    if not heads or sum(map(bool, lines[: min(heads)])) > _MOST_ABOVE:
        return False
    # "[2026-03-04 09:00:05] worker: started" is a program's.
    dated = [head for head in heads.values() if head.get("day") and head.get("name")]
    is_chat = any(not (head["day"][:4].isdigit() and head["name"].islower()) for head in dated)
    if dated and not is_chat and "> " not in lines[min(heads)]:
        return False
    if not is_chat and any(re.match(r"#{1,6} \D", line) for line in lines[min(heads) :]):
        return False
    said = list(_cues(heads, lines))
    if len(said) < 2 or sum(bool(_LEVEL.search(f"{cue.speaker} {cue.words}".strip())) for cue in said) * 3 > len(said):
        return False
    if len({re.sub(r"\S*\d", "", cue.words[:100]) for cue in said}) * 3 < len(said):
        return False
    names = Counter(cue.speaker or (cue.words.partition(": ")[0] if ": " in cue.words[:70] else "") for cue in said)
    named = sum(count for name, count in names.items() if is_chat or is_name(name))
    first = heads[min(heads)]
    if named * 2 > len(said) and (is_chat or min(heads) < 2 or "name" in first or not first["words"]):
        speakers = Counter(head.get("name") for head in heads.values()) if "name" in first else names
        if is_chat or max(speakers.values()) > 1:
            return any(names)
    is_bracketed = lines[min(heads)].startswith("[") and len(heads) == sum(map(bool, lines))
    start = said[0].start or 0
    return not first.get("day") and (start < (3600 if is_bracketed else 60) or "." in first.get("end", ""))


def _recording(heads: dict[int, dict[str, str]], lines: Sequence[str]) -> Recording:
    above = [Caption(row + 1, None, line.lstrip("# ")) for row, line in enumerate(lines[: min(heads)]) if line]
    cues = list(_cues(heads, lines))
    credits = 0
    while len(cues) > 1 and _CREDIT.fullmatch(cues[-1].words):
        credits += bool(cues.pop())
    days = _in_iso([cue.day for cue in cues] if cues[0].day else [cue.words for cue in above])
    first = heads[min(heads)]
    return Recording(
        [*above, *(replace(cue, day=days.get(cue.day, cue.day)) for cue in cues)],
        is_cut="name" not in first and len(heads) * 2 > len(cues) and _counts_from_nought(first),
        title=above[0].words[:200] if above else "",
        date=next(iter(days.values()), ""),
        notice="the transcriber's closing line is left out." if credits else "",
    )


def _cues(heads: dict[int, dict[str, str]], lines: Sequence[str]) -> Iterator[Caption]:
    """A cue for each paragraph under a name, and for each line under a bare time."""
    is_recording = _counts_from_nought(heads[min(heads)])
    for row, next_row in pairwise([*heads, len(lines)]):
        head = heads[row]
        start = _time(head, is_recording)
        end = seconds(head["end"]) if head.get("end") else start + 3
        paragraphs: list[tuple[int, list[str]]] = []
        is_open = False
        for number, line in enumerate([head.get("words", ""), *lines[row + 1 : next_row]], row + 1):
            if line and is_open:
                paragraphs[-1][1].append(line)
            elif line:
                paragraphs.append((number, [line]))
            is_open = bool(line) and "name" in head
        for number, words in paragraphs:
            yield Caption(number, start, " ".join(words), head.get("name", ""), end, head.get("day", ""))


def _counts_from_nought(first: dict[str, str]) -> bool:
    """Whether 14:29 is minutes and seconds. Nothing says so, but a recording starts early."""
    return not first["half"] and not first.get("day") and (int(first["time"].split(":")[0]) < 6 or "." in first["time"])


def _time(head: dict[str, str], is_recording: bool) -> float:
    time = seconds(head["time"]) * (60 if head["time"].count(":") == 1 and not is_recording else 1)
    return time % 43200 + (43200 if head["half"] in "Pp" else 0) if head["half"] else time


def _in_iso(dates: Sequence[str]) -> dict[str, str]:
    """Each date as YYYY-MM-DD, unless the file leaves open whether 04/03 is in March or in April."""
    distinct = list(dict.fromkeys(dates))
    day_first, month_first = ([day_of(date, month_first=order) for date in distinct] for order in (False, True))
    firsts = [re.match(r"(\d\d?)([-/.])(\d\d?)", date) for date in distinct]
    if any(date and int(date[3]) > 12 for date in firsts):
        day_first = month_first
    elif day_first != month_first and not any(date and (int(date[1]) > 12 or date[2] == ".") for date in firsts):
        return {}
    pairs = zip(distinct, day_first, strict=True)
    return {date: f"{day.year}-{day.month:02}-{day.day:02}" for date, day in pairs if day and day.year}
