"""Cut a source into passages: the pieces that models see numbered, and cite.

Every cut depends only on the text near it, so an edit leaves distant passages as they were.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from zlib import crc32

from fga.sources.layout import Block, blocks
from fga.sources.source import Source, Span
from fga.text import regex, tokens
from fga.text.sentences import ITEM_START, SENTENCE_END

PROSE_LENGTH = 700
CODE_LENGTH = 6000

_LONG_LINE = regex(r"^.{160,}$", re.MULTILINE)


class Gap(IntEnum):
    """How strongly the layout parts a passage from the one before it."""

    NONE = 0
    """Inside a block of code."""
    SENTENCE = 1
    LINE = 2
    PARAGRAPH = 3
    HEADING = 4
    TOPIC = 5
    """Set when dimensions are made: the passage opens a stretch of one."""


_BREAKS = (
    (regex(r"\n\n+"), Gap.PARAGRAPH),
    (regex(rf"\n(?={ITEM_START.pattern})"), Gap.LINE),
    (regex(r"(?<=[.!?。])\n"), Gap.LINE),
    (SENTENCE_END, Gap.SENTENCE),
    (regex(r"\n"), Gap.LINE),
    (regex(r"\s+|[，、；]"), Gap.SENTENCE),
    (regex(r"."), Gap.SENTENCE),
)


@dataclass(frozen=True)
class Passage(Span):
    gap: Gap = Gap.PARAGRAPH
    heading: str = ""
    """The heading that it opens with, if any."""
    is_code: bool = False

    @cached_property
    def tokens(self) -> int:
        return tokens(self.text)

    @cached_property
    def seed(self) -> int:
        """An arbitrary rank that stays with the text, for choosing between equally good cuts."""
        return crc32(self.source.text[self.start : min(self.end, self.start + 80)].encode())

    def is_followed_by(self, other: "Passage") -> bool:
        near = other.source is self.source and 0 <= other.start - self.end < 100
        return near and not self.source.text[self.end : other.start].strip()

    def pieces(self, largest: int) -> Iterator["Passage"]:
        """It, or its parts of at most so many tokens."""
        if self.tokens <= largest:
            yield self
        else:
            for half in self.halves():
                yield from half.pieces(largest)

    def halves(self) -> tuple["Passage", "Passage"]:
        third = (self.end - self.start) // 3
        middle, _ = _best_break(self.source.text, self.start + third, self.end - third)
        return replace(self, end=middle), replace(self, start=middle, heading="")


def cut(source: Source) -> list[Passage]:
    """Passages in order. Together they hold every character that is not white space, once."""
    if source.is_digest:
        return [Passage(source, *line.span(), Gap.LINE) for line in re.finditer(".+", source.text)]
    passages = []
    for block in blocks(source.text, source.paragraphs, set(source.speakers)):
        heading = block.heading
        for start, end, gap in _pieces(source.text, block):
            piece = source.text[start:end]
            if piece.strip():
                start += len(piece) - len(piece.lstrip("\n"))
                end -= len(piece) - len(piece.rstrip())
                passages.append(Passage(source, start, end, gap, heading, block.is_code))
                heading = ""
    return passages


def _pieces(text: str, block: Block) -> Iterator[tuple[int, int, Gap]]:
    length = CODE_LENGTH if block.is_code else PROSE_LENGTH
    # A long line is a paragraph or a speaker's turn in its own right.
    lines = () if block.is_code else _LONG_LINE.finditer(text, block.start, block.end)
    edges = sorted({edge for line in lines for edge in line.span() if edge > block.body} | {block.end})
    start, gap = block.start, Gap.HEADING if block.heading else Gap.PARAGRAPH
    for edge in edges:
        while edge - start > length:
            end, next_gap = _best_break(text, start + length // 3, min(start + length, edge - length // 6))
            yield start, end, gap
            start, gap = end, Gap.NONE if block.is_code else next_gap
        yield start, edge, gap
        start, gap = edge, Gap.LINE


def _best_break(text: str, first: int, last: int) -> tuple[int, Gap]:
    """The most natural break in a stretch. A hash of the text picks among equals, so cuts stay put."""
    for pattern, gap in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, first, last)]:
            return max(ends, key=lambda end: (crc32(text[end : end + 24].encode()), end)), gap
    return last, Gap.SENTENCE
