"""A reply, parsed once."""

from dataclasses import dataclass
from functools import cached_property

from fga.replies.blocks import Block, Heading, Paragraph, Statement, Table, walk
from fga.replies.finding import Finding
from fga.replies.writing import write


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...] = ()
    unlisted: tuple[Finding, ...] = ()
    """Findings that it only counts."""

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        holders = (block for block in walk(self.blocks) if isinstance(block, Paragraph | Table))
        return tuple(statement for block in holders for statement in block.statements)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(statement.finding for statement in self.statements if statement.finding)

    def shift(self, level: int) -> int:
        """What to add to each heading's level, for the top ones to be at `level`."""
        return level - min((block.level for block in walk(self.blocks) if isinstance(block, Heading)), default=level)

    def markdown(self, level: int = 2) -> str:
        """Safe to put in a page: its top headings at `level`, each flag shown, and no live HTML or image."""
        return write(self.blocks, self.shift(level))
