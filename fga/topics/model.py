"""What the model extractor is shown, and how its answer is read. The calls are made elsewhere."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from fga.sources import Passage
from fga.text import printable, shorten, slug
from fga.topics import GENERAL, Label, Labelled, Segment

_SHORT = 12_000
"""Characters up to which an input is cut finely, and is shown whole if its labels will choose its readers."""
_TINY = 2_500
"""An input of up to this many characters is always shown whole."""


def samples(labelled: Sequence[Labelled], *, thorough: bool) -> Iterator[tuple[Labelled, str]]:
    """Each stretch, with what the model sees of it. A long segment gives several, so that the model can cut it."""
    size = sum(len(segment.text) for segment, _, _ in labelled)
    in_full = size <= (_SHORT if thorough else _TINY)
    length = 0 if in_full else 1200 if size <= _SHORT else 4000
    for segment, label, readership in labelled:
        for stretch in map(Segment, _stretches(segment.passages, length)):
            yield (stretch, label, readership), stretch.text if in_full else _excerpt(stretch)


def _stretches(passages: Sequence[Passage], length: int) -> Iterator[Sequence[Passage]]:
    """Runs of about `length` characters. The text's own seed places the cuts, so an edit moves few of them."""
    first = 0
    for index, passage in enumerate(passages):
        size, rest = passage.start - passages[first].start, passages[-1].end - passage.start
        if index and rest >= length / 2 and size >= length * (0.7 if passage.seed % 3 == 0 else 1.4):
            yield passages[first:index]
            first = index
    yield passages[first:]


def _excerpt(stretch: Segment) -> str:
    """The openings of its first passage and of its longest, which in speech is where somebody makes a point."""
    first, *rest = stretch.passages
    if len(stretch.text) <= 200 or not rest:
        return shorten(stretch.text, 200)
    longest = max(rest, key=lambda passage: passage.end - passage.start)
    return f"{shorten(first.text, 70).rstrip('…')} … {shorten(longest.text, 130)}"


def genre(reply: str, genres: Collection[str]) -> str | None:
    """The kind of document that the reply names last, if it is one of those offered."""
    named = [each.lower() for each in re.findall(r'"kind"\s*:\s*"(\w+)', reply)]
    return named[-1] if named and named[-1] in genres else None


def parse(reply: str, count: int, types: Iterable[str]) -> dict[int, Label]:
    """The label for each passage number from 1 to `count` that the reply gives one. Empty if unusable."""
    labels: dict[int, Label] = {}
    offered = {_spelling(kind): kind for kind in types}
    for entry in (each for each in objects(reply) if "passages" in each):
        title = entry.get("title")
        if not isinstance(title, str) or not printable(title).strip():
            continue
        said = entry["type"] if isinstance(entry.get("type"), str) else ""
        kind = offered.get(_spelling(said)) or slug(said)
        label = Label(shorten(printable(title), 80), kind or GENERAL, _keywords(entry.get("keywords")))
        labels |= dict.fromkeys(_numbers(entry["passages"], count), label)  # a final answer follows its drafts
    return labels


def _spelling(kind: str) -> str:
    return re.sub(r"[\W_]+", "", kind.casefold())


def objects(reply: str) -> Iterator[dict[str, Any]]:
    """Every whole JSON object, wherever it is: in a fence, in prose, or in a list that was cut off."""
    decoder = json.JSONDecoder(strict=False)
    reply = re.sub(r",\s*(?=[\]}])", "", reply)
    for opening in re.finditer(r'\{\s*"', reply):
        try:
            value, _ = decoder.raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            continue
        yield value


def _numbers(value: object, count: int) -> Iterator[int]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, int | str) and not isinstance(item, bool):
            for first, last in re.findall(r"(?<![-\d])(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?", str(item)):
                yield from range(max(int(first), 1), min(int(last or first), count) + 1)


def _keywords(value: object) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    cleaned = (shorten(printable(item).lower(), 40) for item in items if isinstance(item, str))
    return tuple(dict.fromkeys(filter(None, cleaned)))[:8]
