"""Bytes to clean text, without guessing in silence."""

import re
from collections import Counter
from unicodedata import normalize

from fga.errors import InputError
from fga.text import printable, regex

_CONTROLS = regex(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = regex("[\udc80-\udcff]")
# Zero-width spaces, soft hyphens, and the tag letters that can spell out words which only a model sees.
_INVISIBLE = regex("[\u200b\u2060\xad\U000e0000-\U000e007f]")
_IF_TEXT = "If it is text after all, name its --encoding."
_SHORTEST_BLOB = 1000
"""Shorter runs may be keys or hashes. They stay, for the setting rules and for masking."""
_LONGEST_SECRET = 16_000

_CHARACTER = r"[A-Za-z0-9+/_-]"
_NEXT_LINE = r"(?:\n[ \t>]*+|\\n)"
_BLOB = regex(
    rf"""(?P<key>PRIVATE\ KEY(?:\ BLOCK)?-----(?:[^-]|-(?!----)){{0,{_LONGEST_SECRET}}}+)
      | (?<!{_CHARACTER})(?:
          (?P<token>eyJ[\w-]{{8,{_LONGEST_SECRET}}}+(?:\.[\w-]{{0,{_LONGEST_SECRET}}}+){{2,4}})
        | (?:(?<=;base64,)(?P<uri>)|(?={_CHARACTER}{{60}})){_CHARACTER}++
          (?:{_NEXT_LINE}{_CHARACTER}{{60,}}+)*+
          (?:{_NEXT_LINE}(?:[A-Za-z0-9+/]++(?==+(?![\w"']\w))|(?:[A-Za-z0-9+/]{{4}}){{4,}}+$))?=*+
      )""",
    re.VERBOSE | re.MULTILINE,
)


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and a notice if its encoding was a guess."""
    if encoding:
        return _decoded(data, name, encoding), ""
    if is_utf8(data):
        text, strays = _STRAY_BYTE.subn(_as_pasted, data.decode("utf-8", "surrogateescape"))
        return text, _notice(name, "Windows-1252") if strays else ""

    import chardet  # late, as UTF-8 has no need of it

    # Among all the code pages that it knows, it takes a short Western note for DOS or Mac text.
    found = chardet.detect(data, max_bytes=len(data), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    if not (guess := found["encoding"]):
        raise InputError(f"{name} is a binary file.", _IF_TEXT)
    return _decoded(data, name, guess), "" if guess.lower().startswith("utf") else _notice(name, guess)


def tidy(text: str) -> str:
    """One form for every way of saving the same text. Line numbers stay as an editor shows them."""
    for space in "\x0b\x0c\x85\xa0\u2028\u2029\u202f":
        text = text.replace(space, " ")
    text = as_written(text if text.isascii() else _INVISIBLE.sub("", text))
    if " \n" in text or "\t\n" in text:
        text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    return normalize("NFC", text).rstrip()


def as_written(text: str) -> str:
    """Text with its spacing as it is, which matters in a diff or a pattern. Only the line ends are made one."""
    if "\r\r\n" in text:  # carriage returns before a newline are part of it, and any other ends a line
        text = "\n".join(line.rstrip("\r") for line in text.split("\n"))
    return printable(text.replace("\r\n", "\n").replace("\r", "\n"))


def _decoded(data: bytes, name: str, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"'{encoding}' is not a text encoding.", "Try utf-8, cp1252 or gb18030.") from None
    except UnicodeError:
        raise InputError(f"{name} is not valid {encoding}.", "Name its encoding with --encoding.") from None
    if _is_binary(text):
        raise InputError(f"{name} is a binary file.", _IF_TEXT)
    return text


def _as_pasted(stray: re.Match[str]) -> str:
    return stray[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace")


def is_utf8(data: bytes) -> bool:
    """A few pasted or torn bytes are allowed. UTF-16 and ISO-2022 can be valid UTF-8, but for their controls."""
    text = data.decode("utf-8", "ignore")
    sound, strays = len(text) - len(text.encode("ascii", "ignore")), len(data) - len(text.encode())
    return sound >= 2 * strays and not _is_binary(text) and "\x1b$" not in text[:65536]


def _is_binary(text: str) -> bool:
    sample = text[:65536].rstrip("\0")
    return len(_CONTROLS.findall(sample)) * 50 > len(sample)


def _notice(name: str, encoding: str) -> str:
    return f"{name} is not plain UTF-8, so {encoding} was assumed. If that is wrong, use --encoding."


def without_base64(text: str, left_out: Counter[str]) -> str:
    """`text` with a few words for each blob, which nobody reads and a model would be paid to.

    It has as many lines as before. Private keys and JWTs stay.
    """

    def replace(match: re.Match[str]) -> str:
        if match["key"] or match["token"] or (match["uri"] is None and not _is_encoded(match[0])):
            return match[0]
        left_out["base64 block"] += 1
        return "(base64 left out)" + "\n" * match[0].count("\n")

    return _BLOB.sub(replace, text)


def _is_encoded(run: str) -> bool:
    """Long rules, digits, hashes and gene sequences lack the mix of letters; lists of paths lack the capitals."""
    if len(run) < _SHORTEST_BLOB:
        return False
    sample = run[:4000]
    return len(re.findall("[A-Z]", sample)) * 5 > len(sample) and all(re.search(each, run) for each in ("[g-z]", r"\d"))
