"""Bytes to text, without guessing in silence."""

import codecs
import re
from collections import Counter
from unicodedata import normalize

from fga.errors import InputError
from fga.text import printable, regex

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = regex(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_STRAY_BYTE = regex("[\udc80-\udcff]")
# Zero-width spaces, soft hyphens, and the tag letters that can spell out words which only a model sees.
_INVISIBLE = regex("[\u200b\u2060\xad\U000e0000-\U000e007f]")
# What other encodings look like when read as Windows-1252: long runs of accents, or signs inside words.
_GARBLED = regex(r"[¡-ªµ-ÿ]{4}|[^\W\d][¡-¬¯±³¶¸¹¼-¿ƒ†‡ˆ‰˜][^\W\d]|Ã[\xa0-¿]|\ufffd")
_WESTERN_ALPHABETS = ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõú", "àèéìíòóùúçï", "åäöæøé", "áðéíóúýþæö")


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and a notice if its encoding was a guess."""
    encoding = encoding or _evident_encoding(data)
    try:
        text = data.decode(encoding or "utf-8", "strict" if encoding else "surrogateescape")
    except LookupError:
        raise InputError(f"'{encoding}' is not a text encoding.", "Try utf-8, cp1252 or gb18030.") from None
    except UnicodeError:
        raise InputError(f"{name} is not valid {encoding}.", "Name its encoding with --encoding.") from None
    sample = text[:65536].rstrip("\0")
    if len(_CONTROLS.findall(sample)) * 50 > len(sample):
        raise InputError(f"{name} is a binary file.", "If it is text after all, name its --encoding.")
    if not encoding and "\x1b$" in sample:
        raise InputError(f"{name} switches character sets.", "Name its encoding, such as --encoding iso2022_jp.")
    if text.isascii() or not _STRAY_BYTE.search(text):
        return text, ""
    notice = f"{name} is not plain UTF-8, so Windows-1252 was assumed. If that is wrong, use --encoding."
    return _as_windows(data, text, name), notice


def tidy(text: str) -> str:
    """One form for every way of saving the same text. Line numbers stay as an editor shows them."""
    text = _with_newlines(text) if "\r" in text else text
    for space in "\x0b\x0c\x85\xa0\u2028\u2029\u202f":
        text = text.replace(space, " ")
    text = printable(text if text.isascii() else _INVISIBLE.sub("", text))
    if " \n" in text or "\t\n" in text:
        text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    return normalize("NFC", text).rstrip()


def as_written(text: str) -> str:
    """Text with its spacing as it is, which matters in a diff or a pattern. Only the line ends are made one."""
    return printable(_with_newlines(text))


def _with_newlines(text: str) -> str:
    """Carriage returns before a newline are part of it. Any other ends a line."""
    if "\r\r\n" in text:
        text = "\n".join(line.rstrip("\r") for line in text.split("\n"))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _evident_encoding(data: bytes) -> str | None:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    # UTF-16 without a mark: the zero bytes of spaces and Latin letters all fall on one side.
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(len(data[:4096]) // 20, 10 * min(even, odd)) and len(data) % 2 == 0:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _as_windows(data: bytes, as_utf8: str, name: str) -> str:
    strays = _STRAY_BYTE.subn("", as_utf8)[1]
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - strays
    if sound >= 2 * strays:  # UTF-8 with a few pasted or torn characters
        return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"), as_utf8)
    text = data.decode("cp1252", "replace")
    if _GARBLED.search(text) or not _western(text):
        raise InputError(
            f"The encoding of {name} is unclear.",
            "Name it with --encoding, such as cp1252, gb18030, shift_jis, cp1250 or cp1251.",
        )
    return text


def _western(text: str) -> bool:
    """Do the accents fit one Western language? A sprinkling, as in names, always does."""
    accents = Counter(re.findall("[ß-öø-ÿœšž]", text[:65536].lower()))
    total = accents.total()
    best = max(sum(accents[letter] for letter in alphabet) for alphabet in _WESTERN_ALPHABETS)
    return total < max(25, len(text[:65536]) // 25) or best >= 0.8 * total
