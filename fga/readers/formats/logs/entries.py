"""The lines or records of a log as entries: a time, a level, a message, and the stack trace below it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any

import orjson

from fga.readers.formats.json import without_byte_lists
from fga.readers.formats.logs.stamps import NO_YEAR, Clock
from fga.text import printable, regex

_LEVELS = "trace|debug|info|information|notice|warn|warning|error|err|severe|crit|critical|alert|emerg|fatal|panic"
_LEVELS += "|dbg|inf|wrn|ftl"
LEVELS = frozenset(_LEVELS.split("|"))
_LEVEL = regex(
    rf"\b({_LEVELS.upper()})\b|(?:\[(?:\w+:)?|level=\"?|^)((?i:{_LEVELS}))(?=[\]\s,:\"])"
    r"|^([IWEF]) +\d+ \S+\]|^\d+ +\d+ ([VDIWEF]) "  # Kubernetes, Android
)
_LEVEL_FIRST = regex(rf"\[?(?:{_LEVELS.upper()})\b")
_SAME = {"i": "info", "information": "info", "w": "warning", "warn": "warning", "e": "error", "err": "error"}
_SAME |= {"f": "fatal", "crit": "critical", "d": "debug", "v": "trace"}
_SAME |= {"dbg": "debug", "inf": "info", "wrn": "warning", "ftl": "fatal"}
_NUMBERED = {"10": "trace", "20": "debug", "30": "info", "40": "warning", "50": "error", "60": "fatal"}
_SYSLOG_LEVELS = ("emerg", "alert", "critical", "error", "warning", "notice", "info", "debug")
_NUMBERED |= {str(number): name for number, name in enumerate(_SYSLOG_LEVELS)}
GRAVITY = {"error": 1, "severe": 1, "critical": 2, "alert": 2, "emerg": 2, "fatal": 2, "panic": 2}
_TO_NOUGHT = bytes.maketrans(b"123456789", b"000000000")
_REQUEST = regex(r'"([A-Z]+ [^\s"?]++)([^"]*)" (\d{3})(?!\S)')
_PROBE = regex(r"(?i)['<;`]|%27|%3c|%00|\.\.[/%]|\$\{|union.{1,3}select")
_SENDER = regex(r"from|author|sender|user|nick|speaker|name|role")
_DMESG = regex(r"\[ *\d+\.\d{6}\]")
_INDENT = regex(r"\t| (?!\d[月월])")
"""A month of one digit is padded, and that is no indent."""
_TRACE = regex(
    r"\s|Traceback |Caused by|During handling |The above exception|goroutine \d|panic: |[)}\]]|(?:at |\.\.\. |--- |#\d)"
    r"|[\w.$]{0,200}(?:Error|Exception|Throwable|Exit|Interrupt)\b|[\w./*()-]{1,200}\(.*\)$"
)
_TIME_KEYS = ["time", "timestamp", "ts", "@timestamp", "@t", "t.$date", "asctime", "datetime", "eventTime", "date"]
_TIME_KEYS += ["__REALTIME_TIMESTAMP", "TimeCreated", "Timestamp", "TimeGenerated", "time_local", "time_iso8601"]
_LEVEL_KEYS = ("level", "severity", "levelname", "level_name", "lvl", "log.level", "@l", "Level", "LogLevel")
_MESSAGE_KEYS = ["msg", "message", "MESSAGE", "Message", "@message", "textPayload", "log", "event", "eventName"]
_MESSAGE_KEYS += ["@m", "@mt"]
_PAYLOAD_KEYS = {*_MESSAGE_KEYS, "jsonPayload", "fields"}
_FIRST_RECORD = regex(r"\s*(?:(?:\{[^{\[]{0,300})?\[\s*(?=\{)|(?=\{\n))")
_BETWEEN_RECORDS = regex(r"[\s,]*")
_LONGEST_REST = 20_000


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
    is_record: bool = False
    order: int = 0
    """Its place from the oldest entry on. Some logs have the newest first, or all on one line."""


def entries(lines: Sequence[tuple[int, str]]) -> list[Entry]:
    """Oldest first."""
    clock = Clock([line for _, line in lines[:200] if not line.startswith("{")])
    found: list[Entry] = []
    time, years = None, 0
    for number, line in _without_keys(lines):
        entry = _from_json(number, line, clock) if line[-1] == "}" and line[0] not in " \t" else None
        if not entry and (not _INDENT.match(line) or not found):
            entry = _from_text(number, line, clock)
        if not entry and found and _goes_on(found[-1], line):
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
    steps = [(a.time > b.time) - (a.time < b.time) for a, b in pairwise(found[:500]) if a.time and b.time]
    if sum(steps) > 0:
        found.reverse()
    for order, entry in enumerate(found):
        entry.order = order
    return found


def _without_keys(lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A private key is known by its first line, so the rest must not be quoted apart from that."""
    in_key = False
    for number, line in lines:
        in_key = in_key and bool(re.search(r"(?:^|\s)[A-Za-z0-9+/=]+$|^$|Proc-Type|DEK-Info", line[-200:]))
        if line and not in_key:
            yield number, line
            in_key = line.endswith("PRIVATE KEY-----") and "BEGIN" in line


def _goes_on(entry: Entry, line: str) -> bool:
    """Whether a line with no stamp belongs to the entry above."""
    if _TRACE.match(line):
        return True
    if entry.trace and entry.trace[-1][0] == " " and any('File "' in each for each in entry.trace[-3:]):
        return True  # Python names the exception last, and it may be called anything
    return entry.level in GRAVITY and not line[0].isalnum() and not re.match("```|##", line) and not _level(line)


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
    message = f"kernel: {message}" if _DMESG.match(line) else message  # as syslog has it
    request = _request(message)
    return Entry(number, time, "" if request else _level(message), message, request=request)


def _request(message: str) -> str:
    if not ('" ' in message and (request := _REQUEST.search(message, 0, 4000))):
        return ""
    query = " probe" if _PROBE.search(request[2]) else ""  # an attack in the query is not one more visit
    return f"{request[1]}{query} status={request[3]}"


def _from_json(number: int, line: str, clock: Clock) -> Entry | None:
    """Compose, kubectl and syslog put a name or a time before a record. After a level, JSON is part of a message."""
    prefix, brace, rest = line.partition("{")
    if not brace or (prefix and _level(prefix)) or not (fields := _fields(brace + rest)):
        return None
    is_message = "message" in fields or "msg" in fields
    named, said = _take(fields, _LEVEL_KEYS), _take(fields, _MESSAGE_KEYS)
    if prefix and not (said or named):
        return None
    outer = (prefix and _from_text(number, prefix, clock)) or Entry(number, None, "", prefix.strip())
    time = stamp[0] if (stamp := clock.find(_take(fields, _TIME_KEYS))) else outer.time
    first, *trace = said.strip().split("\n")
    for key in [key for key, value in fields.items() if "\n" in value and re.search("(?i)stack|trace|exc|err", key)]:
        trace += fields.pop(key).split("\n")
    own = "" if named else _level(first)
    priority = fields.pop("PRIORITY", "")  # journald's is `info` for whatever a program prints
    stated = named or ("" if own else priority)
    level = _NUMBERED.get(stated) or stated.lower()
    pairs = [f"{key}={_quoted(value)}" for key, value in fields.items() if not key.startswith("__")]
    message = printable(" ".join(filter(None, [outer.message, level.upper(), first, *pairs])))
    # Records with a date, such as orders, are data. A log says what happened, or how it went.
    has_outcome = level or own or fields.get("status", "").isdigit()
    is_event = said and not (is_message and any(map(_SENDER.match, fields)))
    is_logged = bool(said and stated.isalpha()) or bool(time and (has_outcome or is_event))
    trace = [printable(line) for line in trace if line.strip()]
    level = _SAME.get(level, level) or own
    return Entry(number, time, level, message, is_logged, _request(first), trace or None, is_record=True)


def _quoted(value: str) -> str:
    return orjson.dumps(value).decode() if " " in value or "\n" in value else value


def numbered(text: str) -> list[tuple[int, str]]:
    """A log's lines with their numbers in the file. A record is one line, however it was laid out."""
    if text.startswith("#") and "#Fields: " in text[:1000]:
        return list(_w3c(text.split("\n")))
    text = without_byte_lists(text)
    return _array(text) or list(enumerate(text.split("\n"), 1))


def _array(text: str) -> list[tuple[int, str]]:
    """The records of a JSON array or of indented JSON, unless the file has much else to say."""
    if not (opening := _FIRST_RECORD.match(text)):
        return []
    records, decoder = [], json.JSONDecoder()
    start, number = opening.end(), opening[0].count("\n") + 1
    with suppress(ValueError, RecursionError):
        while text.startswith("{", start):
            end = decoder.raw_decode(text, start)[1]
            records.append((number, text[start:end].replace("\n", "")))
            gap = _BETWEEN_RECORDS.match(text, end)
            assert gap  # it may be empty
            start, number = gap.end(), number + text.count("\n", start, gap.end())
    if len(records) < 2 or len(text) - start > _LONGEST_REST:
        return []
    rest = enumerate(text[start:].split("\n"), number)
    return records + [(number, line.strip()) for number, line in rest if re.search(r"\w", line)]


def _w3c(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Requests as other web servers write them, with the client first."""
    names: list[str] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("#"):
            names = line.split()[1:] if line.startswith("#Fields:") else names
            continue
        row = dict(zip(names, line.split(), strict=False))
        with suppress(KeyError):
            query = f"?{row.pop('cs-uri-query', '-')}".removesuffix("?-")
            client = f"{row.pop('date', '')} {row.pop('time')} {row.pop('c-ip', '-')} {row.pop('cs-username', '-')}"
            request = f'"{row.pop("cs-method")} {row.pop("cs-uri-stem")}{query}" {row.pop("sc-status")}'
            line = " ".join([client, request, *(f"{name}={row[name]}" for name in row if row[name] != "-")]).lstrip()
        yield number, line


def _fields(text: str) -> dict[str, str]:
    """Of a JSON object. Other text has none."""
    try:
        return dict(_flat(orjson.loads(text)))
    except (orjson.JSONDecodeError, RecursionError):
        return {}


def _take(fields: dict[str, str], keys: Sequence[str]) -> str:
    """Remove the first of these fields that there is."""
    return next((fields.pop(key) for key in keys if key in fields), "")


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Docker, journald and the clouds wrap a program's own record in theirs. Its fields count as the wrapper's."""
    for key, value in record.items():
        if key in _PAYLOAD_KEYS and isinstance(value, str) and value.startswith("{"):
            with suppress(orjson.JSONDecodeError):
                value = orjson.loads(value)
        if isinstance(value, dict):
            is_payload = key in _PAYLOAD_KEYS and not value.keys().isdisjoint(_MESSAGE_KEYS)
            yield from _flat(value, prefix if is_payload else f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else orjson.dumps(value).decode()
