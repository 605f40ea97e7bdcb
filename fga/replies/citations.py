"""Citations are numbers inside one call and places, such as `[notes.txt:12-18]`, everywhere else.

Numbers are local to a call, so an edit elsewhere in the input does not change its prompt.
"""

import re
from collections.abc import Iterable, Iterator

from fga.replies.places import BRACKETED, Places
from fga.sources import Passage, Source
from fga.text import regex

_CODE = (
    r"^[ \t]*(?P<fence>```|~~~)[^`\n]*\n[\s\S]*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)"
)
_QUOTE = r'(?<!\w)"(?=\S)[^"\n]+"|“[^“”\n]+”|„[^„“”\n]+[“”]|«[^«»\n]+»|「[^「」\n]+」'
_NUMBER = r"(?:(?i:(?:passage|source)s?:? |p|#)?\d{1,6})"
_DASH = "[-\u2010-\u2014]"
_LIST = rf"{_NUMBER}(?:\s*(?:(?:, )?and|[,;]|{_DASH})\s*{_NUMBER})*"
_NUMBERS = rf"\\?[\[【]\^?{_LIST}(?:†[^\]】\n]{{0,80}})?\\?[\]】](?:\(#[\w-]*\))?"
_IN_WORDS = rf"\((?i:(?:see |sources?: )?(?=passage)){_LIST}\)"
_AS_CODE = r"`\[\d{1,6}\]`(?=\.?$)"
# `list[0]` is not a citation, but `word[3].` at the end of a finding is.
_NO_INDEX = r"(?<![A-Za-z0-9_])|(?!\[)|(?=(?:\[[^\[\]\n]*\])+(?:[.,;]|$))"
# Code and quotations come first in the pattern, so that the `[80, 443]` in them is left alone.
_CITATION = regex(
    rf"(?P<literal>(?!{_AS_CODE})(?:{_CODE})|{_QUOTE})|(?P<space> ?)"
    rf"(?:(?P<numbers>(?:{_NO_INDEX}){_NUMBERS}(?!\()|{_IN_WORDS}|{_AS_CODE})|(?P<bracketed>{BRACKETED.pattern}))",
    re.MULTILINE,
)
_ANY_BRACKETS = regex(r"\[[^\[\]\n]{1,300}\]")
_LINES = r"(?:(?!```).*\n)*"
# Models often put a whole reply in a fence. One that is labelled as Markdown may have a word before and after.
_WRAPPED = regex(
    rf"(?:({_LINES})```(?:markdown|md)|```(?=[\s\S]*```\n\Z))\n({_LINES}(?:```\w+\n{_LINES}```\n{_LINES})*)```\n({_LINES})"
)


class Numbering:
    """The numbers that one call uses for passages, and for the places that earlier outputs cite."""

    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self._places = Places(sources)
        self._numbers: dict[Passage | str, int] = {}

    def number(self, target: Passage | str) -> int:
        return self._numbers.setdefault(target, len(self._numbers) + 1)

    def place_of(self, number: int) -> str | None:
        target = next((target for target, own in self._numbers.items() if own == number), None)
        return target.place if isinstance(target, Passage) else target

    def to_numbers(self, text: str) -> str:
        """An earlier output, ready for a prompt."""

        def renumber(match: re.Match[str]) -> str:
            if place := self._place(match):
                return f"{match['space']}[{self.number(place)}]"
            # A stock pattern's own footnote must not pass for a citation.
            return f"{match['space']}({_listed(match['numbers'])})" if match["numbers"] else match[0]

        return _CITATION.sub(renumber, text)

    def to_places(self, reply: str) -> tuple[str, int]:
        """A reply with places for its numbers, and the count of citations removed as never given."""
        targets = dict(enumerate(self._numbers, 1))
        removed = 0
        reply = unwrapped(reply)
        texts = [target.text for target in targets.values() if isinstance(target, Passage)]
        brackets = [found for text in texts for found in _ANY_BRACKETS.finditer(text)]
        copied = {found[0] for found in brackets}
        own_marks = {_with_word(found.string, *found.span()) for found in brackets} - copied

        def place(match: re.Match[str]) -> str:
            nonlocal removed
            if not match["numbers"]:
                # A call is given numbers, never places.
                made_up = bool(self._place(match)) and match["bracketed"] not in copied
                removed += made_up
                return "" if made_up else match[0]
            numbers = sorted(set(_expand(_listed(match["numbers"]), len(targets))))
            cited = [targets.get(number) for number in numbers]
            # The input's own "[443]", a paper's "Jones [2]" or a footnote's "March.[2]".
            is_copied = None in cited and match[0].strip(" `") in copied
            if is_copied or _with_word(reply, *match.span("numbers")) in own_marks:
                return match[0]
            removed += cited.count(None)
            places = dict.fromkeys(_joined(filter(None, cited)))
            space = "" if not places or (reply[match.start() - 1] in "*_(" and not match["space"]) else " "
            return space + " ".join(f"[{each}]" for each in places)

        return _CITATION.sub(place, reply).strip(), removed

    def _place(self, match: re.Match[str]) -> str | None:
        return self._places.place_in(match["bracketed"][1:-1]) if match["bracketed"] else None


def unwrapped(reply: str) -> str:
    wrapped = _WRAPPED.fullmatch(reply + "\n")
    return "".join(wrapped.groups("")) if wrapped else reply


def _listed(citation: str) -> str:
    """Its numbers, without the brackets and whatever else a model puts around them."""
    return re.sub(r"†.*|\(#.*", "", citation).strip("`\\[]【】()")


def _expand(numbers: str, count: int) -> Iterator[int]:
    for first, last in re.findall(rf"(\d+)(?:\s*{_DASH}\D*(\d+))?", numbers):
        # However far a range overshoots, that is one bad citation.
        yield from range(int(first), max(int(first), min(int(last or first), count + 1)) + 1)


def _with_word(text: str, start: int, end: int) -> str:
    """Brackets together with the word before them on their line."""
    word, _, _ = text[max(start - 30, 0) : start - 1][::-1].replace("\n", " ").partition(" ")
    return word[::-1] + text[start - 1 : end] if start and word and text[start - 1] != "\n" else text[start:end]


def _joined(targets: Iterable[Passage | str]) -> list[str]:
    """Their places, with neighbouring passages as one, so that `[3-5]` becomes one place."""
    runs: list[Passage | str] = []
    for target in targets:
        last = runs[-1] if runs else None
        if isinstance(last, Passage) and isinstance(target, Passage) and _can_join(last, target):
            runs[-1] = Passage(last.source, last.start, target.end)
        else:
            runs.append(target)
    return [run if isinstance(run, str) else run.place for run in runs]


def _can_join(first: Passage, second: Passage) -> bool:
    """A column cannot say where a place ends, and a log's digest is not in the order of its lines."""
    is_one_line = first.source.row(first.start) == first.source.row(second.end - 1)
    return (
        first.is_followed_by(second) and not first.source.is_digest and (not is_one_line or first.place == second.place)
    )
