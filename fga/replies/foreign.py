"""A text that fga did not write, as Markdown in which each of its lines and bullets stands apart."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from textwrap import dedent

from fga.replies.places import unwrapped
from fga.replies.writing import citation
from fga.sources import Source
from fga.text import regex

_BULLET = regex(r"(?m)^([ \t]*)[•◦▪‣·●○■–][ \t]*")
_LINE = regex(r"(?m)^([^|\n]*\S)[ \t]*\n(?![ \t]*(?:[a-z]|[-=]{3}|$)|.*\|)")
_TIME = regex(r"[\[(]((?:\d\d?:)?\d\d?:\d\d)[\])](?!\()")
_WRAPPED = range(60, 121)
"""The lengths at which editors and mail programs wrap lines."""


def as_markdown(text: str, sources: Sequence[Source]) -> str:
    text = _BULLET.sub(r"\1- ", dedent(unwrapped(text)))
    is_wrapped = max(map(len, text.split("\n"))) in _WRAPPED

    def parted(line: re.Match[str]) -> str:
        runs_on = is_wrapped and len(line[1]) in _WRAPPED and line[1][-1] not in ".!?:"
        return line[0] if runs_on else f"{line[1]}\n\n"

    text = _LINE.sub(parted, text)
    timed = [source for source in sources if source.mark(0)[1].count(":") == 2]
    return _TIME.sub(lambda time: _cited(time, timed[0]), text) if len(timed) == 1 else text


def _cited(time: re.Match[str], recording: Source) -> str:
    """A recap's `(4:38)` cites the turn that is being spoken then. After the last turn, it is a time of day."""
    labels = sorted(label for _, label in recording.marks)
    wanted = ":".join(part.zfill(2) for part in f"0:{time[1]}".split(":")[-3:])
    index = bisect_right(labels, wanted)
    return citation(f"{recording.name} {labels[index - 1]}") if index and wanted[:5] <= labels[-1][:5] else time[0]
