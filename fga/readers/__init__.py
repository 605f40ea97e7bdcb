"""Bytes to a source. `formats/` has one reader for each kind of file."""

from fga.readers.loading import from_bytes, from_text, read

__all__ = ["from_bytes", "from_text", "read"]
