"""A file on its way to a reader."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from fga.readers.decoding import decode, tidy


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    encoding: str | None = None
    every_line: bool = False
    """Whether a log is read as it is, with no digest."""
    path: Path | None = None
    """Where it lies, if a reader may look for the files that belong with it."""

    @property
    def suffix(self) -> str:
        """Such as `.md`, in lower case. A pipe has none."""
        return PurePath(self.name).suffix.lower()

    @property
    def text(self) -> str:
        """Its bytes as tidy text. Only readers of text formats ask, since a binary file is refused here."""
        return self._decoded[0]

    @property
    def notice(self) -> str:
        """What the user should know about the decoding."""
        return self._decoded[1]

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        text, notice = decode(self.data, self.name, self.encoding)
        return tidy(text), notice
