"""Speech as data: the segments of Whisper and its kin, and the messages of Slack."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import Any

import orjson

from fga.readers.formats.speech.cues import Caption, Recording
from fga.text import regex

_Item = dict[str, Any]
_LINK = regex(r"<((?:[@#!]|\w+:)[^<>|\s]+)(?:\|([^<>]*))?>")
_LONGEST = 10**6


def read(text: str, path: Path | None) -> Recording | None:
    if text.startswith("start\tend\ttext\n"):
        return _table(text)
    if not re.match(r'\s*(?:\[\s*)?\{\s*"', text[:200]) or '"text"' not in text:
        return None
    try:
        data = orjson.loads(text)
        whole = data if isinstance(data, dict) else {"segments": data}
        items = next(whole[key] for key in ("segments", "transcription", "chunks", "messages") if key in whole)
        if "ts" in items[0]:
            return _slack(items, whole.get("users") or _users_above(path), _lines(text, "ts", len(items)))
        return Recording(list(map(_segment, items, _lines(text, "text", len(items)))), is_cut=True)
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, OverflowError, OSError):
        return None  # JSON of some other shape


def _table(text: str) -> Recording | None:
    """Whisper's TSV, whose times are milliseconds."""
    rows = [re.fullmatch(r"(\d{1,9})\t(\d{1,9})\t?(.*)", line) for line in text.split("\n")[1:]]
    cues = [
        Caption(line, int(row[1]) / 1000, row[3], end=int(row[2]) / 1000) for line, row in enumerate(rows, 2) if row
    ]
    return Recording(cues, is_cut=True) if len(cues) == len(rows) else None


def _lines(text: str, key: str, count: int) -> list[int]:
    """Each item's line, if the file has one item's key to a line at the same depth, else the first line."""
    depths: dict[int, list[int]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if (depth := line.find(f'"{key}":')) >= 0:
            depths.setdefault(depth, []).append(number)
    return next((numbers for _, numbers in sorted(depths.items()) if len(numbers) == count), [1] * count)


def _segment(item: _Item, line: int) -> Caption:
    if "offsets" in item:  # whisper.cpp
        start, end = item["offsets"]["from"] / 1000, item["offsets"]["to"] / 1000
    elif "timestamp" in item:  # Transformers
        start, end = item["timestamp"]
    elif "label" in item:
        raise ValueError("the start and end of a label count characters")
    else:
        start, end = item["start"], item["end"] if "end" in item else item["start"] + item["duration"]
    if not 0 <= start < _LONGEST:
        raise ValueError("not a time in a recording")
    speaker = item.get("speaker")
    name = f"Speaker {speaker}" if isinstance(speaker, int) else (speaker or "").strip()
    return Caption(line, start, item["text"].strip(), name, float(end or start))


def _slack(messages: list[_Item], users: list[_Item], lines: list[int]) -> Recording | None:
    if not all("user" in message or message.get("type") == "message" for message in messages):
        return None
    names = {user["id"]: _name(user.get("profile", {}) | user) for user in users}
    for message in messages:
        names |= {id[1:]: name for id, name in _LINK.findall(message.get("text") or "") if name and id[1:] not in names}
        if "user" in message and (name := _name(message.get("user_profile", {}))):
            names[message["user"]] = name
    cues = []
    for message, line in sorted(zip(messages, lines, strict=True), key=lambda pair: float(pair[0]["ts"])):
        sent = datetime.fromtimestamp(float(message["ts"]), UTC)
        user = message.get("user", "")
        speaker = names.get(user) or message.get("username") or _name(message.get("bot_profile", {})) or user
        words = unescape(_LINK.sub(lambda link: _shown(link, names), " ".join(_parts(message))))
        cue = Caption(line, sent.hour * 3600 + sent.minute * 60 + sent.second, words, str(speaker or "Slack"))
        cues.append(replace(cue, day=sent.date().isoformat()))
    return Recording(cues, date=cues[0].day, notice="times are in UTC, and reactions are left out.")


def _users_above(path: Path | None) -> list[_Item]:
    """An export has a folder of days for each channel, and one list of users beside those."""
    if path and (listed := path.absolute().parent.parent / "users.json").is_file():
        with suppress(OSError, ValueError, TypeError):
            return [user for user in orjson.loads(listed.read_bytes()) if isinstance(user, dict) and "id" in user]
    return []


def _name(profile: _Item) -> str:
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _parts(message: _Item) -> Iterator[str]:
    yield message.get("text") or ""
    for attachment in message.get("attachments", []):
        shown = [attachment[key] for key in ("pretext", "title", "text") if attachment.get(key)]
        yield from shown or [attachment.get("fallback", "")]
    yield from (f"(file: {file['name']})" for file in message.get("files", []) if file.get("name"))


def _shown(link: re.Match[str], names: dict[str, str]) -> str:
    """A mention or a link as Slack shows it."""
    target, label = link[1], link[2]
    if target[0] in "@!":
        return "@" + (names.get(target[1:]) or label or target[1:]).lstrip("@")
    if target[0] == "#":
        return f"#{label or target[1:]}"
    return f"{label} ({target})" if label and label not in target else target.removeprefix("mailto:")
