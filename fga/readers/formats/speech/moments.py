"""The time of a turn as apps write it, in any locale: a clock, and whatever stands with it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fga.readers.formats.speech.cues import seconds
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
