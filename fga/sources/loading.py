"""From a path, bytes or a string to a source. The content decides the format, so a pipe reads like a file."""

import re
from pathlib import Path

from fga.errors import InputError
from fga.sources.decoding import decode, tidy
from fga.sources.formats import captions, documents
from fga.sources.source import Source
from fga.text import printable

SIZE_LIMIT = 50 * 1024 * 1024

_HTML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE)


def read(path: Path, encoding: str | None = None, name: str | None = None) -> Source:
    try:
        _check_size(path.stat().st_size, str(path))
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)  # a pipe has no size to ask for
    except IsADirectoryError:
        raise InputError(f"{path} is a folder.", "Name it as an input of `fga analyze`.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    return from_bytes(data, name or ("stdin" if path.parent.name == "fd" else path.name), encoding)


def from_bytes(data: bytes, name: str, encoding: str | None = None) -> Source:
    name = _citable(name)
    _check_size(len(data), name)
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name} is an RTF file, which fga does not read.", "Save it as text or DOCX.")
    if data.startswith(b"%PDF-"):
        source = documents.read_pdf(name, data)
    elif data.startswith(b"PK\x03\x04") and (b"word/" in data or name.lower().endswith(".docx")):
        source = documents.read_docx(name, data)
    elif _HTML.match(data[:1024].replace(b"\0", b"")) or name.lower().endswith((".html", ".htm")):
        source = documents.read_html(name, data, encoding)
    else:
        text, notice = decode(data, name, encoding)
        text = tidy(text)
        plain = Source(name, text, notice=notice)
        source = captions.read_captions(name, text, notice) if captions.are_captions(text) else plain
    if not source.text.strip():
        raise InputError(f"{name} is empty.", "Give fga a file with some text in it.")
    return source


def from_text(text: str, name: str) -> Source:
    return from_bytes(text.encode(errors="replace"), name, "utf-8")


def _check_size(size: int, name: str) -> None:
    if size > SIZE_LIMIT:
        raise InputError(f"{name} is over the limit of 50 MB.", "Split it, and analyze the folder of parts.")


def _citable(name: str) -> str:
    """A name that can stand between a citation's brackets, in Markdown and in a table."""
    plain = " ".join(printable(name).split()).translate(str.maketrans("[]<>", "()()"))
    return re.sub(r'[`*|"\\:]', "_", plain)[-200:] or "input"
