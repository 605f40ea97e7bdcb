"""Small text helpers with no knowledge of the rest of fga."""

import re

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles and hyperlinks
    f"|{_UNPRINTABLE.pattern}"
)


def printable(text: str) -> str:
    """`text` without anything that a terminal would obey. Tabs and newlines stay."""
    return _TERMINAL_CODES.sub("", text) if _UNPRINTABLE.search(text) else text


def tokens(text: str) -> int:
    """Estimate tokens: four ASCII characters make one, and so does one CJK character."""
    extra_bytes = 0 if text.isascii() else len(text.encode()) - len(text)
    return (len(text) + extra_bytes * 3 // 2 + 3) // 4


def shorten(text: str, width: int) -> str:
    """`text` on one line of at most `width` characters, cut between words where it has any."""
    line = " ".join(text.split())
    if len(line) <= width:
        return line
    head = line[:width].rpartition(" ")[0]
    return (head if len(head) > width // 2 else line[: width - 1]) + "…"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def slug(text: str, width: int = 32) -> str:
    """A name that is safe in a path, in a flag and as a fabric session."""
    from unicodedata import normalize

    plain = normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", plain)[:width].strip("-")


def escaped(text: str) -> str:
    """`text` as Markdown that shows it as it is."""
    return re.sub(r"[\\`*<|]|\[(?=[^\]]*\]\()|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)


def fenced(text: str, language: str = "text") -> str:
    """`text` in a Markdown code block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def digest(*parts: object) -> str:
    """The SHA-256 of some JSON values, whatever the order of their keys."""
    from hashlib import sha256

    import orjson

    return sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()
