"""Find what identifies a person: addresses, numbers, names and listed terms."""

import re
from collections.abc import Callable, Iterable, Iterator
from ipaddress import ip_address

from fga.masking.placeholders import Found

_NO_NAME = frozenset(
    """speaker unknown unidentified participant guest host moderator interviewer chair user assistant system project
    manager the and of mr mrs ms miss dr prof professor hon sir note notes action decision question answer summary
    agenda date time subject from to cc title status owner error warning info debug todo example attendees""".split()  # noqa: SIM905
)


def _is_card(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(digit * 2, 10)) for digit in digits[1::2])) % 10 == 0


def _is_iban(number: str) -> bool:
    plain = number.replace(" ", "")
    return int("".join(str(int(sign, 36)) for sign in plain[4:] + plain[:4])) % 97 == 1


def _is_ip(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    return not (parsed.is_loopback or parsed.is_unspecified or address.startswith("255.") or len(address) < 7)


_START, _END = r"(?<![\w.+-])", r"(?!\w|[.,:-]\d)"
_PATTERNS: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("email", r"(?<![\w.+-])\w[\w.+'-]{0,63}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}\b", bool),
    ("account", r"\b[A-Z]{2}[0-9]{2}(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [0-9][A-Z0-9]{0,2})?)\b", _is_iban),
    ("account", r"\b[A-Z]{2}[0-9]{2}(?: [A-Z0-9]{4}){3,7}\b", _is_iban),
    ("card", _START + r"[2-6]\d{3}(?:\d{10,12}|([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))" + _END, _is_card),
    ("ip", r"(?<![\w.])(?<![Vv]ersion )\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _is_ip),
    ("ip", r"(?<![\w:])(?=[a-fA-F:]{0,9}\d)(?:[0-9a-fA-F]{0,4}:){2,7}[0-9a-fA-F]{1,4}(?![\w:]|\.\d)", _is_ip),
    (
        "phone",
        rf"""(?x){_START}(?:
            \+[1-9]\d{{0,2}}(?:[ .-]?\(\d{{1,4}}\))?(?:[ -]?\d|\.\d(?=\d\d?\.|\d{{3}})){{6,13}}   # +44 20 7946 0000
          | (?:1[ -])?(?:\(\d{{3}}\)[ ]?\d{{3}}[ -]|[2-9]\d\d-\d{{3}}-|[2-9]\d\d\.\d{{3}}\.)\d{{4}}  # (202) 555-0100
          | (?<!\d[ :,/])                                                                       # 020 7946 0000
            (?:\(0[1-9]\d{{0,3}}\)[ ]?|0[1-9]\d{{1,3}}[ /-])\d{{3,8}}(?:[ -]\d{{2,4}}){{0,2}}
          | (?<!\d[ :,/])0[1-9](?:[ .]\d\d){{4}}                                                # 01 99 00 12 34
        ){_END}""",
        lambda number: 9 <= sum(map(str.isdigit, number)) <= 15,
    ),
    ("phone", r"(?i)\b(?:tel|telephone|phone|mobile|fax)(?: number)?(?: is)?\W{1,4}(?P<n>\d(?:[ -]?\d){6,13})\b", bool),
    ("account", r"(?i)\b(?:account|acct)(?: number| no)(?: is)?\W{1,4}(?P<n>\d(?:[ -]?\d){5,17})\b", bool),
)


_LETTER = r"[^\W_\u2e80-\uffff]"
"""One that makes a word longer. Chinese and Japanese put no space around a word."""


class PersonalValues:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = {term.strip() for term in terms} - {""}
        self._names: set[str] = set()
        self._parts: set[str] = set()

    def add_speaker(self, speaker: str) -> None:
        """Learn a name and each part of it. A part counts only with its capital, since Will and Mark are words too."""
        name = speaker.partition("(")[0].strip()
        words = [word for word in re.findall(r"[^\W\d_]{2,}", name) if word.lower() not in _NO_NAME]
        parts = [word for word in words if not word.islower() or word == name]
        self._parts.update(parts, map(str.upper, parts))
        if parts and (parts != [name] or name[-1] >= "\u2e80"):  # a Chinese name has no space around it
            self._names.add(name)

    def find(self, text: str) -> Iterator[Found]:
        for kind, pattern, is_valid in _PATTERNS:
            matches = re.finditer(pattern, text)
            yield from (Found(*match.span(match.lastgroup or 0), kind) for match in matches if is_valid(match[0]))
        for kind, phrases in (("name", self._names), ("term", self._terms)):
            if phrases:
                yield from (Found(*match.span(), kind) for match in re.finditer(_any_of(phrases), text))
        if self._parts:
            words = re.finditer(f"{_LETTER}+", text)
            yield from (Found(*word.span(), "name") for word in words if word[0] in self._parts)


def _any_of(phrases: set[str]) -> str:
    """A pattern for the phrases in any case, also as a file's name or a wrapped line would part their words."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    choices = "|".join(r"[\s._-]{1,9}".join(map(re.escape, phrase.split())) for phrase in longest_first)
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return f"{edge}(?i:{choices}){edge}"
