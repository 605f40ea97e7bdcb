"""Compare wording. Case, punctuation, fillers and stutters do not count; words, signs and currencies do."""

import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

from fga.masking.placeholders import PLACEHOLDER
from fga.text import regex

FILLERS = frozenset("um umm uh uhh uhm er erm eh ah oh hm hmm mm mmm mhm huh äh ähm euh".split())  # noqa: SIM905
_FILLER_PHRASES = {("you", "know"), ("i", "mean"), ("sort", "of"), ("kind", "of")}
_ASIDES = FILLERS | {"like", "so", "well", "yeah", "okay", "kay"}

# The name of a tag such as {vocalsound}, a link's address and a time stamp are not part of what was said.
_UNSAID = regex(r"\{\w+\}|(?<=\])\([^()\s]{1,300}\)|(?<=\w)['’](?=\w)")
_SPELLED = regex(r"\b(?:[A-Z]_){2,}")
_IDEOGRAPHS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = regex(
    rf"(?<![\w%)+-])[-+](?=\$?\d)|[<>](?==? ?\d)|\d+(?:[.,]\d+)*|[$%€£¥₹°±≤≥{_IDEOGRAPHS}]|[^\W\d_{_IDEOGRAPHS}]+"
)
_OMISSION = regex(rf"…|\.\.\.|\[[^\[\]]*\]|{PLACEHOLDER}")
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


def unspelled(text: str) -> str:
    """Transcripts write TV as `T_V_`."""
    return _SPELLED.sub(lambda letters: letters[0].replace("_", ""), text) if "_" in text else text


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(normalize("NFKC", _UNSAID.sub("", text)).replace("\u2212", "-").casefold())


def pieces(quotation: str) -> list[list[str]]:
    """The stretches of a quotation between its ellipses, editorial brackets and masked secrets."""
    found = ([word for word in tokens(piece) if word not in FILLERS] for piece in _OMISSION.split(quotation))
    return [piece for piece in found if piece]


def locate(wanted: Sequence[str], said: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last token of the first few places where `said` has the words of `wanted`."""
    found: list[tuple[int, int]] = []
    patience = 20 * (len(said) + len(wanted))  # keeps a text of one repeated word from taking quadratic time
    for start, word in enumerate(said):
        if word[0] == wanted[0][0] and patience > 0 and len(found) < 20:
            end, is_whole = _follow(wanted, said, start)
            patience -= end - start
            # "5%" is not what "-5%" says.
            if is_whole and not (word[0].isdigit() and start and said[start - 1] == "-"):
                found.append((start, end - 1))
    return found


def _follow(wanted: Sequence[str], said: Sequence[str], start: int) -> tuple[int, bool]:
    """How far `said` goes along with `wanted`, and whether that is all of it."""
    have, want = start, 0
    while want < len(wanted) and have < len(said):
        if said[have] == wanted[want]:
            have, want = have + 1, want + 1
        elif count := _spelling(wanted[want], said, have):
            have, want = have + count, want + 1
        elif count := _spelling(said[have], wanted, want):
            have, want = have + 1, want + count
        elif want and (count := _noise(said, have)):
            have += count
        else:
            break
    return have, want == len(wanted)


def _spelling(word: str, parts: Sequence[str], start: int) -> int:
    """How many of the parts make up the word, as "e" and "mail" do, or 0."""
    if not word.startswith(parts[start]) or not word.isalpha():
        return 0
    return next((count for count in range(2, 7) if "".join(parts[start : start + count]) == word), 0)


def _noise(said: Sequence[str], at: int) -> int:
    """How many tokens from here are a filler, a false start or a repeat."""
    word = said[at]
    if tuple(said[at : at + 2]) in _FILLER_PHRASES:
        return 2
    if word in _ASIDES or (len(word) == 1 and word.isascii() and word.isalpha()):
        return 1
    after = [each for each in said[at + 1 : at + 7] if each not in FILLERS]
    before = [each for each in said[max(at - 7, 0) : at] if each not in FILLERS]
    is_false_start = word.isalpha() and word not in ("no", "not") and any(each.startswith(word) for each in after[:2])
    return int(is_false_start or word in before[-4:])


def language_of(text: str) -> str | None:
    """A language's code, or for other scripts than Latin the script's block. None if the text does not show it."""
    sample = text[:4000].lower()
    letters = [] if sample.isascii() else [letter for letter in sample if letter.isalpha()]
    scripts = Counter("cjk" if letter > "\u3000" else str(ord(letter) >> 8) for letter in letters if letter > "\u036f")
    if scripts.total() * 5 > len(letters):
        return scripts.most_common(1)[0][0]
    votes = Counter(_LANGUAGES[word] for word in re.findall(r"\w+", sample) if word in _LANGUAGES)
    return votes.most_common(1)[0][0] if votes else None
