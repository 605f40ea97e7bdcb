"""Speech as data: the segments of Whisper and its kin, and the messages of chat apps."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from html import unescape
from typing import Any

from fga.readers.file import File
from fga.readers.formats.speech.cues import Caption, as_source
from fga.readers.formats.speech.headers import in_iso, moment_in
from fga.sources.source import Source
from fga.text import regex

_Item = dict[str, Any]
# What apps call the parts of an export. The first field that is filled counts.
_LIST = ("segments", "transcription", "chunks", "messages", "value")
_SENDER = ("user_profile", "from", "author", "sender", "sender_name", "creator", "actor", "username", "bot_profile")
_NAME = ("real_name", "profile", "nickname", "display_name", "displayName", "name", "user", "application")
_SENT = ("ts", "date", "timestamp", "timestamp_ms", "createdDateTime", "created_date", "created_at", "origin_server_ts")
_WORDS = ("text", "content", "body")
_ATTACHED = ("attachments", "embeds", "files", "file_name", "photo")
_NESTED = ("fields", "elements", "blocks")
_SHOWN = ("pretext", "title", "name", "fileName", *_WORDS, "description", "value", "href", *_NESTED)
_OF_RECORDS = ("level", "severity", "title", "subject", "rating", "priority", "state")

_EXPORT = regex(r'"ts": ?"\d+\.\d+"|"(?:segments|transcription)": ?\[\s*\{[^{}]*"(?:start|timestamps)"')
_LINK = regex(r"<((?:[@#!]|\w+:)[^<>|\s]+)(?:\|([^<>]*))?>")
_TAG = regex(r"</?(?:(p|div|br|li|td)|\w+)(?:\s[^<>]*)?/?>")


def read(file: File, text: str) -> Source | None:
    if re.match(r"start[\t,]end[\t,]text\n", text):
        return _table(file, text)
    if not re.match(r'\s*(?:\[\s*)?\{\s*"', text[:200]) or not any(f'"{key}"' in text for key in _WORDS):
        return None
    try:
        data = json.loads(text)  # orjson refuses the NaN that Whisper writes
        items, users = (_field(data, _LIST), data.get("users")) if isinstance(data, dict) else (data, None)
        key = next(filter(items[0].get, _SENT), "")
        if key and "start" not in items[0] and not isinstance(items[0][key], list):
            return _chat(file, items, key, text, users or (_users(file.above("users.json")) if key == "ts" else []))
        return as_source(file, list(map(_segment, items, _lines(text, "text", len(items)))), is_cut=True)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError) as error:
        if _EXPORT.search(text) and not re.search(r"\}\n\{", text):  # a log has an object on each line
            cause = f"invalid JSON ({error})" if isinstance(error, json.JSONDecodeError) else "a faulty entry"
            file.notes.append(f"{file.name} has {cause}, so it is read without speakers or times. Export it again.")
        return None  # it is damaged, or JSON of some other shape


def _field(item: _Item, keys: tuple[str, ...]) -> Any:
    return next((item[key] for key in keys if item.get(key)), "")


def _table(file: File, text: str) -> Source | None:
    """Whisper's TSV and whisper.cpp's CSV, whose times are milliseconds."""
    rows = [re.fullmatch(r'(\d{1,9})[\t,](\d{1,9})(?:,"(.*)"|\t?(.*))', line) for line in text.split("\n")[1:]]
    cues = [
        Caption(line, int(row[1]) / 1000, row[3] or row[4] or "", end=int(row[2]) / 1000)
        for line, row in enumerate(rows, 2)
        if row
    ]
    return as_source(file, cues, is_cut=True) if len(cues) == len(rows) else None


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
    if not 0 <= start < 10**6:
        raise ValueError("not a time in a recording")
    speaker = item.get("speaker")
    name = f"Speaker {speaker}" if isinstance(speaker, int) else (speaker or "").strip()
    return Caption(line, start, item["text"].strip(), name, float(end or start))


def _chat(file: File, messages: list[_Item], key: str, text: str, users: list[_Item]) -> Source | None:
    """None for other records with a time, such as a log's or a list of issues."""
    is_slack = key == "ts" and all("user" in each or each.get("type") == "message" for each in messages)
    have_senders = sum(bool(_field(each, _SENDER) and _field(each, _WORDS)) for each in messages) * 2 > len(messages)
    if sum(bool(_field(each, _OF_RECORDS)) for each in messages) * 2 > len(messages) or not (is_slack or have_senders):
        return None
    names = {id[1:]: name for each in messages for id, name in _LINK.findall(str(each.get("text"))) if name}
    names |= {user["id"]: _name(user) for user in users}
    names |= {each["user"]: name for each in messages if is_slack and (name := _name(each.get("user_profile")))}
    cues = []
    for message, line in zip(messages, _lines(text, key, len(messages)), strict=True):
        sent = " ".join(str(message[key]).split())
        if is_epoch := sent.replace(".", "").isdigit():
            sent = f"{datetime.fromtimestamp(float(sent) / (1000 if float(sent) > 1e11 else 1), UTC):%F %T}"
        if not (moment := moment_in(sent)):
            return None
        words = " ".join(_parts(message))
        words = unescape(_LINK.sub(lambda link: _shown(link, names), words)) if is_slack else words
        user = _name(message.get("user"))
        speaker = names.get(user) or _name(_field(message, _SENDER)) or user or "Unknown"
        with suppress(UnicodeError):  # Messenger writes each byte of UTF-8 as a character
            words, speaker = (each.encode("latin-1").decode() for each in (words, speaker))
        cues.append(Caption(line, moment.seconds(), words, speaker, day=moment.day))
    days = in_iso([cue.day for cue in cues])
    cues = sorted((replace(cue, day=days.get(cue.day, cue.day)) for cue in cues), key=lambda cue: (cue.day, cue.start))
    zone = "times are in UTC, and " if is_epoch else ""
    file.notes.append(f"{file.name}: {zone}reactions and other details are left out.")
    return as_source(file, cues, is_cut=False, date=min(days.values(), default=""))


def _users(listed: bytes) -> list[_Item]:
    """An export has a folder of days for each channel, and one list of users beside those."""
    with suppress(ValueError, TypeError):
        return [user for user in json.loads(listed) if isinstance(user, dict) and "id" in user]
    return []


def _name(sender: Any) -> str:
    return next(filter(None, map(_name, map(sender.get, _NAME))), "") if isinstance(sender, dict) else str(sender or "")


def _parts(message: _Item) -> Iterator[str]:
    yield (words := _words(_field(message, _WORDS)))
    # What a person typed is in Slack's blocks once more. A bot's text is at most a summary of them.
    blocks = [block for block in message.get("blocks", []) if not words or block.get("type") != "rich_text"]
    yield from (shown for shown in map(_words, blocks) if shown != words)
    for key in _ATTACHED:
        for each in attached if isinstance(attached := message.get(key) or [], list) else [attached]:
            if shown := _words(each) if key != "files" else each.get("name"):
                yield shown if key in ("attachments", "embeds") else f"(file: {shown})"


def _words(part: Any) -> str:
    """What a part of a message shows. A list that has bare strings is one sentence, cut where its style changes."""
    if isinstance(part, list):
        return ("" if any(isinstance(each, str) for each in part) else " ").join(map(_words, part))
    if not isinstance(part, dict):
        return str(part or "")
    words = " ".join(filter(None, (_words(part.get(key)) for key in _SHOWN))) or str(_field(part, ("fallback", "url")))
    return unescape(_TAG.sub(lambda tag: " " if tag[1] else "", words)) if part.get("contentType") == "html" else words


def _shown(link: re.Match[str], names: dict[str, str]) -> str:
    """A mention or a link as Slack shows it."""
    target, label = link[1], link[2]
    if target[0] in "@!":
        return "@" + (names.get(target[1:]) or label or target[1:]).lstrip("@")
    if target[0] == "#":
        return f"#{label or target[1:]}"
    return f"{label} ({target})" if label and label not in target else target.removeprefix("mailto:")
