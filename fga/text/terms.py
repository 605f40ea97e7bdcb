"""A text as search terms: stems, the parts of identifiers, and pairs of characters where there are no spaces."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from threading import Lock
from unicodedata import normalize

from Stemmer import Stemmer

from fga.text import regex

STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, whose particles are written onto the word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Indic vowel signs are not \w.
_WORD = regex(rf"([{_UNSPACED}]+)|((?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])+(?:[.:]\d+)*)")
_PART_GAP = regex(r"[_.:]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=\d)")
_ACCENT = regex("[\u0300-\u036f]")

_STEMMER = Stemmer("english", 0)
_STEMMER_LOCK = Lock()  # a stemmer keeps state between the steps of one word


def terms(text: str) -> Iterator[str]:
    """Every term of `text`, in order and with repeats."""
    return chain.from_iterable(map(_all_terms, text.split()))


def key_terms(text: str) -> list[str]:
    """The terms that carry meaning, once each."""
    return list(dict.fromkeys(chain.from_iterable(map(_key_terms, text.split()))))


def searchable(text: str) -> str:
    """`text` as cues see it: in lower case, with a space before every word."""
    text = text.lower()
    for mark in '\n\t("“*`=':
        text = text.replace(mark, " ")
    return " " + text


def subject_terms(text: str) -> Iterator[str]:
    """The terms that can tell what a text is about, in order and with repeats. Numbers and web addresses cannot."""
    return chain.from_iterable(map(_subject_terms, text.split()))


@lru_cache(maxsize=1 << 17)
def _all_terms(chunk: str) -> tuple[str, ...]:
    return tuple(map(_stem, _words(chunk)))


@lru_cache(maxsize=1 << 15)
def _key_terms(chunk: str) -> tuple[str, ...]:
    return tuple(_stem(word) for word in _words(chunk) if word not in STOP_WORDS)


@lru_cache(maxsize=1 << 17)
def _subject_terms(chunk: str) -> tuple[str, ...]:
    return () if "://" in chunk else tuple(term for term in _key_terms(chunk) if term[0].isalpha())


def _words(chunk: str) -> Iterator[str]:
    """An identifier counts both whole and in parts, so that the exact name ranks first."""
    if not chunk.isascii():
        chunk = normalize("NFC", _ACCENT.sub("", normalize("NFKD", chunk)))
    for unspaced, word in _WORD.findall(chunk):
        if unspaced:
            yield from (unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1)))
        elif word := word.strip("_"):
            yield word.casefold()
            if len(parts := _PART_GAP.split(word)) > 1:
                yield from (part.casefold() for part in parts if part)


def _stem(word: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMER.stemWord(word))
