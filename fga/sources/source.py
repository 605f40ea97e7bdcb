"""A document as clean text, and the names of places in it."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fga.text import tokens

Kind = Literal["text", "speech", "log", "excerpt"]
"""The text of speech has one turn a line, as `Name: words`. That of a log is its digest.

An excerpt has the lines of an earlier document that carried items cite.
"""

LONG_LINE = 2000
"""In a line longer than this, a place names the column too."""


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str
    marks: tuple[tuple[int, str], ...] = ()
    """Where `text` is not the file's own, one for each line of `text`: its line in the file, and its time or page."""
    notice: str = ""
    """What the user should know about how the file was read, such as what was left out."""
    kind: Kind = "text"
    title: str = ""
    date: str = ""
    """The document's own title and its date, as YYYY-MM-DD, where its format states them."""
    url: str = ""
    """The address of a video."""

    @property
    def is_digest(self) -> bool:
        """Whether each line stands for itself, as a log's digest has them: out of order, and far apart in the file."""
        return self.kind == "log"

    @cached_property
    def tokens(self) -> int:
        return tokens(self.text)

    @cached_property
    def line_starts(self) -> Sequence[int]:
        return array("q", [0]) + array("q", (newline.end() for newline in re.finditer("\n", self.text)))

    def row(self, offset: int) -> int:
        """The index of the line of `text` that holds `offset`."""
        return bisect_right(self.line_starts, offset) - 1

    def mark(self, row: int) -> tuple[int, str]:
        """A row's line number in the user's file, and its time or page if it has one."""
        return self.marks[min(row, len(self.marks) - 1)] if self.marks else (row + 1, "")

    def link(self, label: str) -> str | None:
        """The address of the moment in a video at which a time or a range of times starts."""
        if not (self.url and (time := re.search(r"(\d+):(\d\d):(\d\d)", label))):
            return None
        return f"{self.url}?t={int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3])}"

    def lines(self, start: int, end: int) -> tuple[int, int]:
        first, last = self.row(start), self.row(end - 1)
        if self.is_digest and (marks := self.marks[first : last + 1]):
            return min(marks)[0], max(marks)[0]
        return self.mark(first)[0], self.mark(last)[0]

    def place(self, start: int, end: int) -> str:
        """Where a stretch of text is: `notes.txt:12-18`, `talk.vtt 00:04:46` or `paper.pdf p. 3`."""
        row = self.row(start)
        first, last = self.lines(start, end)
        label, last_label = self.mark(row)[1], self.mark(self.row(end - 1))[1]
        if label:
            rest = last_label.removeprefix(label[: label.rfind(" ") + 1])  # `p. 3-4`, `sheet 1 row 3-9`
            until = "" if last_label in (label, "") else f"-{rest}"
            return f"{self.name} {label}{until}"
        if first != last:
            return f"{self.name}:{first}-{last}"
        line_start = self.line_starts[row]
        line_end = self.line_starts[row + 1] if row + 1 < len(self.line_starts) else len(self.text)
        column = f":{start - line_start + 1}" if line_end - line_start > LONG_LINE and not self.is_digest else ""
        return f"{self.name}:{first}{column}"
