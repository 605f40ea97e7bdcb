"""The day of a document, and the day that a deadline's words mean in it."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from fga.sources import Source, Span
from fga.text.dates import MONTHS, day_of

_OPENING = 200
_WEEKDAYS = (
    "mon|monday|montag|lundi|lunes",
    "tues?|tuesday|dienstag|mardi|martes",
    "wed|wednesday|mittwoch|mercredi|miércoles",
    "thu|thurs?|thursday|donnerstag|jeudi|jueves",
    "fri|friday|freitag|vendredi|viernes",
    "sat|saturday|samstag|samedi|sábado",
    "sun|sunday|sonntag|dimanche|domingo",
)
_FRIDAY = 4
_DAYS_AHEAD = {
    "day after tomorrow|übermorgen|après-demain|pasado mañana": 2,
    "today|tonight|this (?:morning|afternoon|evening)|end of (?:the )?day|eod|heute|aujourd.hui|hoy": 0,
    "tomorrow|morgen|demain|mañana": 1,
}
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_NEXT = r"next|nächste\w?|prochaine?|próxim[oa]"
_NO_DAY = (
    r"(?<!day )after|(?<!weeks )(?<!week )from|every|each|early(?! to)|mid|(?:start|beginning) of|quarter"
    r"|(?:not|days?|weeks?) before|(?:first|second|third|last) (?:week|\w+day)|\w+day in (?!the)\w+|\d\.5 \w+"
)


def full_date(text: str) -> str:
    """The first date in a line or a file's name as YYYY-MM-DD, if it has its year."""
    spaced = re.sub(r"(?<!\d)((?:19|20)\d\d)[-_. /]?(\d\d)[-_. /]?(\d\d)(?!\d)", r" \1-\2-\3 ", text)
    day = day_of(re.sub(r"_|(?<=[^\W\d])[-/](?=\d)", " ", spaced))
    with suppress(ValueError):
        if day and day.year:
            return date(day.year, day.month, day.day).isoformat()
    return ""


def document_date(source: Source) -> str:
    """Its own, as its format or its opening lines state it, else the one in its name."""
    opening = Source(source.name, source.text[:_OPENING])
    stated = Span(opening, len(opening.text), len(opening.text)).date
    return source.date or full_date(stated) or full_date(source.name)


def dating(source: Source, file: Path | None, given: str | None) -> tuple[str, bool]:
    """A document's date, and whether that is only the day on which it last changed."""
    if known := given or document_date(source):
        return known, False
    return (date.fromtimestamp(file.stat().st_mtime) if file and file.is_file() else date.today()).isoformat(), True


def due_date(words: str | None, said_on: str) -> str | None:
    """The last day that a deadline allows. None for words that name no day, such as "soon"."""
    if not words or _has(_NO_DAY, re.split("[,(]", words)[0]):
        return None
    if not said_on:
        return full_date(words) or None
    with suppress(ValueError, OverflowError):
        today = date.fromisoformat(said_on)
        if not (day := _written(words, today)) and not day_of(words):
            day = _counted(words.lower(), today) or _end_of_period(words.lower(), today)
        return day.isoformat() if day else None
    return None


def _written(words: str, today: date) -> date | None:
    """Where the year or the order of day and month is left open, the nearest reading. Deadlines seldom lie far back."""
    words = re.sub(r"^(\D*\d\d?(/|\.(?=\d+\.))\d\d?)\2?$", rf"\1\g<2>{today.year}", words)
    readings = []
    for day in filter(None, (day_of(words, month_first=order) for order in (False, True))):
        for year in [day.year] if day.year else range(today.year - 1, today.year + 2):
            with suppress(ValueError):
                readings.append(date(year, day.month, day.day))
    return min(readings, key=lambda day: max((day - today).days, 5 * (today - day).days), default=None)


def _counted(words: str, today: date) -> date | None:
    if ordinal := _has(r"(\d\d?)(?:st|nd|rd|th)", words):
        return _last_of_month(today, int(ordinal[1]) < today.day).replace(day=int(ordinal[1]))
    weekday = next((number for number, names in enumerate(_WEEKDAYS) if _has(names, words)), None)
    if weekday is not None:
        ahead = weekday - today.weekday()
        return today + timedelta(ahead + 7 if ahead <= 0 or _has(_NEXT, words) else ahead)
    if span := _has(rf"(\d+|{'|'.join(_NUMBERS)}) (day|week)s?", words):
        return today + timedelta((_NUMBERS.get(span[1]) or int(span[1])) * (7 if span[2] == "week" else 1))
    return next((today + timedelta(days) for names, days in _DAYS_AHEAD.items() if _has(names, words)), None)


def _end_of_period(words: str, today: date) -> date | None:
    is_next = bool(_has(_NEXT, words))
    if _has("week|woche|semaine|semana", words):
        return max(today + timedelta(_FRIDAY - today.weekday() + 7 * is_next), today)
    if _has("month|monats?|mois|mes", words):
        return _last_of_month(today, is_next)
    if month := next((MONTHS[word] for word in re.findall(r"\w+", words) if word in MONTHS), None):
        year = _has(r"20\d\d", words)
        return _last_of_month(date(int(year[0]) if year else today.year + (month < today.month), month, 1), False)
    return date(today.year + is_next, 12, 31) if _has("end of (?:the |this |next )?year|year.end", words) else None


def _last_of_month(day: date, is_next: bool) -> date:
    day = day.replace(day=1) + timedelta(31) if is_next else day
    return day.replace(day=monthrange(day.year, day.month)[1])


def _has(pattern: str, words: str) -> re.Match[str] | None:
    return re.search(rf"\b(?:{pattern})\b", words, re.IGNORECASE)
