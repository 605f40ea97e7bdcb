"""Findings and a ledger's items in a terminal: the text first, and at any width."""

import sys
from collections.abc import Iterable, Sequence
from textwrap import fill

from fga.cli.terminal import columns, say

Row = tuple[str, str, str | None, str | None, str, Sequence[str]]
"""An id, kind, status, owner and text, and remarks for after it."""

_TITLES = {
    "task": "Tasks",
    "question": "Questions",
    "decision": "Decisions",
    "risk": "Risks",
    "event": "Timeline",
    "point": "Points",
}
_BOXES = {"open": "[ ] ", "done": "[x] ", "dropped": "[-] "}


def say_listed(rows: Iterable[Row]) -> None:
    """Under a title for each kind. A pipe gets one line for each."""
    groups: dict[str, list[str]] = {kind: [] for kind in _TITLES}
    width = columns() if sys.stdout.isatty() else sys.maxsize
    for id, kind, status, owner, text, remarks in rows:
        lead = f"{id:<4}  {_BOXES.get(status or '', '') if (kind, status) != ('decision', 'open') else ''}"
        line = f"{lead}{f'{owner}: ' if owner else ''}{text}" + (f"  ({'; '.join(remarks)})" if remarks else "")
        if len(line) > width:
            line = fill(line, width, subsequent_indent=" " * len(lead), break_on_hyphens=False)
        groups[kind].append(line)
    say("\n\n".join("\n".join([_TITLES[kind], *lines]) for kind, lines in groups.items() if lines))
