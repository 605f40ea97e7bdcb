"""Find the turns in a text of `Name: words` lines.

One line cannot tell "Mira: it leaks" from "Roof: it leaks", so the labels are judged together.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fga.text import regex

_LABEL = regex(
    r"^[ \t]*```.*(?:\n(?![ \t]*```).*)*+(?:\n.*)?"
    r"|^(?:\*\*|(\[))?(?P<name>@?[^\W\d_][^\n:：*=(\[\]{<|\"/?!;]{0,60}+(?:[(\[][^\n:]{1,120}[)\]])?)"
    r"(?(1)\])(?:\*\*)?(?::(?:\*\*)?(?:[ \t]+|$)|：(?:\*\*)? ?)(?P<words>.*)",
    re.MULTILINE,
)
_READ_LABEL = regex(r"^(?P<name>[^#\n][^:\n]{0,149}): (?P<words>.*)", re.MULTILINE)
# Words that label a field of a form, a setting or a remark. A label with one of them at either end is no name.
_FIELD = regex(
    r"(?i)(?:note|nb|ps|todo|to-do|fixme|warn|warning|caution|error|info|debug|trace|fatal|notice|tip|hint|important"
    r"|example|usage|summary|description|title|name|subject|topic|date|time|when|where|why|what|who|how|from|to|cc|re"
    r"|location|attendee|participant|present|absent|apologie|agenda|action|item|task|decision|question|answer|owner|due"
    r"|deadline|status|priority|severity|impact|cause|fix|problem|issue|solution|resolution|mitigation|result|outcome"
    r"|reason|risk|goal|step|option|pro|con|update|edit|source|link|url|tag|type|kind|version|author|comment|message"
    r"|input|output|expected|actual|before|after|background|context|conclusion|reminder|idea|ingredient|method|cost"
    r"|total|figure|table|chapter|section|part|day|week|phase|keyword|duration|label|value|text|command|default|blocker"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|hinweis|datum|achtung|nota|remarque|注意|备注)s?"
)
PARTICLES = frozenset(["van", "von", "der", "den", "de", "del", "da", "di", "du", "la", "le", "bin", "al", "of", "ap"])
_PERSONAL = regex(
    r"\bI\b|[?？؟我你私]|(?i:\b(?:i['’]\w+|i (?:will|can|am|have)|we|me|my|let['’]s|yes|yeah|ok|okay|thanks"
    r"|ich|wir|je|nous|vous|yo|я|мы)\b)"
)
_SENTENCE = regex(r"(?:[^\W\d_]+[,'’]? ){3}|[^\W\d_] ?[.?!…。？！।؟]$")
_SECTION_END = regex(r"\n(?:#{1,6} |```|.+\n(?:={3,}|-{3,})$)", re.MULTILINE)
_PARAGRAPH_END = regex(rf"\n\n|{_SECTION_END.pattern}", re.MULTILINE)


class Turn(NamedTuple):
    start: int
    end: int
    speaker: str


def lines(text: str, start: int) -> list[Turn]:
    """The turns from `start` on, in a text that a reader of speech wrote: one a line, under any name at all."""
    labels = list(_READ_LABEL.finditer(text, start))
    if len(labels) < 0.6 * len(re.findall(r"(?m)^[^#\n]", text[start:])):
        labels = [label for label in labels if is_name(_name(label)) and not _name(label).islower()]
        uses = Counter(map(_name, labels))
        labels = [label for label in labels if uses[_name(label)] > 1 or _name(label).isupper()]
    return [Turn(*label.span(), _name(label)) for label in labels]


def turns(text: str) -> list[Turn]:
    """The turns in any text, in order."""
    labels = [label for label in _LABEL.finditer(text) if not label["name"] or _is_label(_name(label))]
    spoken = _spoken(labels, text)
    following = dict(pairwise([*(label.start() for label in labels), len(text) + 1]))
    starts = {label.start() for label in spoken}
    is_transcript = _share(spoken, text) > 0.4
    found = []
    for label in spoken:
        limit = following[label.start()]
        # Only between two turns of a transcript is a further paragraph sure to be the same speaker's.
        ending = (_SECTION_END if is_transcript and limit in starts else _PARAGRAPH_END).search(
            text, label.end(), limit
        )
        found.append(Turn(label.start(), ending.start() if ending else limit - 1, _name(label)))
    return found


def is_name(label: str) -> bool:
    """Whether a label could be what somebody is called: "Hon. Mary Ng (Trade)", "PhD A", "mira" or "田中"."""
    return _is_label(label) and not any(_FIELD.fullmatch(word) for word in _words(label)[:1] + _words(label)[-1:])


def personal_share(texts: Sequence[str]) -> float:
    """How many of them ask, agree or speak of themselves."""
    return sum(bool(_PERSONAL.search(text)) for text in texts) / max(len(texts), 1)


@lru_cache(maxsize=1 << 10)
def _is_label(label: str) -> bool:
    words = _words(label)
    if not 0 < len(words) <= 6:
        return False
    is_proper = all(not word.islower() or word in PARTICLES for word in words)
    return is_proper or (len(words) <= 2 and (label.islower() or bool(_FIELD.fullmatch(words[0]))))


def _words(label: str) -> list[str]:
    return re.split(r"[(\[]", label)[0].split()


def _name(label: re.Match[str]) -> str:
    return label["name"].strip()


def _share(labels: Sequence[re.Match[str]], text: str) -> float:
    return sum(label.end() - label.start() for label in labels) / max(len(text), 1)


def _spoken(labels: Sequence[re.Match[str]], text: str) -> list[re.Match[str]]:
    names = {name for name in {_name(label) for label in labels if label["name"]} if is_name(name)}
    named = [label for label in labels if label["name"] and _name(label) in names]
    uses = Counter(map(_name, named))
    # The key of a setting never has a sentence after it.
    talkers = {_name(label) for label in named if _SENTENCE.search(_opening(label, text))}
    named = [
        label
        for label in named
        if _name(label) in talkers or (label["words"] and uses[_name(label)] > 1 and not _name(label).islower())
    ]
    sample = [_opening(label, text) for label in named[:500]]
    sentences = sum(bool(_SENTENCE.search(words)) for words in sample) / max(len(sample), 1)
    returns = any(uses[name] > 1 for name in talkers)
    if returns and sentences >= 0.5 and _share(named, text) > 0.5:
        return named
    if personal_share(sample) < (0.25 if returns else 0.5):
        return []
    # Amid other text, a turn stands next to somebody else's, or bears a full name.
    heard = {_name(label) for label in named if is_full_name(_name(label)) and re.search(r"\bI\b", label["words"])}
    for one, other in pairwise(named):
        between = text[one.end() : other.start()]
        is_regular = uses[_name(one)] > 1 or uses[_name(other)] > 1
        if _name(one) != _name(other) and between.count("\n\n") <= is_regular and "\n#" not in between:
            heard |= {_name(one), _name(other)}
    return [label for label in named if _name(label) in heard]


def _opening(label: re.Match[str], text: str) -> str:
    """A turn's first words, which may stand on the line below the name."""
    return label["words"][:300] or text[label.end() + 1 : label.end() + 300].partition("\n")[0].partition(": ")[0]


def is_full_name(name: str) -> bool:
    return " " in name and name.istitle()
