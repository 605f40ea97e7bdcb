"""What may be quoted, and which of it says the most about a text or a query."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest

from fga.checks.wording import FILLERS, unspelled
from fga.sources import Passage, Source, Span
from fga.text import regex, unmarked
from fga.text.ranker import Index
from fga.text.sentences import sentences
from fga.text.terms import key_terms, searchable

LONGEST = 260
"""Characters at which a quotation is cut."""

_FURNITURE = r"^[ \t]*+(?:#|```|~~~|> ?\[!\w+\]|(?:To|Cc|Bcc|Date|Sent|Subject): ).*|^\|.+\n\|[ :|-]+$"
_COMMENT = r"^[ \t]*(?:#|;|//|```|~~~).*"
_BULLET = regex(r"(?m)^(?:> ?)*(?:(?:[-*+•|]|\d{1,3}[.)]) +|(?=[☐☑☒]))")
_MARKUP = regex(r"^[> ]+| ?\(\[[^\[\]]{1,20}\]\([^()\s]*\)\)$")
_BOX = regex(r"(?:\[[ xX]\]|[☐☑☒]) +")
_SENDER = regex(r'From: "?([^<"]*[^<"\s])')
# In capitals it is an abbreviation, and after a number a unit: "5 mm".
_FILLER = "|".join(sorted(form for word in FILLERS for form in (word, word.title())))
_SOUND = regex(rf"\{{\w+\}}|\[(?i:music|applause|laughter|inaudible)\]|\b(?<!\d )(?:{_FILLER})\b(?: ?[,-])?")
_LOOSE_MARK = regex(r" (?=[,.?!;:](?: |$))|,(?= ?[,.?!]|$)")
# "had had" is grammar, and "twenty twenty" is a year.
_REPEAT = regex(r"\b(?!had had|twenty|\d)((?:[\w']{1,12}+ ){0,3}[\w']{1,12}+)(?:,? \1(?![\w'-]))+", re.IGNORECASE)
_FALSE_START = regex(r"(?<![\w'])(?:([b-hj-np-tv-xz]{1,3}|[eiou]) (?=\1)|(I|[Ww]e|[Ii]t|[Yy]ou) (?=\2'))")
_WARM_UP = regex(r"^(?:(?:so|and|but|okay|'kay|yeah|well,|alright|i mean|right,)(?:[,.]? |\.?$)|[,.-] ?)+", re.I)
_LEANS_ON_ANOTHER = regex(r"[a-z]|(?:It|This|That|These|Those|They|He|She|But|And|Or|Then|Because|Which|Also)\b")
_RAMBLING = regex(
    r" (?:maybe|i think|i guess|i mean|you know|sort of|kind of|like|something|stuff|yeah|okay|[b-z]"
    r"|agenda|presentations?|slides?|meeting|lunch|thanks?|welcome|questions?|folder)\b(?!['’])"
)


@dataclass(frozen=True, eq=False)
class Quotation(Span):
    words: str
    """Without markup, and without the fillers of speech."""
    number: int
    """That of its passage, by which it is cited."""
    is_code: bool = False
    voice: str | None = None
    """Whom its "I" means: the speaker, or the sender of a mail."""
    lead_in: str | None = None
    """The words above its list, such as `Next steps:`. None outside a list or a table."""
    box: str = ""

    @cached_property
    def terms(self) -> list[str]:
        return key_terms(self.words[:LONGEST])

    @cached_property
    def lower(self) -> str:
        return searchable(self.words)

    @property
    def is_informative(self) -> bool:
        """Whether it can stand as a point: no question, no lead-in to a list, and more than a few words."""
        return not self.words.endswith(("?", ":", "？", "：", "{")) and len(self.terms) >= (2 if self.is_code else 3)


def quotations(passages: Iterable[Passage]) -> Iterator[Quotation]:
    """In order. Headings, comments and the headers of a mail are none."""
    senders: dict[Source, str] = {}
    above = ""
    for number, passage in enumerate(passages, 1):
        source, above = passage.source, "" if passage.heading else above
        for start, end, said in _statements(passage):
            words = unmarked(_MARKUP.sub("", _BULLET.sub("", said))).strip("| ")
            words = fluent(words) if source.kind == "speech" else words
            if passage.is_code:
                yield Quotation(source, start, end, said, number, is_code=True)
            elif sender := _SENDER.match(said):
                senders[source] = sender[1]
            elif words.strip("*.:=- ") not in ("", passage.heading):
                voice = Span(source, start, end).speaker or (None if said[0] == ">" else senders.get(source))
                lead_in = above if _BULLET.match(said) else None
                box = found[0] if (found := _BOX.match(words)) else ""
                yield Quotation(source, start, end, words.removeprefix(box), number, False, voice, lead_in, box)
                above = words if lead_in is None else above


def fluent(words: str) -> str:
    """Without fillers, stutters and the words that only take the floor. No other word changes."""
    words = _LOOSE_MARK.sub("", " ".join(_SOUND.sub(" ", unspelled(words)).split()))
    words = _REPEAT.sub(r"\1", _FALSE_START.sub("", words))
    rest = _WARM_UP.sub("", words)
    return rest[0].upper() + rest[1:] if rest != words and rest.partition(" ")[0].islower() else rest


def _statements(passage: Passage) -> Iterator[tuple[int, int, str]]:
    """Each with its start and end in the source. A short item of a list stays whole."""
    source, end = passage.source, 0
    names = "|".join(map(re.escape, source.speakers)) or "(?!)"
    unquoted = _COMMENT if passage.is_code else rf"{_FURNITURE}|^\**(?:{names})\**[:：]\**"
    text = re.sub(unquoted, lambda found: "\n" * len(found[0]), passage.text, flags=re.MULTILINE)
    is_prose = source.kind == "text" and not passage.is_code
    for block in sentences(text, whole_items=bool(_BULLET.search(text))) if is_prose else text.split("\n"):
        is_item = _BULLET.match(block) and (len(block) <= LONGEST or block[0] == "|")
        for said in [" ".join(block.split())] if is_item or passage.is_code or source.is_digest else sentences(block):
            ends = [end := text.index(word, end) + len(word) for word in said.split()]  # its spacing is not the text's
            if any(map(str.isalnum, said)):
                yield passage.start + ends[0] - len(said.partition(" ")[0]), passage.start + end, said


def picked(quotations: Sequence[Quotation], count: int) -> list[Quotation]:
    """Each in turn has the most of the text's recurring words that no earlier one has."""
    unsaid = Counter(term for each in quotations for term in each.terms)
    ease = {each: _ease(each, index) for index, each in enumerate(quotations) if each.is_informative}

    def gain(quotation: Quotation) -> float:
        return ease[quotation] * sum(unsaid[term] for term in quotation.terms)

    shortlist, chosen = nlargest(200, ease, key=gain), list[Quotation]()
    while shortlist and len(chosen) < count and gain(best := max(shortlist, key=gain)):
        chosen.append(best)
        unsaid.subtract({term: unsaid[term] for term in best.terms})
    return chosen


def matching(quotations: Sequence[Quotation], query: str) -> list[Quotation]:
    """The best few, and none that is far behind the best."""
    scores = Index(each.words for each in quotations).matches(query)
    best = nlargest(5, scores, key=scores.__getitem__)
    return [quotations[index] for index in best if scores[index] > 0.4 * scores[best[0]]]


def _ease(quotation: Quotation, index: int) -> float:
    """How well it reads out of its place, for its length. What is written mostly opens with what it is about."""
    words, is_spoken = quotation.words, quotation.source.kind == "speech"
    faults = (len(words) > LONGEST) + bool(_LEANS_ON_ANOTHER.match(words))
    if is_spoken:
        faults += words[-1].isalnum() + len(_RAMBLING.findall(quotation.lower)) + max(6 - len(quotation.terms), 0)
    return float(0.65**faults / len(words) ** 0.25 * (1 if is_spoken else max(6 - 2 * index, 1)))
