"""A rough guess at a text's language, so that a translation is not taken for an invention."""

import re
from collections import Counter

_COMMON_WORDS = {
    "en": "the and of to that with are be for it this not has have by from we you",
    "de": "der das und ist nicht mit von den ein eine wird werden für auf dem zu bis sich wir im",
    "fr": "le les et est une pour dans du au sur pas qui sera nous sont aux",
    "es": "el los las y una por con del está será para se",
    "it": "il di che è per della gli sono non nel sarà",
    "pt": "não uma os com da dos é em ao são",
    "nl": "het een van niet zijn voor op wordt dat met",
    "other": "och att är og på er się nie jest że na ve bir için yang dan ja ei",
}
_LANGUAGES = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}


def language_of(text: str) -> str | None:
    """A language's code, or for other scripts than Latin the script's block. None if the text does not show it."""
    sample = text[:4000].lower()
    letters = [] if sample.isascii() else [letter for letter in sample if letter.isalpha()]
    scripts = Counter("cjk" if letter > "\u3000" else str(ord(letter) >> 8) for letter in letters if letter > "\u036f")
    if scripts.total() * 5 > len(letters):
        return scripts.most_common(1)[0][0]
    votes = Counter(_LANGUAGES[word] for word in re.findall(r"\w+", sample) if word in _LANGUAGES)
    return votes.most_common(1)[0][0] if votes else None
