"""A file on its way to a reader: its size limit, and the words for what went wrong or was left out."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import PurePath

from fga.errors import InputError, missing_extra
from fga.readers.decoding import decode, tidy
from fga.text import plural, printable, shorten

SIZE_LIMIT = 50 * 1024 * 1024


def check_size(size: int, name: str, *, expanded: bool = True) -> None:
    if size > SIZE_LIMIT:
        problem = "expands to more than" if expanded else "is over"
        raise InputError(f"{name} {problem} the limit of 50 MB.", "Split it, and analyze the folder of parts.")


def locked(name: str) -> InputError:
    return InputError(f"{name} is protected by a password.", "Save a copy without one.")


class Tally:
    """Counts what a file expands to, and refuses it as soon as that is too much."""

    def __init__(self, name: str) -> None:
        self._name, self._size = name, 0

    def add(self, size: int) -> None:
        self._size += size
        check_size(self._size, self._name)


class LeftOut(Counter[str]):
    """What a reader did not pass on. `left_out["picture"] += 1` counts a thing; `add` names one."""

    def add(self, thing: str) -> None:
        self[thing] = 0

    def notice(self, name: str, *others: str) -> str:
        """One line that has these things and the `others`."""
        things = [plural(count, thing) if count else thing for thing, count in self.items()]
        own = f"Left out of {name}: {shorten(printable(', '.join(things)), 400)}." if things else ""
        return " ".join(filter(None, [*others, own]))


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a parser raises into an error that a user can act on."""
    try:
        yield
    except ImportError as error:
        raise missing_extra("documents", f"Reading {name} as {kind}") from error
    except InputError:
        raise
    except Exception as error:  # the parsers raise all kinds of things at a damaged file
        cause = shorten(printable(str(error)), 120)
        raise InputError(
            f"{name} is not a readable {kind} file ({cause}).", "Export it again, or save it as text."
        ) from error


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
