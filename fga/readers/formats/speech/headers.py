"""Find the header that a chat or a transcript repeats: a time in any locale, and a name somewhere near it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from fga.readers.formats.speech.cues import seconds
from fga.sources.speakers import PARTICLES, is_name
from fga.text import regex
from fga.text.dates import DATE, day_of

_AM = r"a\.? ?m|vorm|ap\.|π\.μ|ÖÖ|ص|오전|上午|凌晨|午前"
_PM = r"p\.? ?m|nachm|abends|ip\.|μ\.μ|ÖS|م|오후|下午|晚上|傍晚|午後|da tarde|da noite|de la tarde|de la noche"
_NAMED_DAY = (
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|mon|tue|wed|thu|fri|sat|(?<=, )sun|heute|gestern"
    r"|aujourd.hui|hier|hoy|ayer|hoje|ontem|oggi|ieri|vandaag|gisteren|сегодня|вчера|今日|昨日|今天|昨天|오늘|어제)\b"
)
_DATE = (
    r"(?<!\d)(?:\d{1,4}[-/.年년] ?\d\d?[-/.月월] ?\d{1,4}[.日일]?"
    r"|\d\d?\.?[ -][^\W\d]{3,12}\.?[ -]\d\d(?:\d\d)?(?![\d:])"
    rf"|{DATE.pattern}|\d\d?/\d\d?)"
)
_UNIT = (
    r"\d\d? ?(?:hours?|stunden?|heures?|horas?|minut(?:e[ns]?|os?|i)|se[ckg][ou]nd(?:e[ns]?|os?|[is])?"
    r"|час(?:а|ов)?|минут[аы]?|секунд[аы]?|時間|分钟?|秒钟?|시간|분|초)"
)
SPELLED = regex(rf"(?i:{_UNIT}(?:(?:,| \w{{1,3}})? ?{_UNIT}){{0,2}})")
"""A time in words, which pages hold for screen readers and which is copied with them."""
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,9})?"
_MOMENT = regex(
    rf"(?:{_NAMED_DAY}(?:,? [^\W\d]{{1,3}}\b){{0,2}},? )?"  # Today at
    rf"(?:(?!{_UNIT})(?P<day>{_DATE})[^\d:\[\]]{{1,16}}?)?"  # 14.3.2026 klo
    rf"(?:(?:오[전후]|[上下]午|午[前後]|晚上) ?|{SPELLED.pattern})?"
    # 9.15 is a time only after a date, and a number of seconds only before an arrow.
    rf"(?<![\d:])(?P<clock>{_CLOCK}|(?(day)\d\d?(?:[.h]| h )\d\d(?:\.\d\d)?|\d{{1,5}}\.\d+(?=s? -+> )))"
    rf"(?:(?P<spelled>{SPELLED.pattern})|s? ?(?:-+>|-|–) ?(?P<end>{_CLOCK}|(?<=> )\d{{1,5}}\.\d+)s?)?"
    r"(?(spelled)|(?!:?\d))"
    rf"(?: ?(?:{_AM}|{_PM})\.?(?!\w))?(?-i:(?: Uhr| UTC| GMT| [ECMP][SD]T| CES?T|Z)\b)?(?:[+-]\d\d:?\d\d)?"
    # Before the end of a dated header come a locale's other words, and before that of an undated one its date.
    rf"(?(day)(?-i:(?: [a-zà-я.]+){{1,3}}(?= - |\]))?|(?:,? (?P<late_day>{_DATE})(?=[)\]]|$))?)",
    re.IGNORECASE,
)
_HINT = regex(r"\d(?::\d\d|s? -+> \d|[-/.]\d.{1,24}\d(?:[.h]| h )\d\d)")
"""Spares most texts the time that it takes to compile the rest."""
_HALF = regex(rf"(?i)(?<![^\W\d])(?:{_AM}|(?P<pm>{_PM}))(?![^\W\d])")
_DAY_ALONE = regex(rf"(?i)\W*+(?:[^\W\d]+,? )?({_DATE})\W*+[^\W\d]{{0,10}}\W*+")
_TO = r"to(?= .*(?:\)|Everyone)$)"  # as in Zoom's "Ann to Bo (direct message)"
_BRACKETS = "([【（"
_GAP = " \t-–—|·•,:@" + _BRACKETS
_CLOSING = regex(r"(?:[)\]】）]:?|[:,]?(?=\s|$))\s*+(?:(?<![)\]] )[-–—|·•]\s+|(?<=[)\]] )[-–—|] (?=[^:]{1,40}:))?")
_NAME = r"(?:~ ?)?(?P<name>[^:：\t]{1,150}?)"
_PLACES = (
    r"[<(\[][ @+]?(?P<name>[^<>()\[\]]{1,70})[>)\]]:?(?:\s|$)",
    rf"{_NAME} ?(?::(?:\s|$)|：)",
    rf"{_NAME}(?:\t| [-–—|] |  |$)",
    -1,
    1,
    0,
)
"""Where a name may stand if the time opens the line: after it and set off somehow, a line up or down, or nowhere."""


class Moment(NamedTuple):
    before: str
    after: str
    """The rest of its line, on either side."""
    clock: str
    end: str
    day: str
    half: str
    """`am`, `pm` or nothing."""

    def seconds(self, *, from_nought: bool = False) -> float:
        """`from_nought` says that 14:29 is minutes and seconds."""
        time = seconds(self.clock) * (60 if self.clock.count(":") == 1 and not from_nought else 1)
        return time % 43200 + (43200 if self.half == "pm" else 0) if self.half else time


def moment_in(line: str) -> Moment | None:
    """The first, if it is near the start."""
    if not (_HINT.search(line, 0, 200) and (found := _MOMENT.search(line, 0, 260))):
        return None
    day, clock = found["day"] or found["late_day"] or "", found["clock"]
    half = ("pm" if sign["pm"] else "am") if (sign := _HALF.search(found[0])) else ""
    clock = re.sub(r"\.| ?h ?", ":", clock) if day and ":" not in clock else clock
    after = (" " if found["spelled"] else "") + line[found.end() :]
    return Moment(line[: found.start()], after, clock, found["end"] or "", day, half)


def day_alone(line: str) -> str:
    """The date on a line that divides the days of a chat."""
    return found[1] if (found := _DAY_ALONE.fullmatch(line)) else ""


def in_iso(dates: Sequence[str]) -> dict[str, str]:
    """Each date as YYYY-MM-DD, unless the file leaves open whether 04/03 is in March or in April."""
    plain = {date: re.sub(r"(?<=\d)[.年月년월] ?(?=\d)", ".", date) for date in dict.fromkeys(dates)}
    day_first, month_first = ([day_of(date, month_first=order) for date in plain.values()] for order in (False, True))
    firsts = [re.match(r"(\d\d?)([-/.])(\d\d?)", date) for date in plain]
    if any(date and int(date[3]) > 12 for date in firsts):
        day_first = month_first
    elif day_first != month_first and not any(date and (int(date[1]) > 12 or date[2] == ".") for date in firsts):
        return {}
    pairs = zip(plain, day_first, strict=True)
    return {date: f"{day.year}-{day.month:02}-{day.day:02}" for date, day in pairs if day and day.year}


class Header(NamedTuple):
    first: int
    last: int
    """Its rows."""
    moment: Moment
    name: str
    words: str
    """Those on its own line."""


def readings(sample: Sequence[str]) -> Iterator[Callable[[Sequence[str]], list[Header]]]:
    """Ways to find the headers among lines, likeliest first, for the shapes that are most frequent in `sample`."""
    for shape, _ in Counter(_shape(moment) for moment in map(moment_in, sample) if moment).most_common(3):
        for place in () if not shape else (0,) if shape.startswith("name") else _PLACES:
            yield partial(_headers, shape=shape, place=place)


def _shape(moment: Moment) -> str:
    """What a time's line shares with the other headers of its file, and not with "see you at 9:30"."""
    name = moment.before.rstrip(_GAP)
    gap = re.sub(r"\s\s+|\t", "  ", moment.before[len(name) :])
    if not (closing := _CLOSING.match(moment.after)) or re.search(r": |^[^\w\[+@~]", name):
        return ""
    is_last = closing.end() == len(moment.after)
    if gap.endswith(tuple(_BRACKETS)):
        return f"{'name' if name else ''}{gap[-1]}time"
    if name:
        return f"name{gap}time{'' if is_last else ' words'}" if is_last or "  " in gap or closing[0].strip() else ""
    if "-" in gap or "|" in gap:  # a list or a table
        return ""
    return f"{'day ' if moment.day else ''}time{' half' if moment.half else ''}{'' if is_last else ' words'}"


def _headers(lines: Sequence[str], shape: str, place: str | int) -> list[Header]:
    found = [
        _header(lines, row, moment, place)
        for row, moment in enumerate(map(moment_in, lines))
        if moment and _shape(moment) == shape
    ]
    uses = Counter(header.name for header in found)
    names = _senders([label for label in uses if label])
    if shape.startswith("name") or place in (-1, 1):  # no sign sets these off, so "Around 9:30" may be among them
        names = {label: name for label, name in names.items() if _may_speak(name, uses[label])}
        found = [each for each in found if each.name in names]
    return [header._replace(name=names.get(header.name, "")) for header in found] if names or not place else []


def _header(lines: Sequence[str], row: int, moment: Moment, place: str | int) -> Header:
    header = Header(row, row, moment, moment.before.strip(_GAP + "]】"), _CLOSING.sub("", moment.after, count=1))
    if isinstance(place, str):
        label = re.match(place, header.words)
        return header._replace(name=label["name"].strip(), words=header.words[label.end() :]) if label else header
    near = next((near for near in (row + place, row + 2 * place) if 0 <= near < len(lines) and lines[near]), row)
    if near == row or (place > 0 and header.words) or (place and moment_in(lines[near])):
        return header
    return header._replace(first=min(row, near), last=max(row, near), name=lines[near][:200].rstrip(",:"))


def _may_speak(name: str, uses: int) -> bool:
    is_phrase = (name.islower() and " " in name) or name.endswith(tuple(".?!。？！"))
    return is_name(name) and (uses > 1 or not is_phrase) and ": " not in name


def _senders(labels: Sequence[str]) -> dict[str, str]:
    """The name in each label. "From Ann to Everyone" shows in any language, by the words that the labels share."""
    inner = Counter(word for label in labels for word in dict.fromkeys(label.split()[1:-1]))
    shared = [word for word, count in inner.items() if count * 2 > len(labels) and word not in PARTICLES]
    link = next((word for word in shared if re.fullmatch(r"\(?[^\W\dA-ZА-Я]{1,4}|To", word)), "")
    has_lead = len({label.split()[0] for label in labels}) == 1 and (link or re.match(r"[Ff]rom |\w+  ", labels[0]))
    senders = {label: re.split(rf"\s{re.escape(link) or _TO}\s", label)[0] for label in labels}
    return {label: name.split(None, 1 if has_lead else 0)[-1].strip() for label, name in senders.items()}
