"""A kind of event as the lines of a digest."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from fga.readers.formats.logs.entries import Entry
from fga.readers.formats.logs.kinds import Kind
from fga.readers.formats.logs.stamps import period, shown
from fga.text import regex

RARE = 3
"""A kind with no more entries than this is given in full."""
ADDRESS = regex(
    r"(?<![\w.])(?<![A-Za-z]/)(?:\d{1,3}\.){3}\d{1,3}(?![\w-]|\.\d)"
    r"|\b(?:[\da-f]{1,4}:){2,7}(?::[\da-f]{1,4}){1,5}\b|\b(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b"
)

# A quoted value is one word, so that nothing is cut between a secret and the name that gives it away.
_WORD = regex(r"""(?:[^\s"']++|"[^"]{0,300}+"|(?<!\w)'[^']{0,300}+'|["'])++""")
_SECRET = regex(r"(?i)passw|pwd|secret|token|key|auth(?:oriz|\b)|bearer|basic|cookie|credential|session")
_MEASURE = regex(r"([A-Za-z_][\w.]*=)?(\d{1,12}(?:\.\d+)?)(ms|s|%|[KMG]i?B)?[,.;]?")
_TIMED = regex(r"(?i)dur|laten|elapsed|took|time|ms=")
_CAUSE = regex(r"(?i)\W*(?:caused by|previous exception|next \S+:|-> )")
_BATCH = 500
_MOST_WORDS = 60
_REQUEST_WORDS = 5
"""As far as the path. Sizes and browsers say little."""


class Bullet(NamedTuple):
    line: int
    text: str
    time: datetime | None = None


def bullets(kind: Kind) -> Iterator[Bullet]:
    if len(kind) <= RARE:
        for entry in kind:
            yield Bullet(entry.line, (f"{shown(entry.time)}: " if entry.time else "") + quoted(entry), entry.time)
        return
    times = [entry.time for entry in kind if entry.time]
    when = f"{period(min(times), max(times))}, " if times else ""
    values = "; ".join(list(_values(kind))[:4])
    example = max(kind, key=lambda entry: len(entry.trace or ()))  # the longest trace has the most causes
    text = f"{when}{len(kind):,} times, such as: {quoted(example)}" + (f" (Values: {values})" if values else "")
    yield Bullet(example.line, text, min(times, default=None))


def quoted(entry: Entry) -> str:
    """An entry on one line, with the two ends of its stack trace and every cause in between."""
    trace = [line.strip() for line in entry.trace or () if line.strip(" \t^~")]
    causes = [index for index, line in enumerate(trace) if _CAUSE.match(line)][-3:]
    kept = {*range(4), *causes, *(index + 1 for index in causes), *range(len(trace) - 4, len(trace))}
    lines = [
        clipped(line, 300) if index in kept else "…" for index, line in enumerate(trace) if {index, index - 1} & kept
    ]
    return " ⏎ ".join([clipped(entry.message, 700), *lines])


def clipped(text: str, width: int) -> str:
    """`text` on one line, cut only between words, since half a secret no longer looks like one."""
    if len(text) > width:
        ends = [word.end() for word in _WORD.finditer(text, 0, width + 400) if word.end() <= width]
        text = text[: max(ends, default=0)] + " …"
    return " ".join(text.split())


def ranked(counts: Mapping[str, int], most: int = 3) -> str:
    """`root (370), admin (45) and 12 more`."""
    top = Counter(counts).most_common(most)
    first = ", ".join(f"{value.strip('[],;').removesuffix(':')} ({count:,})" for value, count in top)
    return first + (f" and {len(counts) - most:,} more" if len(counts) > most else "")


def _values(kind: Kind) -> Iterator[str]:
    """What varies among the entries, as far as it tells something."""
    for label, counts in _slots(kind):
        measures = list(takewhile(bool, map(_MEASURE.fullmatch, counts)))
        if len(measures) == len(counts) and (first := measures[0]) and (first[3] or _TIMED.search(label + first[0])):
            least, *_, most = sorted(filter(None, measures), key=lambda each: float(each[2]))
            yield f"{label} {least[0].rstrip(',.;')} to {most[0].rstrip(',.;')}".strip()
            continue
        top = counts.most_common(6)
        if any(len(value) > 80 or _SECRET.search(value.rpartition("=")[0]) for value, _ in top):
            continue
        are_words = not any(char.isdigit() for value, _ in top for char in value)
        if are_words or (top[0][1] > 1 and top[0][1] * 10 >= len(kind)) or ADDRESS.search(top[0][0]):
            yield f"{label} {ranked(counts, 6 if len(counts) <= 6 and are_words else 3)}".strip()


def _slots(kind: Kind) -> Iterator[tuple[str, Counter[str]]]:
    """The words at each place where the entries differ, with the word that the example has before them."""
    before = ["", ""]
    for counts in _columns(kind):
        word = next(iter(counts))
        # Away from the word that names it, a secret would no longer be masked.
        name = before[-2] if before[-1] in ("is", "to", "=", ":", "=>") else before[-1]
        is_secret = _SECRET.search(name) and "=" not in name[:-1]
        if len(counts) > 1 and not is_secret and not word.endswith("]:"):
            yield before[-1] if before[-1].rstrip(":").isalpha() and "=" not in word else "", counts
        before.append(word)


def _columns(kind: Kind) -> list[Counter[str]]:
    """The words at each place that all the entries reach. They are counted in batches, which saves memory."""
    split = _WORD.findall if not kind[0].request and re.search("[\"']", kind[0].message) else str.split
    columns: list[Counter[str]] = [Counter() for _ in range(_REQUEST_WORDS if kind[0].request else _MOST_WORDS)]
    for start in range(0, len(kind), _BATCH):
        messages = (entry.message for entry in kind[start : start + _BATCH])
        rows = [split(message if len(message) < 1000 else clipped(message, 1000)) for message in messages]
        del columns[min(map(len, rows)) :]
        for counts, words in zip(columns, zip(*rows, strict=False), strict=False):
            counts.update(words)
    return columns
