"""A reply, parsed once."""

from dataclasses import dataclass
from functools import cached_property

from fga.replies.blocks import Block, Heading, Paragraph, Statement, Table, walk
from fga.replies.finding import Finding
from fga.replies.writing import write


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...] = ()

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        found: list[Statement] = []
        for block in walk(self.blocks):
            found += (
                block.statements if isinstance(block, Paragraph) else block.rows if isinstance(block, Table) else ()
            )
        return tuple(found)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(statement.finding for statement in self.statements if statement.finding)

    def markdown(self, level: int = 2) -> str:
        """Safe to put in a page: its top headings at `level`, each flag shown, and no live HTML or image."""
        top = min((block.level for block in walk(self.blocks) if isinstance(block, Heading)), default=level)
        return write(self.blocks, level - top)
