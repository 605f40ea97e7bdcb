"""The lines of a log as entries: a time, a level, a message, and the stack trace below it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import orjson

from fga.readers.formats.logs.stamps import NO_YEAR, Clock
from fga.text import printable, regex

_LEVELS = "trace|debug|info|information|notice|warn|warning|error|err|severe|crit|critical|alert|emerg|fatal|panic"
_LEVEL = regex(
    rf"\b({_LEVELS.upper()})\b|(?:\[(?:\w+:)?|level=\"?|^)((?i:{_LEVELS}))(?=[\]\s,:\"])|^([IWEF]) +\d+ \S+\]"
)
_LEVEL_FIRST = regex(rf"\[?(?:{_LEVELS.upper()})\b")
_SAME = {"i": "info", "information": "info", "w": "warning", "warn": "warning", "e": "error", "err": "error"}
_SAME |= {"f": "fatal", "crit": "critical"}
_NUMBERED = {"10": "trace", "20": "debug", "30": "info", "40": "warning", "50": "error", "60": "fatal"}
_SYSLOG_LEVELS = ("emerg", "alert", "critical", "error", "warning", "notice", "info", "debug")
_NUMBERED |= {str(number): name for number, name in enumerate(_SYSLOG_LEVELS)}
_TO_NOUGHT = bytes.maketrans(b"123456789", b"000000000")
_REQUEST = regex(r'"([A-Z]+ [^\s"?]++)([^"]*)" (\d{3}) ')
_PROBE = regex(r"(?i)['<;`]|%27|%3c|%00|\.\.[/%]|\$\{|union.{1,3}select")
_TRACE = regex(
    r"\s|Traceback |Caused by|During handling |The above exception|goroutine \d|panic: |[)}\]]|(?:at |\.\.\. |--- |#\d)"
    r"|[\w.$]{0,200}(?:Error|Exception|Throwable|Exit|Interrupt)\b|[\w./*()-]{1,200}\(.*\)$"
)
_TIME_KEYS = ["time", "timestamp", "ts", "@timestamp", "@t", "t.$date", "asctime", "datetime", "eventTime", "date"]
_TIME_KEYS += ["__REALTIME_TIMESTAMP", "TimeCreated", "Timestamp", "time_local", "time_iso8601"]
_LEVEL_KEYS = ("level", "severity", "levelname", "lvl", "log.level", "@l", "PRIORITY", "Level")
_MESSAGE_KEYS = ("msg", "message", "MESSAGE", "Message", "log", "event", "eventName", "@m", "@mt")


@dataclass(slots=True)
class Entry:
    line: int
    time: datetime | None
    level: str
    message: str
    """The line without its stamp."""
    is_stamped: bool = True
    """Whether it opens as the lines of a log do. If not, its time is that of the entry above."""
    request: str = ""
    """In an access log, the method, the path and the status."""
    trace: list[str] | None = None


def entries(lines: Sequence[str]) -> list[Entry]:
    clock = Clock([line for line in lines[:200] if not line.startswith("{")])
    found: list[Entry] = []
    time, years = None, 0
    for number, line in _without_keys(lines):
        entry = _from_json(number, line, clock) if line[0] == "{" else None
        if not entry and (line[0] not in " \t" or not found):
            entry = _from_text(number, line, clock)
        if not entry and found and (_TRACE.match(line) or _ends_traceback(found[-1])):
            found[-1].trace = found[-1].trace or []
            found[-1].trace.append(line)
            continue
        entry = entry or Entry(number, None, _level(line), line.strip(), bool(_LEVEL_FIRST.match(line)))
        if entry.time and entry.time.year == NO_YEAR:
            # January follows December. Four years on, 29 February is still a date.
            years += 4 * bool(time and time.month == 12 and entry.time.month == 1 and years < 80)
            entry.time = entry.time.replace(year=NO_YEAR + years) if years else entry.time
        entry.time = time = entry.time or time
        found.append(entry)
    return found


def _without_keys(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. A private key is known by its first line, so the rest must not be quoted apart from that."""
    in_key = False
    for number, line in enumerate(lines, 1):
        in_key = in_key and bool(re.search(r"(?:^|\s)[A-Za-z0-9+/=]+$|^$|Proc-Type|DEK-Info", line[-200:]))
        if line and not in_key:
            yield number, line
            in_key = line.endswith("PRIVATE KEY-----") and "BEGIN" in line


def _ends_traceback(entry: Entry) -> bool:
    """Python names the exception last, and it may be called anything."""
    return bool(entry.trace and entry.trace[-1][0] == " " and any('File "' in line for line in entry.trace[-3:]))


def without_digits(text: str) -> bytes:
    """Most lines are the same but for their numbers, and this is the quickest way to see it."""
    return text.encode().translate(_TO_NOUGHT)


def _level(message: str) -> str:
    return _level_in(without_digits(message[:80]))


@lru_cache(maxsize=1 << 12)
def _level_in(opening: bytes) -> str:
    level = _LEVEL.search(opening.decode())
    name = level[level.lastindex or 0].lower() if level else ""
    return _SAME.get(name, name)


def _from_text(number: int, line: str, clock: Clock) -> Entry | None:
    if not (stamp := clock.find(line)):
        return None
    time, start, end = stamp
    before, after = line[:start], line[end:]
    if before.count(" ") > 6:  # a time that the line merely mentions
        return None
    before = before.rstrip('["')
    before = before[: before.rfind(" ") + 1] if before.endswith("=") else before
    message = (before + after.lstrip(']",|')).strip().removeprefix("- ")
    request = _REQUEST.search(message, 0, 4000) if '" ' in message else None
    if request:
        query = " probe" if _PROBE.search(request[2]) else ""  # an attack in the query is not one more visit
        return Entry(number, time, "", message, request=f"{request[1]}{query} status={request[3]}")
    return Entry(number, time, _level(message), message)


def _from_json(number: int, line: str, clock: Clock) -> Entry | None:
    try:
        fields = dict(_flat(orjson.loads(line)))
    except (orjson.JSONDecodeError, RecursionError):
        return None
    when, level, said = (_take(fields, keys) for keys in (_TIME_KEYS, _LEVEL_KEYS, _MESSAGE_KEYS))
    time = stamp[0] if (stamp := clock.find(when)) else None
    first, *trace = said.strip().split("\n")
    for key in [key for key, value in fields.items() if "\n" in value and re.search("(?i)stack|trace|exc|err", key)]:
        trace += fields.pop(key).split("\n")
    level = _NUMBERED.get(level) or level.lower()
    pairs = [f"{key}={_quoted(value)}" for key, value in fields.items() if not key.startswith("__")]
    message = printable(" ".join(filter(None, [level.upper(), first, *pairs])))
    # Records with a date, such as orders, are data. A log says what happened, or how it went.
    is_logged = bool(said and level) or bool(time and (said or level or "status" in fields))
    trace = [printable(line) for line in trace if line.strip()]
    return Entry(number, time, _SAME.get(level, level) or _level(first), message, is_logged, trace=trace or None)


def _flat(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in fields.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else orjson.dumps(value).decode()


def _take(fields: dict[str, str], keys: Sequence[str]) -> str:
    for key in keys:
        if key in fields:
            return fields.pop(key)
    return ""


def _quoted(value: str) -> str:
    return orjson.dumps(value).decode() if " " in value or "\n" in value else value
