"""Small text helpers with no knowledge of the rest of fga."""

import csv
import re
from collections.abc import Iterable
from hashlib import sha256
from io import StringIO
from typing import AnyStr, Generic, cast
from unicodedata import normalize

import orjson


class _LazyPattern(Generic[AnyStr]):
    def __init__(self, pattern: AnyStr, flags: int) -> None:
        self.pattern: AnyStr = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # so that it is found directly from now on
        return value


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """`re.compile`, put off until a method is called: a run needs few of fga's expressions, and all take 0.1 s.

    The functions of `re` do not take the result.
    """
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))


_UNPRINTABLE = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TERMINAL_CODES = regex(
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles and hyperlinks
    f"|{_UNPRINTABLE.pattern}"
)
_MARKUP = regex(
    r"[`*]|\\(?![^\W_])|<(?!\s)|&(?=#?\w{1,32};)|(?<![^\W_])_|_(?![^\W_])|~(?=~|$)|(?<=~)~|(?<=\])[(:]|!(?=\[)"
)
_FORMULA = regex(r"(^|;)(?=[ \"]*[-=+@＝＋－＠])")
_INLINE_MARKS = regex(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*+\)|`|\*\*")

# Each byte of UTF-8 as one sign for its class. Beyond ASCII, a character's first byte tells its script.
_CLASS_OF_BYTE = (
    b"......... n..n.................. ...............0000000000......."
    + (b"A" * 26 + b"." * 6 + b"a" * 26 + b"." * 5)
    + b"~" * 64  # the later bytes of a character
    + (b"e" * 14 + b"gg" + b"cccc" + b"g" * 13)  # accented Latin, Cyrillic, and other alphabets
    + (b"esk" + b"H" * 6 + b"K" * 5 + b"s" + b"E" * 16)  # symbols, kana, Han, Hangul and emoji
)

# Hundredths of a token for each class, and for the changes of class at which tokenizers cut. They are fitted to
# Llama 3's counts; scripts/score_tokens.py measures them.
_ASCII_COSTS = {b"a": 23, b"A": 28, b"0": 49, b".": 29, b" ": 5, b"n": 80, b" a": 8, b" 0": 160, b" .": 63}
_ASCII_COSTS |= {b".0": 86, b"a0": 87, b"aA": 116, b"0A": 200, b"A.": 200}
_COSTS = _ASCII_COSTS | {b"e": 80, b"c": 27, b"c~ ": 100, b"g": 54, b"s": 150, b"E": 250, b"k": 66, b"H": 89, b"K": 82}


def printable(text: str) -> str:
    """`text` without anything that a terminal would obey. Tabs and newlines stay."""
    return _TERMINAL_CODES.sub("", text) if _UNPRINTABLE.search(text) else text


def tokens(text: str) -> int:
    """Estimate what a modern tokenizer makes of `text`, erring high. The estimates of pieces add up to the whole's."""
    classes = text.encode(errors="replace").translate(_CLASS_OF_BYTE)
    costs = _ASCII_COSTS if text.isascii() else _COSTS
    return (sum([cost * classes.count(run) for run, cost in costs.items()]) + 99) // 100


def shorten(text: str, width: int) -> str:
    """`text` on one line of at most `width` characters, cut between words where it has any."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    head = line[:width].rpartition(" ")[0]
    return (head if len(head) > width // 2 else line[: width - 1]) + "…"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_named(wanted: str, name: str | None) -> bool:
    """Whether `wanted` is some whole words of a name, in any case."""
    return bool(re.search(rf"(?<![a-z]){re.escape(wanted.strip().casefold())}(?![a-z])", (name or "").casefold()))


def slug(text: str, width: int = 32) -> str:
    """A name that is safe in a path, in a flag and as a fabric session."""
    plain = normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", plain)[:width].strip("-")


def escaped(text: str) -> str:
    """`text` as Markdown that shows it as it is. In a table, `|` needs a backslash too."""
    return _MARKUP.sub(r"\\\g<0>", text)


def unmarked(markdown: str) -> str:
    """Without bold and code marks, and with only the words of its links."""
    return _INLINE_MARKS.sub(r"\1", markdown)


def fenced(text: str, language: str = "text") -> str:
    """`text` in a Markdown code block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """A spreadsheet runs a cell that opens like a formula. Where `;` parts the cells, one may open after that."""
    cells = ([_FORMULA.sub(r"\1'", " ".join(printable(cell).split())) for cell in row] for row in rows)
    out = StringIO()
    csv.writer(out, lineterminator="\n").writerows(cells)
    return out.getvalue()


def digest(*parts: object) -> str:
    """The SHA-256 of some JSON values, whatever the order of their keys."""
    return sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()
