"""The days that a sentence speaks of, whether it writes them out or leaves them to the reader."""

import re
from contextlib import suppress
from datetime import date

from fga.checks.sentences import Sentence
from fga.text import regex
from fga.text.dates import DATE, Day, day_of

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905

# A time of day is among these because a timeline runs past midnight without saying so.
_DAY_APART = regex(r"[Tt]omorrow|[Yy]esterday|morgen|demain|mañana|night|next (?:day|morning)|\b0?\d:\d\d")
_WEEKS_APART = regex(r"\b(?:next|last|this|end of the|in \w+) (?:day|week|fortnight|(month))")


def days_in(text: str) -> list[Day]:
    readings = (day_of(found[0], month_first=order) for found in DATE.finditer(text) for order in (False, True))
    return [day for day in readings if day]


def is_implied(day: Day, sentence: Sentence) -> bool:
    """Whether a reader gets to it from "the fourth", "Friday" or "tomorrow", and the dates that stand above."""
    text, known = sentence.text, days_in(sentence.context)
    if any(each.is_ordinal and day.day in each.values for each in sentence.figures) and not DATE.search(text):
        named = [number for number, month in enumerate(MONTHS, 1) if month in text]
        months = named or [month for each in known for month in (each.month, each.month % 12 + 1)]
        return not months or day.month in months
    for start in known:
        with suppress(ValueError):
            year = start.year or day.year
            meant = date(day.year or year or 2000, day.month, day.day)
            gap = abs(meant - date(year or 2000, start.month, start.day)).days
            weekdays = [DAYS[meant.weekday()]] if year else DAYS
            reach = 31 if (apart := _WEEKS_APART.search(text)) and apart[1] else 14 if apart or "next" in text else 7
            if gap <= reach and any(re.search(rf"\b(?:{name}|{name[:3]}s?)\b", text) for name in weekdays):
                return True
            if (gap <= 1 and _DAY_APART.search(text)) or (gap <= reach and apart):
                return True
    return False
