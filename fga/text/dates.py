"""Dates as people write them."""

import re
from typing import NamedTuple

from fga.text import regex

_MONTH_NAMES = (
    "jan january januar janvier enero",
    "feb february februar février febrero",
    "mar march märz mars marzo",
    "apr april avril abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet julio",
    "aug august août agosto",
    "sep sept september septembre septiembre",
    "oct okt october oktober octobre octubre",
    "nov november novembre noviembre",
    "dec dez december dezember décembre diciembre",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\d:])"
_YEAR = r"(?:19|20)\d\d(?!\d)"
DATE = regex(
    rf"(?<![\w.:/-])(?:{_YEAR}[-/.年]\d\d?[-/.月]\d\d?(?!\d)日?"
    rf"|\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?/\d\d?/\d\d(?![\d/])|\d\d\.\d\d\.\d\d(?![\d.])"
    rf"|{_DAY}\.?[ -](?:of |de )?{_MONTH}(?:(?:,? |-| de ){_YEAR})?"
    rf"|{_MONTH}  ?{_DAY}\b(?:,? {_YEAR})?)",
    re.IGNORECASE,
)


class Day(NamedTuple):
    year: int | None
    month: int
    day: int


def day_of(text: str, *, month_first: bool = False) -> Day | None:
    """The first date in `text`. `month_first` decides only what could be either, such as 04/03/2026."""
    if not (date := DATE.search(text)):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", date[0])]
    if month := next((MONTHS[word] for word in re.findall(r"[^\W\d]+", date[0].lower()) if word in MONTHS), None):
        return Day(numbers[1] if numbers[1:] else None, month, numbers[0])
    if len(numbers) < 3:
        return None
    if numbers[0] > 99:
        return Day(*numbers)
    day, month, year = numbers
    if month > 12 or (month_first and day <= 12):
        day, month = month, day
    return Day(year if year > 99 else 2000 + year, month, day)
