"""The words that carry no meaning, and text as cues see it."""

import re
from pathlib import Path

from fga.text import regex

STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so pairs of characters stand in for words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_PAIR = regex(f"(?=([{_UNSPACED}]{{2}}))")
_WORD = regex(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff]){{3,}}")  # Indic vowel signs are not \w
_LATIN_WORD = regex(r"[a-zß-öø-ɏ][a-z0-9ß-öø-ɏ]{2,}")
_NOT_LATIN = regex("[\u0370-\u1fff\u3040-\ud7ff]")
SPEAKER = regex(r"^[^\W\d_a-z][\w.'-]*(?: (?:[^\W_a-z]|\()[^:\n]{0,70})?: ", re.MULTILINE)
_URL = regex(r"https?://\S+")


def words(text: str) -> list[str]:
    """The words of `text` that carry meaning, in lower case."""
    text = _URL.sub(" ", text.lower()) if "://" in text else text.lower()
    if text.isascii() or not _NOT_LATIN.search(text):
        return [word for word in _LATIN_WORD.findall(text) if word not in STOP_WORDS]
    spaced = [word for word in _WORD.findall(text) if word not in STOP_WORDS and not word[0].isdigit()]
    return spaced + _PAIR.findall(text)


def searchable(text: str) -> str:
    """`text` as cues see it: in lower case, with a space before every word."""
    text = text.lower()
    for mark in '\n\t("“*`=':
        text = text.replace(mark, " ")
    return " " + text
