"""A log as its digest: each kind of event once, with its count and a cited example."""

import re

from fga.sources.file import File
from fga.sources.source import Source

_SYSLOG = re.compile(r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: ")
_SHORT = 5000


def read(file: File) -> Source | None:
    if file.every_line or len(file.text) < _SHORT or not _SYSLOG.match(file.text):
        return None
    kinds: dict[tuple[str, ...], list[int]] = {}
    lines = file.text.splitlines()
    for row, line in enumerate(lines):
        kinds.setdefault(tuple(word for word in line.split() if word.isalpha()), []).append(row)
    text = "\n".join(f"- {len(rows)} times: {lines[rows[0]]}" for rows in kinds.values())
    marks = tuple((rows[0] + 1, "") for rows in kinds.values())
    return Source(file.name, text, marks, f"Read a digest of {file.name}; --every-line reads every line.", "log")
