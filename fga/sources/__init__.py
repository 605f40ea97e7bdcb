"""Decode a file and cut it into passages that know their lines."""

from fga.sources.loading import from_bytes, from_text, read
from fga.sources.passages import Gap, Passage, cut
from fga.sources.source import Source
from fga.sources.span import Span

__all__ = ["Gap", "Passage", "Source", "Span", "cut", "from_bytes", "from_text", "read"]
