"""Sort entries into kinds of event.

Entries are of one kind if they differ only in words with digits. Kinds that differ in one more word, and in many
ways, such as by a user's name, are then joined. A word that tells good news from bad always keeps kinds apart.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter

from fga.readers.formats.logs.entries import Entry, without_digits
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
    if not (code or thrown):
        return entry.level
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
