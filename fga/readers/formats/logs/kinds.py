"""Sort entries into kinds of event, and tell of each in a line.

Entries are of one kind if they differ only in words with digits. Kinds that differ in one more word, and in many
ways, such as by a user's name, are then joined. A word that tells good news from bad always keeps kinds apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain, takewhile
from operator import attrgetter
from typing import NamedTuple

from fga.readers.formats.logs.entries import Entry, without_digits
from fga.readers.formats.logs.stamps import period, shown
from fga.text import regex

MOST = 300
"""With more kinds than this, fewer words tell them apart."""
ALARM = regex(
    r"(?i)fail|error|exception|fatal|panic|denied|refused|reject|invalid|timeout|timed|kill|crash|critical|severe|warn"
)

Kind = list[Entry]
_Shape = tuple[str, ...]
_ANY = "*"
_MOST_WORDS = 60
_CODE = regex(r"\b(?:status|code|Code|[Ee]vent_?I[Dd]|HTTP/\d\.\d\"?)[=: ]\s?(\d{1,4})\b(?![.:])")
_OUTCOME = regex(rf"{ALARM.pattern}|accept|succe|^(?:info|debug|notice|not|no)$")
_PAIR = regex(r"[^\W\d][\w.-]*=")
_ID = regex(r"(?:[\w.]*(?:Id|ID|[._]id)|id)=")
_FREE_TEXT = ("msg=", "message=", "error=", "err=", "event=", "level=", "reason=", "action=")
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
_REQUEST_WORDS = 5
"""As far as the path. Sizes and browsers say little."""


def kinds(entries: Sequence[Entry]) -> list[Kind]:
    """In the order of their first entries."""
    alike: dict[tuple[bytes, str], Kind] = defaultdict(list)
    for entry in entries:
        said = entry.request or entry.message[:1000]
        alike[without_digits(said), _mark(entry, said)].append(entry)
    shapes: dict[_Shape, Kind] = defaultdict(list)
    while alike:
        (said_with_noughts, mark), kind = alike.popitem()
        shapes[(mark, *map(_masked, said_with_noughts.decode().split()[:_MOST_WORDS]))] += kind
    for words in (_MOST_WORDS, 12, 6, 3):
        shapes = _joined(shapes) if len(shapes) < 100 * MOST else shapes
        if len(shapes) <= MOST:
            break
        shapes = _blurred(shapes, words)
    return sorted((sorted(kind, key=attrgetter("order")) for kind in shapes.values()), key=lambda kind: kind[0].order)


def _mark(entry: Entry, said: str) -> str:
    """What sets an entry apart even though it has digits, or is not in its first line."""
    code = _CODE.search(said)
    thrown = [line.partition(":")[0] for line in entry.trace or () if line[0].isalpha() and ALARM.search(line)]
    thrown = thrown or (entry.trace[:1] if entry.trace and said.endswith("]") else [])  # .NET's message is below
    return " ".join([entry.level, code[1] if code else "", *(re.sub(r"\d", "", name) for name in thrown[-1:])])


@lru_cache(maxsize=1 << 14)
def _masked(word: str) -> str:
    if key := _ID.match(word):  # by chance, it may have no digit
        return key[0] + _ANY
    if "0" not in word and not (len(word) > 5 and not word.strip("abcdef")):
        return word
    if word.startswith("/"):
        return "/".join(_ANY if "0" in part else part for part in word.split("/"))
    if word.endswith("0]:"):  # a program and its process
        return word.partition("[")[0] + ":"
    return pair[0] + _ANY if (pair := _PAIR.match(word)) and "0" not in pair[0] else _ANY


def _joined(shapes: dict[_Shape, Kind]) -> dict[_Shape, Kind]:
    for index in range(1, max(map(len, shapes), default=0)):
        families: dict[Hashable, list[_Shape]] = defaultdict(list)
        for shape in shapes:
            if index < len(shape) and not _OUTCOME.search(shape[index]):
                families[shape[:index], shape[index + 1 :]].append(shape)
        for family in families.values():
            words = [shape[index] for shape in family]
            if len(family) >= _variants_needed(family[0]) and not _are_verbs(words):
                shape = (*family[0][:index], _ANY, *family[0][index + 1 :])
                shapes[shape] = list(chain(*map(shapes.pop, family), shapes.get(shape, ())))
    return shapes


def _variants_needed(shape: _Shape) -> int:
    """Which pages a site served matters, and a short message has little else to show that it is the same one."""
    is_served = shape[-1] == f"status={_ANY}" and len(shape) <= 5 and "404" not in shape[0]
    return MOST // 2 if is_served else 4 if len(shape) > 4 else 12


def _are_verbs(words: Sequence[str]) -> bool:
    """Started, stopping and reloaded are different events, where four users are one."""
    return sum(word.rstrip(".").lower().endswith(("ed", "ing")) for word in words) * 2 >= len(words)


def _blurred(shapes: dict[_Shape, Kind], count: int) -> dict[_Shape, Kind]:
    """Told apart by no more than `count` plain words, and by how things went."""
    groups: dict[_Shape, Kind] = defaultdict(list)
    for (mark, *shape), kind in shapes.items():
        words = list(filter(_is_wording, shape))
        groups[(mark, *words[:count], *list(filter(_OUTCOME.search, words[count:]))[:2])] += kind
    return groups


@lru_cache(maxsize=1 << 14)
def _is_wording(word: str) -> bool:
    return word.strip(".,:\"'[]").isalpha() or word.startswith(_FREE_TEXT) or bool(_OUTCOME.search(word))


class Bullet(NamedTuple):
    line: int
    text: str
    time: datetime | None = None


def told(kind: Kind) -> Iterator[Bullet]:
    if len(kind) <= RARE:
        for entry in kind:
            yield Bullet(entry.line, (f"{shown(entry.time)}: " if entry.time else "") + _quoted(entry), entry.time)
        return
    times = [entry.time for entry in kind if entry.time]
    when = f"{period(min(times), max(times))}, " if times else ""
    values = "; ".join(list(_values(kind))[:4])
    example = max(kind, key=lambda entry: len(entry.trace or ()))  # the longest trace has the most causes
    text = f"{when}{len(kind):,} times, such as: {_quoted(example)}" + (f" (Values: {values})" if values else "")
    yield Bullet(example.line, text, min(times, default=None))


def _quoted(entry: Entry) -> str:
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
    """The words at each place that all the entries reach."""
    split = _WORD.findall if not kind[0].request and re.search("[\"']", kind[0].message) else str.split
    columns: list[Counter[str]] = [Counter() for _ in range(_REQUEST_WORDS if kind[0].request else _MOST_WORDS)]
    for entry in kind:
        words = split(entry.message if len(entry.message) < 1000 else clipped(entry.message, 1000))
        del columns[len(words) :]
        for counts, word in zip(columns, words, strict=False):
            counts[word] += 1
    return columns
