"""What to call a session's document in a list."""

import os
import re
from itertools import islice
from typing import Any

from fga.text import regex

_READ_NO_LINK = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0)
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
        heading = opening_heading(_input(folder, _OPENING).decode(errors="replace"))
        if source.get("given_away"):  # the heading may have one of them, and the topics have none
            heading = ""
    title = str(source.get("title") or heading or next(topics, ""))[:300]
    if is_masked and source.get("heading") is not None:
        return title
    return _masked(title, odd, folder) if (odd := _ODD_WORD.findall(title)) else title


def opening_heading(text: str) -> str:
    heading = _HEADING.match(text[:_OPENING] + "\n", 0, _OPENING)
    return (heading[1] or heading[2]).strip(" *") if heading else ""


def _masked(title: str, odd_words: list[str], folder: str) -> str:
    """A word may be known for a secret only from another line that has it."""
    from fga.masking import Masker

    words = [word.strip(".,:()'\"`").encode() for word in odd_words]
    text = _input(folder, 1 << 20)
    uses = (use.start() for word in words for use in islice(re.finditer(re.escape(word), text), 10))
    masker = Masker()
    masker.mask(b"\n".join(text[max(start - 200, 0) : start + 300] for start in uses).decode(errors="replace"))
    return masker.mask(title)


def _input(folder: str, size: int) -> bytes:
    """No link is followed, since a cloned repository may have brought the session."""
    try:
        descriptor = os.open(f"{folder}/input/1.txt", _READ_NO_LINK)
        try:
            return b"" if os.path.islink(f"{folder}/input") else os.read(descriptor, size)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
