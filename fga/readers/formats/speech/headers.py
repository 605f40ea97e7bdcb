"""Find the header that a chat or a transcript repeats: a time, and a name somewhere near it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from fga.readers.formats.speech.moments import Moment, moment_in
from fga.sources.speakers import PARTICLES, is_name
from fga.text import regex

_BRACKETS = "([【（"
_GAP = " \t-–—|·•,:@" + _BRACKETS
_CLOSING = regex(r"(?:[)\]】）]:?|[:,]?(?=\s|$))\s*+(?:(?<![)\]] )[-–—|·•]\s+|(?<=[)\]] )[-–—|] (?=[^:]{1,40}:))?")
_NAME = r"(?:~ ?)?(?P<name>[^:：\t]{1,150}?)"
_PLACES = (
    r"[<(\[][ @+]?(?P<name>[^<>()\[\]]{1,70})[>)\]]:?(?:\s|$)",
    rf"{_NAME} ?(?::(?:\s|$)|：)",
    rf"{_NAME}(?:\t| [-–—|] |  |$)",
    -1,
    1,
    0,
)
"""Where a name may stand if the time opens the line: after it and set off somehow, a line up or down, or nowhere."""


class Header(NamedTuple):
    first: int
    last: int
    """Its rows."""
    moment: Moment
    name: str
    words: str
    """Those on its own line."""


def readings(sample: Sequence[str]) -> Iterator[Callable[[Sequence[str]], list[Header]]]:
    """Ways to find the headers among lines, likeliest first, for the shapes that are most frequent in `sample`."""
    for shape, _ in Counter(_shape(moment) for moment in map(moment_in, sample) if moment).most_common(3):
        for place in () if not shape else (0,) if shape.startswith("name") else _PLACES:
            yield partial(_headers, shape=shape, place=place)


def _shape(moment: Moment) -> str:
    """What a time's line shares with the other headers of its file, and not with "see you at 9:30"."""
    name = moment.before.rstrip(_GAP)
    gap = re.sub(r"\s\s+|\t", "  ", moment.before[len(name) :])
    if not (closing := _CLOSING.match(moment.after)) or re.search(r": |^[^\w\[+@~]", name):
        return ""
    is_last = closing.end() == len(moment.after)
    if gap.endswith(tuple(_BRACKETS)):
        return f"{'name' if name else ''}{gap[-1]}time"
    if name:
        return f"name{gap}time{'' if is_last else ' words'}" if is_last or "  " in gap or closing[0].strip() else ""
    if "-" in gap or "|" in gap:  # a list or a table
        return ""
    return f"{'day ' if moment.day else ''}time{' half' if moment.half else ''}{'' if is_last else ' words'}"


def _headers(lines: Sequence[str], shape: str, place: str | int) -> list[Header]:
    found = [
        _header(lines, row, moment, place)
        for row, moment in enumerate(map(moment_in, lines))
        if moment and _shape(moment) == shape
    ]
    uses = Counter(header.name for header in found)
    names = _senders([label for label in uses if label])
    if shape.startswith("name") or place in (-1, 1):  # no sign sets these off, so "Around 9:30" may be among them
        names = {label: name for label, name in names.items() if _may_speak(name, uses[label])}
        found = [each for each in found if each.name in names]
    return [header._replace(name=names.get(header.name, "")) for header in found] if names or not place else []


def _header(lines: Sequence[str], row: int, moment: Moment, place: str | int) -> Header:
    header = Header(row, row, moment, moment.before.strip(_GAP + "]】"), _CLOSING.sub("", moment.after, count=1))
    if isinstance(place, str):
        label = re.match(place, header.words)
        return header._replace(name=label["name"].strip(), words=header.words[label.end() :]) if label else header
    near = next((near for near in (row + place, row + 2 * place) if 0 <= near < len(lines) and lines[near]), row)
    if near == row or (place > 0 and header.words):
        return header
    return header._replace(first=min(row, near), last=max(row, near), name=lines[near][:200].rstrip(",:"))


def _may_speak(name: str, uses: int) -> bool:
    is_phrase = (name.islower() and " " in name) or name.endswith(tuple(".?!。？！"))
    return is_name(name) and (uses > 1 or not is_phrase) and ": " not in name


def _senders(labels: Sequence[str]) -> dict[str, str]:
    """The name in each label. "From Ann to Everyone" shows in any language, by the words that the labels share."""
    inner = Counter(word for label in labels for word in dict.fromkeys(label.split()[1:-1]))
    shared = [word for word, count in inner.items() if count * 2 > len(labels) and word not in PARTICLES]
    link = next((word for word in shared if re.fullmatch(r"\(?[^\W\dA-ZА-Я]{1,4}|To", word)), "")
    has_lead = len({label.split()[0] for label in labels}) == 1 and (link or re.match(r"[Ff]rom |\w+  ", labels[0]))
    senders = {label: re.split(rf"\s(?:{re.escape(link or 'to')})\s", label)[0] for label in labels}
    return {label: name.split(None, 1 if has_lead else 0)[-1].strip() for label, name in senders.items()}
