"""What kind of document an input is. That decides who reads it, and which outline its report follows."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from fga.errors import InputError, suggestion
from fga.topics import GENERAL, Dimension

MIXED = "notes"
"""The one kind whose subjects go to different specialists."""
PROSE = ("article", MIXED, "meeting", "incident")
"""The kinds that a writer chooses among, where the input's form does not tell."""
GENRES = (*PROSE, "configuration", "log")
MERGED = ("incident", "log", MIXED, "meeting", "configuration", "article")
"""Which outline leads where documents of several kinds are merged: logs and a post-mortem make one incident."""

_OUTLINES = Path(__file__).with_name("outlines")
_HEADINGS = {
    "incident": r"post.?mortem|incident|outage|timeline|impact|root cause|lessons|detection|resolution|mitigation",
    "meeting": r"minutes|attendees|participants|apologies|^present$|agenda|other business|matters arising",
    "article": r"abstract|introduction|related work|^methods?\b|^results|^discussion|conclusion|references|^chapter",
}
"""Two of these among its headings tell what a document is."""


def evident(dimensions: Sequence[Dimension]) -> list[str]:
    """What the input's form shows it to be, if anything."""
    passages = [passage for dimension in dimensions for passage in dimension.passages]
    source = passages[0].source
    if source.is_digest:
        return ["log"]
    if source.kind == "speech":  # a podcast or a lecture looks like a meeting
        return ["meeting", "article"] if len(source.speakers) > 1 else ["article", "meeting"]
    is_code = sum(len(passage.text) for passage in passages if passage.is_code) > 0.8 * len(source.text)
    if is_code and _share(dimensions, {"configuration"}) > 0.5:
        return ["configuration"]
    headings = "\n".join(passage.heading for passage in passages if passage.heading).lower()
    signs = {genre: len(set(re.findall(words, headings, re.MULTILINE))) for genre, words in _HEADINGS.items()}
    best = max(signs, key=signs.__getitem__)
    return [best] if signs[best] >= 2 else []


def likely(dimensions: Sequence[Dimension]) -> list[str]:
    """Going by the topics' types alone. Unless it is plainly mixed, the writer chooses among the outlines."""
    special = {dimension.type for dimension in dimensions} - {GENERAL}
    if len(special) > 1 and _share(dimensions, special) > 1 / 3:
        return [MIXED]
    first = MIXED if len(dimensions) > 1 and special else "article"
    return list(dict.fromkeys([first, *PROSE]))


def outline(name: str, own: Mapping[str, str]) -> str:
    """The sections of a report, in Markdown. The user's own outlines come first."""
    if name not in (*own, *GENRES):
        known = [*GENRES, *own]
        raise InputError(f"There is no outline '{name}'.", suggestion(name, known) or f"Try: {', '.join(known)}.")
    return own[name].strip() if name in own else (_OUTLINES / f"{name}.md").read_text("utf-8").strip()


def _share(dimensions: Sequence[Dimension], types: set[str]) -> float:
    return sum(each.size for each in dimensions if each.type in types) / sum(each.size for each in dimensions)
