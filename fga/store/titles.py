"""What to call a session's document in a list."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from fga.errors import FgaError
from fga.store.trees import DiskTree
from fga.text import regex

_OPENING = 1024
_HEADING = regex(r"\s*(?:# +(.+)\n|(.+)\n={3,}\n)")
_ODD_WORD = regex(r"(?<![!-~])(?![-A-Za-z(']++[,.:?!)]*+(?![!-~])|\d{4}-\d\d-\d\d\b)[!-~]{6,}|(?i:pass|secret)")
"""Most titles have only words and dates, and need not wait for the detector of secrets."""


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
