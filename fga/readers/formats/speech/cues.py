"""What every format of speech comes down to, and how that becomes a source."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from unicodedata import east_asian_width

from fga.readers.file import File
from fga.sources.source import Source
from fga.sources.speakers import is_name
from fga.text import printable, regex
from fga.text.sentences import SENTENCE_END

_LINE = 400
"""A speaker's line ends at the first end of a sentence after this many characters, so that its time stays near."""
_PAUSE = 5
_HANGUL = "\uac00"
"""Chinese and Japanese come before it, and put no spaces between words."""
_LABEL = regex(r"(?P<change>>> ?|- )?(?:\[?(?P<name>[^:\[\]]{1,80})\]?: +(?=\S))?")
_FINISHED = regex(r"[.!?…।。！？؟\]♪][\"'”’)]?$")


@dataclass(frozen=True, slots=True)
class Caption:
    line: int
    """Its line in the file."""
    start: float | None
    """In seconds. A title above the transcript has none."""
    words: str
    speaker: str = ""
    end: float = 0
    day: str = ""


def seconds(time: str) -> float:
    """Of `1:05`, `0:01:05` or `00:01:05,250`."""
    *larger, last = time.replace(",", ".").split(":", 2)
    return sum(int(part) * 60**place for place, part in enumerate(reversed(larger), 1)) + float(last.replace(":", "."))


def as_source(file: File, cues: Sequence[Caption], *, is_cut: bool, title: str = "", date: str = "") -> Source:
    """`is_cut` says that the cues were cut to fit a screen, without regard to sentences."""
    cues = [
        replace(cue, words=words, speaker=_plain(cue.speaker).replace(":", "").lstrip("# ")[:150])
        for cue in cues
        if (words := _plain(cue.words))
    ]
    cues = cues if any(cue.speaker for cue in cues) else list(with_speakers(cues, is_cut))
    rows: list[tuple[str, tuple[int, str]]] = []
    day = ""
    for cue in _sentences(list(_without_loops(cues))) if is_cut else cues:
        time = int(cue.start or 0)
        mark = cue.line, "" if cue.start is None else f"{time // 3600:02}:{time // 60 % 60:02}:{time % 60:02}"
        if rows and (cue.day != day or bool(mark[1]) > bool(rows[-1][1][1])):
            rows.append(("", mark))
        if cue.day != day:
            rows.append((f"### {cue.day}", mark))  # a minor heading, since a new day is not a new topic
            day = cue.day
        rows.append((f"{cue.speaker}: {cue.words}" if cue.speaker else cue.words, mark))
    text, marks = "\n".join(line for line, _ in rows), tuple(mark for _, mark in rows)
    return Source(file.name, text, marks, kind="speech", title=title, date=date)


def _plain(text: str) -> str:
    return " ".join(printable(text.replace("\r", " ")).split())


def with_speakers(cues: Sequence[Caption], is_cut: bool) -> Iterator[Caption]:
    """Where names stand in the words, each holds until the next name, or the `>>` or dash of another voice."""
    labels = [_LABEL.match(cue.words) if cue.start is not None else None for cue in cues]
    uses = Counter(label["name"] for label in labels if label and label["name"])
    most_have_one = uses.total() > 0.5 * len(cues)
    names = {
        name
        for name, count in uses.items()
        if (most_have_one and count > 1) or (is_name(name) and (most_have_one or count > 1 or name.isupper()))
    }
    speaker, until = "", 0.0
    for cue, label in zip(cues, labels, strict=True):
        if label and label["name"] in names:
            speaker = label["name"]
            yield replace(cue, speaker=speaker, words=cue.words[label.end() :])
        else:
            # A film's subtitles name a voice only now and then, so there a name ends at the next pause.
            has_lapsed = is_cut and not most_have_one and (cue.start or 0) - until > 2
            speaker = "" if has_lapsed or (label and label["change"]) else speaker
            yield replace(cue, speaker=speaker)
        until = cue.end


def _without_loops(cues: Sequence[Caption]) -> Iterator[Caption]:
    """In a silence, Whisper writes one phrase over and over. Three votes in a row are no loop."""
    for _, same in groupby(cues, lambda cue: (cue.speaker, cue.words)):
        first, *rest = same
        yield from [replace(first, words=f"{first.words} [{len(rest) + 1} times]")] if rest[3:] else [first, *rest]


def _sentences(cues: Sequence[Caption]) -> list[Caption]:
    """Join the cues of one speaker, so that no line ends inside a sentence unless it must."""
    has_stops = sum(bool(re.search(r"[.!?。]", cue.words)) for cue in cues) * 10 > len(cues)
    longest = _LINE * 3 if has_stops else _LINE // 2
    lines: list[Caption] = []
    for cue in cues:
        # Somebody's "Mm." in the middle of a sentence does not end it.
        is_interrupted = len(lines) > 1 and lines[-1].speaker != cue.speaker and len(lines[-1].words) < 20
        index = -2 if is_interrupted and cue.words[0].islower() and not _FINISHED.search(lines[-2].words[-2:]) else -1
        if not lines or not _goes_on(held := lines[index], cue, longest):
            lines.append(cue)
            continue
        stop = SENTENCE_END.search(cue.words) if len(held.words) > _LINE // (1 if cue.speaker else 4) else None
        space = "" if east_asian_width(held.words[-1]) == "W" and held.words[-1] < _HANGUL else " "
        cut = stop.end() if stop else len(cue.words)
        lines[index] = replace(held, words=held.words + space + cue.words[:cut].rstrip(), end=cue.end)
        lines += [replace(cue, words=cue.words[cut:])] if cue.words[cut:] else []
    return lines


def _goes_on(held: Caption, cue: Caption, longest: int) -> bool:
    if held.start is None or cue.start is None or held.speaker != cue.speaker or cue.words.startswith((">>", "- ")):
        return False
    is_soon = cue.start - held.end < _PAUSE
    if _FINISHED.search(held.words[-2:]):
        return bool(cue.speaker) and is_soon and len(held.words) < _LINE and cue.start - held.start < 30
    return len(held.words) < longest and (is_soon or (longest > _LINE and cue.words[0].islower()))
