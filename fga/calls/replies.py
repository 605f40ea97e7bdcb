"""Tell a reply that loops, or was cut off. Fabric passes on no finish reason, so only the text can say."""

import re

from fga.engines.base import Model, most_tokens
from fga.text import regex, tokens
from fga.text.sentences import SENTENCE_END

_CLOSED = regex(r"""[.!?…:;)\]}|>"'”’»*_`。！？）」』।؟]$""")
_HANGING = regex(r"(?:[,(，、]|\[[\d, -]*|\s(?:the|an|and|or|of|to|with|that|because)|^[-*+•]|^#+)$")
_NUMBERING = regex(r"^\s*\d+[.)]|\[[\d, -]+\]", re.MULTILINE)
_FOUR_TIMES = regex(r"(.{1,200}?)\1{3,}", re.DOTALL)
_LOOP_TOKENS = 20
_LONG_SENTENCE = 25
"""Words beyond which a line is prose, and no title or item of a list."""


def loops(reply: str) -> bool:
    """Whether the same words come four times running, whatever their numbers in a list and their citations."""
    words = re.findall(r"\w+", _NUMBERING.sub("", reply))
    signs: dict[str, str] = {}
    spelt = "".join(signs.setdefault(word, chr(len(signs))) for word in words)
    runs = (" ".join(words[slice(*run.span())]) for run in _FOUR_TIMES.finditer(spelt))
    return any(tokens(run) >= _LOOP_TOKENS and any(map(str.isalpha, run)) for run in runs)


def looks_cut_off(reply: str, model: Model, original: str = "") -> bool:
    """`original` is the text that it rewrites, which may itself stop in the middle of a sentence."""
    count = tokens(reply) if _CLOSED.search(reply) else most_tokens(reply)
    return 0 < 0.9 * model.reply_tokens < count or (_breaks_off(reply) and not _breaks_off(original))


def _breaks_off(reply: str) -> bool:
    *earlier, last = [line.strip() for line in reply.split("\n") if line.strip()] or [""]
    if sum(line.startswith("```") for line in (*earlier, last)) % 2:
        return True
    if _HANGING.search(last[-40:]) or (last.startswith("|") and not last.endswith("|")):
        return True
    if _CLOSED.search(last) or last.startswith("#"):
        return bool(earlier and re.fullmatch(r"\d+[.)]", last))  # an item's number, and no item
    # Some writers close no line, so it counts only against the reply's own habit.
    *closed, rest = SENTENCE_END.split(_NUMBERING.sub("", last))
    if re.search(r"^\W*\w+(?: \w+)?:\W|://\S+$", rest):  # a field such as "Owner: Maya", or a link
        return False
    alike = [line for line in earlier if line[0] != "#" and line[0].isalpha() == last[:1].isalpha() and line[-1] != ":"]
    if alike:
        return len(last.split()) > 3 and all(_CLOSED.search(line) for line in alike)
    return bool(closed and rest[-1:].isalnum()) or len(rest.split()) > _LONG_SENTENCE
