"""The ways in which logs write the time."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache

NO_YEAR = 4
"""The year of a stamp that names none. It is a leap year, so 29 February is a date."""
NO_DAY = datetime(1, 1, 1)
"""The day of a stamp that names none."""
REACH = 120
"""How far into a line its stamp may end."""

_CLOCK = (
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)[:.](?P<second>\d\d)(?:[.,:]\d{1,9})?(?: (?P<half>[AP])M\b)?"
    r"(?: ?(?:Z\b|UTC\b|[+-]\d\d:?\d\d\b))?"
)
_NAMED = r"(?P<month>Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_LOCAL = r"(?P<month>[^\s\d]{2,12}(?: [^\s\d]{2,12}| \d\d?)?|\d\d?[月월])"
_ABBREVIATIONS = (
    "jan jän ene gen ian sty led oca tam янв січ",
    "feb fév fev lut úno şub hel фев лют",
    "mar mär mrt már bře maa мар бер",
    "apr avr abr ápr kwi dub nis huh апр кві",
    "may mai mag mei maj máj kvě tou мая май тра",
    "jun juin giu jún iun cze čen haz kes июн чер",
    "jul juil lug júl iul lip čec tem hei июл лип",
    "aug aoû ago agu sie srp ağu elo авг сер",
    "sep set sze wrz zář eyl syy сен вер",
    "oct okt out ott paź říj eki lok окт жов",
    "nov lis kas marr ноя лис",
    "dec dez déc dic des gru pro ara jou дек гру",
)
_MONTHS = {name: number for number, names in enumerate(_ABBREVIATIONS, 1) for name in names.split()}
_FORMS = (
    rf"(?P<year>20\d\d|19\d\d)[-/.]?(?P<month>\d\d)[-/.]?(?P<day>\d\d),?[T\s_-]{_CLOCK}",
    rf"(?:[A-Z][a-z]{{2}},? )?{_NAMED} {{1,2}}(?P<day>\d\d?)(?:,? (?P<year>\d{{4}}))? {_CLOCK}(?: (?P<late>20\d\d)\b)?",
    rf"(?P<day>\d\d?)[-/ ]{_NAMED}[-/ ](?P<year>\d{{4}})[: ]{_CLOCK}",
    rf"^ ?{_LOCAL} +(?P<day>\d\d) {_CLOCK}",  # journalctl names the month in the user's language
    rf"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{{4}}),?\s{_CLOCK}",
    rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{4}}),?\s{_CLOCK}",
    rf"^\[?(?P<year>\d\d)[-/](?P<month>\d\d)[-/](?P<day>\d\d) {_CLOCK}",
    rf"(?:(?<=^[IWEF])|^\[?)(?P<month>\d\d)[-.]?(?P<day>\d\d) {_CLOCK}",  # Kubernetes, Android
    r"^(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d) (?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)\b",
    r"(?:^\[?|(?<=audit\())(?P<epoch>1\d{9})(?:(?:\d{3}){1,3}|\.\d+)?\b",
    r"^\[ *(?P<uptime>\d{1,8})\.\d+\]",
    rf"^\[?{_CLOCK}",
)


class Clock:
    """Reads the stamps of one log."""

    def __init__(self, sample: Sequence[str]) -> None:
        """The form that reads most of the sample is tried first. That also settles whether 04/03 is in March."""
        forms = map(re.compile, _FORMS)
        self._forms = sorted(forms, key=lambda form: -sum(bool(self.find(line, [form])) for line in sample))

    def find(self, line: str, forms: Sequence[re.Pattern[str]] = ()) -> tuple[datetime, int, int] | None:
        """The time in a line as it is written there, whatever its zone, and where it stands."""
        for form in forms or self._forms:
            if stamp := form.search(line, 0, REACH):
                try:
                    return _time(stamp), *stamp.span()
                except ValueError:
                    continue
        return None


def _time(stamp: re.Match[str]) -> datetime:
    parts = stamp.groupdict()
    if "epoch" in parts:
        return datetime.fromtimestamp(int(parts["epoch"]), UTC).replace(tzinfo=None)
    if "uptime" in parts:
        return NO_DAY + timedelta(seconds=int(parts["uptime"]))
    hour = int(parts["hour"])
    if half := parts.get("half"):
        hour = hour % 12 + (12 if half == "P" else 0)
    day = NO_DAY
    if month := parts.get("month"):
        year = parts.get("year") or parts.get("late") or ""
        full_year = int(year) + (2000 if len(year) == 2 else 0) if year else NO_YEAR
        number = _month(month)
        day = datetime(full_year, number, int(parts["day"])) if number else NO_DAY.replace(day=int(parts["day"]))
    return day.replace(hour=hour, minute=int(parts["minute"]), second=int(parts["second"]))


@lru_cache
def _month(name: str) -> int | None:
    if number := re.search(r"\d+", name):
        return int(number[0])
    word = name.lower().split()[-1]
    return _MONTHS.get(word[:4]) or _MONTHS.get(word[:3])


def shown(time: datetime, after: datetime | None = None) -> str:
    """A time with no more of its date than the log gave, and with none if that is the date of `after`."""
    if time.date() == (after or NO_DAY).date():
        return f"{time:%H:%M:%S}"
    if time.year == NO_DAY.year:
        return f"day {(time - NO_DAY).days + 1}, {time:%H:%M:%S}"
    month = _ABBREVIATIONS[time.month - 1][:3].title()
    return f"{month} {time.day} {time:%H:%M:%S}" if time.year < 100 else time.isoformat(" ")


def period(first: datetime, last: datetime) -> str:
    return shown(first) if first == last else f"{shown(first)} to {shown(last, first)}"
