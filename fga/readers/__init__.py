"""Bytes to a source. The content decides the format, so a pipe reads like a file. `formats/` has a reader for each."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fga.errors import InputError
from fga.readers.decoding import as_written, decode, without_base64
from fga.readers.file import SIZE_LIMIT, File, check_size
from fga.sources.source import Source
from fga.text import printable, shorten


class EmptyError(InputError):
    """A file has no text."""


def read(
    path: Path, encoding: str | None = None, name: str | None = None, *, every_line: bool = False, alone: bool = False
) -> Source:
    """With `alone`, no other file is opened, not even the list of users of a Slack export."""
    data, own_name = read_file(path)
    return from_bytes(data, name or own_name, encoding, every_line=every_line, path=None if alone else path)


def read_file(path: Path) -> tuple[bytes, str]:
    """A file's content and its name."""
    try:
        check_size(path.stat().st_size, str(path), expanded=False)
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)  # a pipe has no size to ask for
    except IsADirectoryError:
        raise InputError(f"{path} is a folder.", "Name it as an input of `fga analyze`.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    return data, "stdin" if path.parent.name == "fd" else path.name


def verbatim(data: bytes, name: str, encoding: str | None = None) -> Source | None:
    """A file as the text that it is, whatever its format. None if it needs a reader, or a reader's error."""
    if len(data) <= SIZE_LIMIT and b"%PDF-" not in data[:1024] and not data.startswith((b"PK\x03\x04", b"{\\rtf")):
        with suppress(InputError):
            text, notice = decode(data, name, encoding)
            if (text := as_written(text)).strip():
                return Source(citable(name), text, notice=notice)
    return None


def from_bytes(
    data: bytes, name: str, encoding: str | None = None, *, every_line: bool = False, path: Path | None = None
) -> Source:
    def above(other: str) -> bytes:
        with suppress(InputError, OSError):
            if path and (found := path.absolute().parent.parent / other).is_file():
                return read_file(found)[0]
        return b""

    return from_file(File(citable(name), data, encoding, every_line, above))


def from_file(file: File) -> Source:
    from fga.readers import formats  # late, as work on stored or verbatim text needs no reader

    check_size(len(file.data), name := file.name, expanded=False)
    source = formats.read(file)
    check_size(len(source.text), name)
    if not source.text.strip():
        raise EmptyError(f"{name} is empty.", file.notice or "Give fga a file with some text in it.")
    text = without_base64(source.text, file.left_out)
    title = shorten(printable(source.title), 200)
    return replace(source, text=text, title=title, notice=file.notice)


def from_text(text: str, name: str, *, every_line: bool = False) -> Source:
    return from_bytes(text.encode(errors="replace"), name, "utf-8", every_line=every_line)


def citable(name: str) -> str:
    """A name that can stand between a citation's brackets, in Markdown and in a table."""
    plain = " ".join(printable(name).split()).translate(str.maketrans("[]<>", "()()"))
    return re.sub(r'[`*|"\\:]', "_", plain)[-200:] or "input"
