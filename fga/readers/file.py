"""A file on its way to a reader."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import PurePath

from fga.readers.decoding import decode, tidy
from fga.readers.limits import Tally


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    encoding: str | None = None
    every_line: bool = False
    """Whether a log is read as it is, with no digest."""
    above: Callable[[str], bytes] = lambda name: b""
    """Reads a file in the folder above its own, on disk or in its ZIP. One that is missing or barred is empty."""
    unpacked: Tally | None = None
    """If it is in a ZIP, what all of that has expanded to."""

    @cached_property
    def parts(self) -> frozenset[str]:
        """The names in it, if it is a ZIP file."""
        if self.data.startswith(b"PK\x03\x04"):
            from zipfile import ZipFile

            with suppress(Exception):  # the reader of archives reports the damage
                return frozenset(ZipFile(BytesIO(self.data)).namelist())
        return frozenset()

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
