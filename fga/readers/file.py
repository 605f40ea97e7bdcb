"""A file on its way to a reader: its size limit, and the words for what went wrong or was left out."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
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
    """What a reader is given, and where it notes what the user should know."""

    name: str
    data: bytes
    encoding: str | None = None
    every_line: bool = False
    """Whether a log is read as it is, with no digest."""
    above: Callable[[str], bytes] = lambda name: b""
    """Reads a file in the folder above its own, on disk or in its ZIP. One that is missing or barred is empty."""
    unpacked: Tally | None = None
    """If it is in a ZIP, what all of that has expanded to."""
    notes: list[str] = field(default_factory=list, init=False)
    left_out: LeftOut = field(default_factory=LeftOut, init=False)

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

    @cached_property
    def text(self) -> str:
        """Its bytes as tidy text. Only readers of text formats ask, since a binary file is refused here."""
        return tidy(self.decode(self.data))

    def decode(self, data: bytes, charset: str | None = None) -> str:
        """Some bytes of it as text. Pages and mails name their character set, and often the wrong one."""
        if charset:
            with suppress(InputError):
                return decode(data, self.name, "cp1252" if charset in ("iso-8859-1", "latin1") else charset)[0]
        text, guess = decode(data, self.name, self.encoding)
        self.notes.append(guess)
        return text

    @property
    def notice(self) -> str:
        """The notes and what was left out, on one line."""
        things = ", ".join(plural(count, thing) if count else thing for thing, count in self.left_out.items())
        left_out = things and f"Left out of {self.name}: {shorten(printable(things), 400)}."
        return " ".join(filter(None, [*dict.fromkeys(self.notes), left_out]))
