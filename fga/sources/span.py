"""A stretch of a source, which knows where it stands: its lines, its speaker, its headings."""

from dataclasses import dataclass

from fga.sources.source import Source
from fga.sources.structure import structure_of


@dataclass(frozen=True)
class Span:
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.source is other.source and self.start < other.end and other.start < self.end

    @property
    def place(self) -> str:
        return self.source.place(self.start, self.end)

    @property
    def lines(self) -> tuple[int, int]:
        """Its first and last line in the user's file."""
        return self.source.lines(self.start, self.end)

    @property
    def label(self) -> str:
        """The time or page at which it starts, if the source has those."""
        return self.source.mark(self.source.row(self.start))[1] if self.source.marks else ""

    @property
    def speaker(self) -> str | None:
        """Whose turn it starts in."""
        return structure_of(self.source).speaker(self.start)

    @property
    def headings(self) -> tuple[str, ...]:
        """The headings that are open where it starts, outermost first."""
        return structure_of(self.source).headings(self.start)

    @property
    def date(self) -> str:
        """The date in force where it starts, as the source words it: the last one above it, else the source's own."""
        return structure_of(self.source).date(self.start)

    @property
    def table_header(self) -> str:
        """The row of column names, if it starts below one in a table."""
        return structure_of(self.source).table_header(self.start)
