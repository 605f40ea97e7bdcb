"""Fabric's session files. fga derives them from its own transcripts, and reads back what users add."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from fga.engines.fabric.home import folder
from fga.folders import write_atomically
from fga.messages import Message, Role
from fga.text import regex

PASS_THROUGH = "fga-input.md"
CONFIG = "fga-config.yaml"
"""Files that fga names in its calls. Fabric records the arguments, which tells fga's turns from a user's."""

_MARK = regex(r"fga wrote the next (\d+) messages")
# The second form is what a write leaves behind when it is killed.
_OWNED = regex(r"\.?(fga-.+?-\d{8}-\d{6}-[0-9a-f]{7})(?:-agent-.+)?\.json(?:\.\w+\.tmp)?")


def session_name(session: str, agent: str | None) -> str:
    return f"{session}-agent-{agent}" if agent else session


def path_of(name: str) -> Path:
    return folder() / "sessions" / f"{name}.json"


def session_files() -> dict[str, list[str]]:
    """The files of each fga session, going by their names alone."""
    files = defaultdict(list)
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder() / "sessions") as entries:
        for entry in entries:
            if owned := _OWNED.fullmatch(entry.name):
                files[owned[1]].append(entry.path)
    return files


def write_session(name: str, messages: Sequence[Message]) -> None:
    """Writing the file first keeps fabric's 'Creating new session' off stdout, and the file private."""
    mark = {"role": "meta", "content": f"fga wrote the next {len(messages)} messages"}
    write_atomically(path_of(name), orjson.dumps([mark, *map(to_fabric, messages)]))


def continued(files: Iterable[str], since: float) -> bool:
    """Whether the user has added a turn to any of these sessions since a moment."""
    with suppress(OSError):
        return any(os.stat(file).st_mtime > since and users_turns(Path(file).stem) for file in files)
    return False


def users_turns(name: str) -> list[Message]:
    """What plain `fabric --session` has added since fga last wrote the session."""
    try:
        entries = orjson.loads(path_of(name).read_bytes())
        if entries and (mark := _MARK.fullmatch(entries[0].get("content", ""))):
            entries = entries[1 + int(mark[1]) :]
        messages, is_ours = [], False
        for entry in entries:
            if entry["role"] == "meta":  # no message, but the arguments of the call that follows
                is_ours = CONFIG in entry["content"]
            elif is_ours:
                is_ours = entry["role"] != Role.ASSISTANT
            else:
                messages.append(from_fabric(entry))
        return messages
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return []  # absent, or torn: fabric does not write atomically


def to_fabric(message: Message) -> dict[str, Any]:
    entry = message.to_dict()
    if message.tool_calls:
        entry["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    return entry


def from_fabric(entry: dict[str, Any]) -> Message:
    content = entry.get("content")
    if isinstance(content, list):  # a turn with attachments
        content = "\n".join(part["text"] for part in content if part.get("text"))
    calls = [
        {"id": call.get("id", ""), "name": "", "arguments": ""} | call["function"]
        for call in entry.get("tool_calls") or ()
    ]
    return Message.from_dict(entry | {"content": content, "tool_calls": calls})
