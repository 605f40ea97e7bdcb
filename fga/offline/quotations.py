"""The sentences, list items and lines of a passage: whatever may be quoted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from fga.offline.speech import fluent
from fga.sources import Passage, Source, Span
from fga.text import escaped, regex, shorten
from fga.text.sentences import sentences
from fga.text.terms import key_terms
from fga.text.words import searchable

LONGEST = 260
"""Characters at which a quotation is cut."""

_FURNITURE = regex(
    r"(?m)^[ \t]*+(?:#|```|~~~|> ?\[!\w+\]|(?:To|Cc|Bcc|Date|Sent|Subject): |[-=|: ]{3,}+$).*|^\|.+\n\|[ :|-]+$"
)
_COMMENT = regex(r"(?m)^[ \t]*(?:#|;|//|```|~~~).*")
_BULLET = regex(r"^(?:> ?)*(?:(?:[-*+•|]|\d{1,3}[.)]) +|(?=[☐☑☒]))")
_MARKUP = regex(r"^[> ]+| ?\(\[[^\[\]]{1,20}\]\([^()\s]*\)\)$|!?\[([^\[\]]*)\]\([^()\s]*\)|`|\*\*")
_BOX = regex(r"(?:\[[ xX]\]|[☐☑☒]) +")
_SENDER = regex(r'From: "?([^<"]*[^<"\s])')
_LOGGED = regex(r".{0,12}\d\d:\d\d:\d\d")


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

    @cached_property
    def key(self) -> str:
        """Lines of a log that differ only in their figures say the same. Two people's promises do not."""
        is_logged = _LOGGED.match(self.words) and "CVE" not in self.words
        return " ".join(filter(str.isalpha, self.words.split())) if is_logged else f"{self.voice} {self.words}"

    @property
    def is_spoken(self) -> bool:
        return self.source.kind == "speech"

    def markdown(self, start: int = 0) -> str:
        """Its words from `start` on. Those of a digest are fga's own, and so get no quotation marks."""
        words = shorten(self.words[start:], LONGEST)
        if self.is_code and "`" not in words:
            return f"`{words}`"
        return escaped(words) if self.source.is_digest else "“" + escaped(re.sub("[“”]", '"', words)) + "”"


def quotations(passages: Iterable[Passage]) -> Iterator[Quotation]:
    """In order. Headings, comments and the headers of a mail are none."""
    senders: dict[Source, str] = {}
    above = ""
    for number, passage in enumerate(passages, 1):
        source, above = passage.source, "" if passage.heading else above
        for span, said in _statements(passage):
            if passage.is_code:
                yield Quotation(source, span.start, span.end, said, number, is_code=True)
            elif sender := _SENDER.match(said):
                senders[source] = sender[1]
            elif (words := _words(said, span)).strip("*.: ") not in ("", passage.heading):
                voice = span.speaker or (None if said[0] == ">" else senders.get(source))
                lead_in, box = above if _BULLET.match(said) else None, found[0] if (found := _BOX.match(words)) else ""
                yield Quotation(source, span.start, span.end, words[len(box) :], number, False, voice, lead_in, box)
                above = words if lead_in is None else above


def _words(said: str, span: Span) -> str:
    words = _BULLET.sub("", said)
    words = words if span.source.is_digest else _MARKUP.sub(r"\1", words).strip("| ")
    words = words.removeprefix(f"{span.speaker}: ")
    return fluent(words) if span.source.kind == "speech" else words


def _statements(passage: Passage) -> Iterator[tuple[Span, str]]:
    text = (_COMMENT if passage.is_code else _FURNITURE).sub(lambda found: " " * len(found[0]), passage.text)
    is_by_line = passage.is_code or passage.source.kind != "text"
    blocks = (" ".join(line.split()) for line in text.split("\n")) if is_by_line else _blocks(text)
    end = 0
    for block in blocks:
        is_whole = passage.is_code or (_BULLET.match(block) and (len(block) <= LONGEST or block[0] == "|"))
        for said in [block] if is_whole or passage.source.is_digest else sentences(block):
            start = end
            for index, word in enumerate(said.split()):  # its white space is no longer that of the text
                end = text.index(word, end) + len(word)
                start = start if index else end - len(word)
            if any(map(str.isalnum, said)):
                yield Span(passage.source, passage.start + start, passage.start + end), said


def _blocks(text: str) -> Iterable[str]:
    """A list's item may be quoted whole."""
    return sentences(text, whole_items=any(map(_BULLET.match, text.split("\n"))))
