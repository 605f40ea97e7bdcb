"""A source's sentences: the units that a citation is narrowed to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from fga.checks.figures import Figure, figures
from fga.checks.number_words import in_digits
from fga.checks.wording import tokens, unspelled
from fga.sources import Source, Span
from fga.sources.layout import blocks
from fga.text import regex
from fga.text.dates import DATE
from fga.text.sentences import PROSE_GAP, SENTENCE_END
from fga.text.terms import terms

LONGEST = 400
"""Characters beyond which a sentence is cut, as unpunctuated speech and one-line data must be."""

_TURN_BREAK = regex(rf"{SENTENCE_END.pattern}|\n")
_LINE_BREAK = regex("\n")
_PAUSE = regex(rf"(?s:.{{{LONGEST // 3},{LONGEST}}}[,;，、]\s*|.{{{LONGEST // 3},{LONGEST}}}\s|.{{{LONGEST}}})")
_LABEL_END = regex(r"\**[:：]\**")
_BULLET_ONLY = regex(r"\d+[.)]|\W*")
OPENING = 200
"""Characters at the start of a source in which a date is taken for the source's own."""


@dataclass(frozen=True)
class Sentence(Span):
    number: int = 0
    """Its index among those of its source."""

    def __hash__(self) -> int:
        return self.start  # sets of sentences are the checker's main work

    @cached_property
    def speaker(self) -> str | None:
        return super().speaker

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Its search terms in order."""
        return tuple(terms(unspelled(self.text)))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.wording)

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(in_digits(self.text))

    @cached_property
    def context(self) -> str:
        """What a reader of the source knows here without its being said."""
        about = self.source.name, self.source.title, self.source.date, *DATE.findall(self.source.text, 0, OPENING)
        return " ; ".join(
            filter(None, (*about, *self.headings, self.date, self.label, self.table_header, self.speaker))
        )


def sentences_of(source: Source) -> list[Sentence]:
    """In order, and without the names that open speakers' turns."""
    text = source.text
    turns = source.turns
    labels = {turn.start: text.find(turn.speaker, turn.start) + len(turn.speaker) for turn in turns}
    found: list[Sentence] = []
    for start, end in _stretches(source, labels):
        if start in labels:
            continue
        while start < end:
            pause = _PAUSE.match(text, start, end) if end - start > LONGEST else None
            piece = text[start : pause.end() if pause else end]
            if not _BULLET_ONLY.fullmatch(piece.strip()):
                words = (piece[colon.end() :] if (colon := _LABEL_END.match(piece)) else piece).lstrip()
                first = start + len(piece) - len(words)
                found.append(Sentence(source, first, first + len(words.rstrip()), len(found)))
            start += len(piece)
    return found


def _stretches(source: Source, labels: dict[int, int]) -> Iterator[tuple[int, int]]:
    text = source.text
    if source.kind == "text":
        parts = blocks(text, source.paragraphs)
        regions = [(each.start, each.end, _LINE_BREAK if each.is_code else PROSE_GAP) for each in parts]
    else:
        regions = [(0, len(text), _LINE_BREAK if source.is_digest else _TURN_BREAK)]
    edges = {0, len(text)}
    for start, end, gap in regions:
        edges.update((start, end), (found.end() for found in gap.finditer(text, start, end)))
    # "Hon. Mary Ng: " is one label, whatever its full stops.
    inside = {offset for start, end in labels.items() for offset in range(start, end)}
    return pairwise(sorted(edges - inside | {*labels, *labels.values()}))


def runs(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    """Sentences in order, without repeats, in unbroken runs."""
    found: list[list[Sentence]] = []
    for sentence in sorted(set(sentences), key=lambda each: (each.source.name, each.number)):
        if found and (sentence.source, sentence.number - 1) == (found[-1][-1].source, found[-1][-1].number):
            found[-1].append(sentence)
        else:
            found.append([sentence])
    return found
