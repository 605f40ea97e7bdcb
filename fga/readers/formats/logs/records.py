"""Logs that are written as fields: JSON in its many wrappings, and the W3C format of IIS."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import orjson

from fga.readers.formats.json import without_byte_lists
from fga.text import regex

TIME_KEYS = ["time", "timestamp", "ts", "@timestamp", "@t", "t.$date", "asctime", "datetime", "eventTime", "date"]
TIME_KEYS += ["__REALTIME_TIMESTAMP", "TimeCreated", "Timestamp", "TimeGenerated", "time_local", "time_iso8601"]
LEVEL_KEYS = ("level", "severity", "levelname", "level_name", "lvl", "log.level", "@l", "Level", "LogLevel")
MESSAGE_KEYS = ["msg", "message", "MESSAGE", "Message", "@message", "textPayload", "log", "event", "eventName"]
MESSAGE_KEYS += ["@m", "@mt"]
_PAYLOAD_KEYS = {*MESSAGE_KEYS, "jsonPayload", "fields"}
_FIRST_RECORD = regex(r"\s*(?:(?:\{[^{\[]{0,300})?\[\s*(?=\{)|(?=\{\n))")
_BETWEEN_RECORDS = regex(r"[\s,]*")
_LONGEST_REST = 20_000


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


def fields(text: str) -> dict[str, str]:
    """Of a JSON object. Other text has none."""
    try:
        return dict(_flat(orjson.loads(text)))
    except (orjson.JSONDecodeError, RecursionError):
        return {}


def take(fields: dict[str, str], keys: Sequence[str]) -> str:
    """Remove the first of these fields that there is."""
    for key in keys:
        if key in fields:
            return fields.pop(key)
    return ""


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Docker, journald and the clouds wrap a program's own record in theirs. Its fields count as the wrapper's."""
    for key, value in record.items():
        if key in _PAYLOAD_KEYS and isinstance(value, str) and value.startswith("{"):
            with suppress(orjson.JSONDecodeError):
                value = orjson.loads(value)
        if isinstance(value, dict):
            is_payload = key in _PAYLOAD_KEYS and not value.keys().isdisjoint(MESSAGE_KEYS)
            yield from _flat(value, prefix if is_payload else f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else orjson.dumps(value).decode()
