"""The sentences, list items and lines of a call's passages: whatever may be quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from fga.offline.speech import fluent
from fga.sources import Passage, Source, Span
from fga.sources.structure import structure_of
from fga.text import escaped, regex, shorten
from fga.text.sentences import sentences
from fga.text.terms import key_terms
from fga.text.words import searchable

LONGEST = 260
"""Characters at which a quotation is cut."""

_FURNITURE = regex(
    r"^[ \t]*+(?:#|```|~~~|> ?\[!\w+\]|(?:From|To|Cc|Bcc|Date|Sent|Subject): |[-=|: ]{3,}+$).*|^\|.+\n\|[ :|-]+$",
    re.MULTILINE,
)
_COMMENT = regex(r"^[ \t]*(?:#|;|//|```|~~~).*", re.MULTILINE)
_FRONT_MATTER = regex(r"---\n(?:(?:[\w-]+:|[ -]).*\n){1,100}?---\n")
_ITEM = regex(
    r"(?:> ?)*(?:(?P<bullet>[-*+•]|\d{1,3}[.)]) +)?(?:(?:\[(?P<box>[ xX])\]|(?P<glyph>[☐☑☒])) +)?(?P<words>.*)"
)
_LINK = regex(r" ?\(\[[^\[\]]{1,20}\]\([^()\s]*\)\)$|!?\[([^\[\]]*)\]\([^()\s]*\)|`|\*\*")
_LETTER = regex(r"\w")
_SENDER = regex(r'^From: "?([^<"\n]*[^<"\s])', re.MULTILINE)
_LOGGED = regex(r".{0,20}\d\d:\d\d:\d\d")
_TASK_MARK = regex(r"(?:TODO|(?i:to.?do|action(?: item)?):)")
_NOD = regex(r"(?:(?:yeah|yes|okay|right|so|oh|um|uh|mm|hmm|huh|\{\w+\})\W*+)++", re.IGNORECASE)
_LIST = regex(r"^(?:[-*+•|]|\d+[.)]) ", re.MULTILINE)


@dataclass(eq=False)
class Quote:
    words: str
    """Without markup, and without the fillers of speech."""
    passage: Passage
    number: int
    """That of its passage, by which it is cited."""
    start: int
    voice: str | None = None
    """Whom its "I" means: the speaker, or the sender of a mail."""
    is_item: bool = False
    label: str = ""
    """For a list's item, the words that lead into the list, such as `Next steps:`."""
    box: str = ""
    """For a check box, `x` or a space."""
    fluency: float = 1
    """The share of what was said that is left in `words`."""

    def __post_init__(self) -> None:
        self.lower = searchable(self.words)
        """As cues see it."""

    @cached_property
    def terms(self) -> list[str]:
        return key_terms(self.words[:LONGEST])

    @cached_property
    def key(self) -> str:
        """Lines of a log that differ only in their times and ports say the same. Two people's promises do not."""
        if _LOGGED.match(self.words) and "CVE" not in self.words:
            return re.sub(r"(?<![\d.])\d+(?![\d.])|(?<=:)\d+\.\d+", "", self.words)
        return f"{self.voice or ''} {self.words}"

    @property
    def headings(self) -> tuple[str, ...]:
        return structure_of(self.passage.source).headings(self.start)

    @property
    def place(self) -> tuple[int, int]:
        return self.number, self.start

    @property
    def is_code(self) -> bool:
        return self.passage.is_code

    @property
    def is_marked_task(self) -> bool:
        return bool(self.box or _TASK_MARK.match(self.words))

    @property
    def span(self) -> Span:
        return Span(self.passage.source, self.start, self.start + 1)

    @property
    def is_spoken(self) -> bool:
        return self.passage.source.kind == "speech"

    def markdown(self, around: re.Pattern[str] | None = None) -> str:
        """A long one starts late enough to show what `around` matches."""
        if self.is_code and "`" not in self.words:
            return f"`{shorten(self.words, LONGEST)}`"
        match = around.search(self.lower) if around and len(self.words) > LONGEST else None
        if match and match.end() > LONGEST - 60:
            return quoted("…" + self.words[max(match.start() - 80, 0) :].partition(" ")[2])
        return quoted(self.words)


def quoted(words: str) -> str:
    return "“" + escaped(shorten(re.sub("[“”]", '"', words), LONGEST)) + "”"


def quotes_of(passages: Sequence[Passage]) -> list[Quote]:
    """In order. Headings, comments, front matter and the headers of a mail are none."""
    senders = cache(_senders)
    quotes, label = [], ""
    for number, passage in enumerate(passages, 1):
        mails = senders(passage.source)
        label = "" if passage.heading else label
        for start, said in _statements(passage):
            mail = bisect_right(mails, (start,)) if said[:1] != ">" else 0
            if quote := _quote(said, passage, number, start):
                quote.voice = quote.voice or (mails[mail - 1][1] if mail else None)
                quote.label = label if quote.is_item else ""
                label = label if quote.is_item else quote.words if len(quote.words) < 30 else ""
                quotes.append(quote)
    return quotes


def _quote(said: str, passage: Passage, number: int, start: int) -> Quote | None:
    if passage.is_code:
        return Quote(said, passage, number, start) if _LETTER.search(said) else None
    speaker = structure_of(passage.source).speaker(start)
    item = _ITEM.fullmatch(_without_name(said, speaker))
    assert item  # all its parts are optional
    written = _without_markup(item["words"]).strip("| ")
    words = fluent(written) if passage.source.kind == "speech" else written
    if not _LETTER.search(words) or words.strip("*.: ") == passage.heading:
        return None
    box = (item["box"] or {"☐": " ", "☑": "x", "☒": "x"}.get(item["glyph"], "")).lower()
    is_item = bool(item["bullet"]) or said[0] == "|"
    return Quote(words, passage, number, start, speaker, is_item, box=box, fluency=len(words) / len(written))


def _statements(passage: Passage) -> Iterator[tuple[int, str]]:
    """Each with its offset in the source."""
    source, text = passage.source, passage.text
    if passage.start < 5000 and (front := _FRONT_MATTER.match(source.text)):
        text = text[max(front.end() - passage.start, 0) :].rjust(len(text))
    text = (_COMMENT if passage.is_code else _FURNITURE).sub(lambda found: " " * len(found[0]), text)
    if passage.is_code or source.kind != "text":
        for line in re.finditer(r"\S.*", text):
            yield from _of_line(passage, passage.start + line.start(), line[0])
    else:
        blocks = sentences(text, whole_items=True) if _LIST.search(text) else [text]
        found = (each for block in blocks for each in ([block] if _is_short_item(block) else sentences(block)))
        yield from _placed(found, text, passage.start)


def _of_line(passage: Passage, start: int, line: str) -> Iterable[tuple[int, str]]:
    if passage.is_code or passage.source.kind == "log":
        return [(start, " ".join(line.split()))]
    # The name goes before the words are cut into sentences, as "Hon. Mary Ng" would be two.
    said = _without_name(line, structure_of(passage.source).speaker(start))
    return _placed((each for each in sentences(said) if not _NOD.fullmatch(each)), line, start)


def _placed(statements: Iterable[str], text: str, start: int) -> Iterator[tuple[int, str]]:
    offset = 0
    for statement in statements:
        offset = max(text.find(statement.partition(" ")[0], offset), offset)
        yield start + offset, statement
        offset += len(statement)


def _is_short_item(block: str) -> bool:
    return bool(_LIST.match(block)) and (len(block) <= LONGEST or block[0] == "|")


def _without_markup(words: str) -> str:
    has_any = "](" in words or "`" in words or "**" in words
    return _LINK.sub(lambda link: link[1] or "", words) if has_any else words


def _without_name(said: str, speaker: str | None) -> str:
    if not speaker:
        return said
    name, colon, words = said.partition(speaker)
    return words.lstrip("*:： ") if colon and len(name) < 4 and words.lstrip("*")[:1] in (":", "：") else said


def _senders(source: Source) -> list[tuple[int, str]]:
    return [(header.start(), header[1]) for header in _SENDER.finditer(source.text)] if "From: " in source.text else []
