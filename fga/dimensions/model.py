"""What the model extractor is shown, and how its answer is read. The calls are made elsewhere."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fga.dimensions.dimension import GENERAL, Label, Segment
from fga.text import printable, shorten, slug
from fga.words import key_sentences, sentences, terms

READ_IN_FULL = 12_000
"""Up to this many characters the model sees every passage. Beyond, it sees an excerpt of each segment."""


def units(segments: Sequence[Segment]) -> list[tuple[int, Segment]]:
    """What the model labels, each with the index of the lexical segment that holds it."""
    if sum(len(segment.text) for segment in segments) > READ_IN_FULL:
        return list(enumerate(segments))
    return [
        (index, Segment([passage], terms(passage.text)))
        for index, segment in enumerate(segments)
        for passage in segment.passages
    ]


def excerpt(unit: Segment) -> str:
    """A short unit whole; of a long one, the opening and the sentences that are most typical of it."""
    if len(unit.text) <= 700:
        return unit.text
    opening, rest = shorten(unit.text[:400], 200), unit.text[200:]
    typical = key_sentences(sentences(rest), unit.terms, 3 if len(rest) > 2000 else 1)
    return " … ".join([opening.rstrip("…"), *(shorten(sentence, 180) for sentence in typical)])


def parse(reply: str, count: int, types: Iterable[str]) -> dict[int, Label]:
    """The label for each passage number from 1 to `count` that the reply gives one. Empty if unusable."""
    labels: dict[int, Label] = {}
    offered = {_spelling(kind): kind for kind in types}
    for entry in _entries(reply):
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


def _entries(reply: str) -> Iterator[dict[str, Any]]:
    """Every whole topic object, wherever it is: in a fence, in prose, or in a list that was cut off."""
    decoder = json.JSONDecoder(strict=False)
    reply = re.sub(r",\s*(?=[\]}])", "", reply)
    for opening in re.finditer(r'\{\s*"', reply):
        try:
            value, _ = decoder.raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            continue
        if "passages" in value:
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
