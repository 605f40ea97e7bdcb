"""A document as text, and the passages and spans of it, which know where they stand."""

from fga.sources.passages import Gap, Passage, cut
from fga.sources.source import Source, Span

__all__ = ["Gap", "Passage", "Source", "Span", "cut"]
