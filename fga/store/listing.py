"""A light look at sessions, fast enough for ten thousand of them and never stopped by one."""

import os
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
from fga.store.titles import title_of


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
