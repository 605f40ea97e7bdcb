"""A light look at sessions, fast enough for ten thousand of them and never stopped by one."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from time import time
from typing import Any

import orjson

from fga.errors import FgaError
from fga.store import names
from fga.store.signing import Signer
from fga.store.trees import DiskTree
from fga.text import regex

_OPENING = 1024
_HEADING = regex(r"\s*(?:# +(.+)\n|(.+)\n={3,}\n)")
_ODD_WORD = regex(r"(?<![!-~])(?![-A-Za-z(']++[,.:?!)]*+(?![!-~])|\d{4}-\d\d-\d\d\b)[!-~]{6,}|(?i:pass|secret)")
"""Most titles have only words and dates, and need not wait for the detector of secrets."""


class NewerFormatError(FgaError):
    pass


@dataclass(frozen=True)
class SessionSummary:
    id: str
    name: str
    path: Path
    status: str
    """A session's own status, or `running`, `damaged` or `newer-format`."""
    last_work: str
    age_seconds: float
    """Since the last work."""
    created: str = ""
    sources: tuple[str, ...] = ()
    unverified: bool = False
    """It was signed with another key, or a lost one. Changes are found only when a session is opened."""
    current: bool = False
    origin: str | None = None
    parents: tuple[str, ...] = ()
    holders: tuple[dict[str, Any], ...] = ()
    """The live runs and clients."""
    label: str = ""
    title: str = ""
    """The document's own title, else its opening heading, else its first topic. It never shows a secret."""
    pinned: bool = False


def parse_info(data: bytes | None, folder: str | None) -> dict[str, Any]:
    """session-info.json, from a folder of the store or from an archive."""
    name = folder or "in the archive"
    with suppress(ValueError, TypeError, KeyError):
        document = orjson.loads(data or b"")
        if document["format"] > names.FORMAT:
            raise NewerFormatError(
                f"Session {name} has format {document['format']}, and this fga reads up to {names.FORMAT}.",
                "Upgrade fga to open it.",
            )
        if folder in (document["session_name"], None):
            return dict(document)
    raise FgaError(
        f"Session {name} is damaged: its {names.INFO} cannot be read.",
        f"Remove it: fga session clean {names.id_of(name)}" if folder else "Ask for a new export.",
    )


def last_work(folder: str | Path) -> float:
    """When the state was last saved, which viewing never does. It is known for a damaged session too."""
    for path in (f"{folder}/{names.INFO}", folder):
        with suppress(OSError):
            return os.lstat(path).st_mtime
    return 0


def size_of(path: str | Path) -> int:
    """Bytes in a file or under a folder. Links are not followed."""
    with suppress(OSError):
        if not stat.S_ISDIR((status := os.lstat(path)).st_mode):
            return status.st_size
        return sum(size_of(f"{path}/{name}") for name in os.listdir(path))
    return 0


def is_pinned(folder: str) -> bool:
    return os.access(f"{folder}/{names.PIN}", os.F_OK)


def note_work(folder: Path) -> None:
    """For work that changes no state, such as a chat's tool call."""
    os.utime(folder / names.INFO)


def summarize(root: Path, name: str, signer: Signer, current: str | None, live: list[dict[str, Any]]) -> SessionSummary:
    folder, id = f"{root}{os.sep}{name}", names.id_of(name)
    holders = tuple(holder for holder in live if holder["session_id"] == id) if live else ()
    details: dict[str, Any] = {"label": names.label_of(name), "pinned": is_pinned(folder)}
    try:
        with open(f"{folder}/{names.INFO}", "rb", buffering=0) as file:
            document = parse_info(file.read(), name)
        running = any(holder["kind"] == "run" for holder in holders)
        status = "running" if running else str(document["state"]["status"])
        details |= {
            "created": str(document["created"]),
            "sources": tuple(
                str(source["name"]) for source in document["state"]["sources"] if source.get("kind") != "excerpt"
            ),
            "unverified": not signer.knows(document),
            "origin": document["origin"],
            "parents": tuple(map(str, document["parents"])),
            "label": str(document["workflow"]["label"]),
            "title": title_of(folder, document["state"]),
        }
    except NewerFormatError:
        status = "newer-format"
    except (OSError, FgaError, KeyError, TypeError, AttributeError):
        status = "damaged"
    worked = last_work(folder)
    moment, age = datetime.fromtimestamp(worked, UTC).isoformat(timespec="milliseconds"), round(time() - worked, 3)
    return SessionSummary(id, name, root / name, status, moment, age, current=id == current, holders=holders, **details)


def title_of(folder: str, state: dict[str, Any]) -> str:
    """`state` is as stored, since validating it is too slow for a list."""
    if not state["sources"]:
        return ""
    # Without masking, a topic may have been named after a piece of a secret, which no detector would know.
    is_masked = not state.get("may_hold_secrets", True)
    topics = (each["title"] for each in state["dimensions"] if is_masked or not _ODD_WORD.search(each["title"]))
    source = dict(state["sources"][0])
    if (heading := source.get("heading")) is None:
        heading = opening_heading(_input(folder, _OPENING))
        if source.get("given_away"):  # the heading may have one of them, and the topics have none
            heading = ""
    title = str(source.get("title") or heading or next(topics, ""))[:300]
    if (is_masked and source.get("heading") is not None) or not _ODD_WORD.search(title):
        return title
    from fga.masking import Masker

    masker = Masker()
    masker.mask(_input(folder, 1 << 20))  # a word may be known for a secret only from another line that has it
    return masker.mask(title)


def opening_heading(text: str) -> str:
    heading = _HEADING.match(text[:_OPENING] + "\n", 0, _OPENING)
    return (heading[1] or heading[2]).strip(" *") if heading else ""


def _input(folder: str, size: int) -> str:
    with suppress(OSError, FgaError):
        return (DiskTree(Path(folder)).read("input/1.txt", size) or b"").decode(errors="replace")
    return ""
