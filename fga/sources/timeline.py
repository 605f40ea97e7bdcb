"""Put the lines of digests, chats and post-mortems in one order of time."""

import re
from datetime import datetime

from fga.text import regex
from fga.text.dates import day_of

_NO_YEAR = 4
_TIME = regex(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?(?!\d)(?: ?([ap])\.?m\b)?", re.IGNORECASE)
_REACH = 60
"""A time that stands later in a line is one that the line mentions, not the line's own."""


def timeline_key(line: str, date: str = "", year: int = _NO_YEAR) -> datetime | None:
    """When a line happened, as written, whatever the zone. `date` and `year` stand in for what the line leaves out."""
    line = re.sub(r"(?<=\d)T(?=\d\d:)", " ", line[: _REACH * 2])
    if not (time := _TIME.search(line)) or time.start() > _REACH:
        return None
    if not (day := day_of(line[: time.start()]) or day_of(date)):
        return None
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    try:
        return datetime(day.year or year, day.month, day.day, hour, int(time[2]), int(time[3] or 0))
    except ValueError:
        return None
