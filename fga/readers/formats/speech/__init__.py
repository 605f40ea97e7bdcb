"""Captions, transcripts and chats, all as one turn a line."""

from dataclasses import replace
from html import unescape

from fga.readers.decoding import tidy
from fga.readers.file import File
from fga.readers.formats.speech import captions, exports, transcripts
from fga.readers.formats.writing import finished
from fga.sources import speakers
from fga.sources.source import Source
from fga.text import regex

_SAMPLE = 50_000
_ESCAPED_LINE = regex(r"(?![{\[])(?!.*<).*?&(?:gt|amp|nbsp|#39);")
"""What `fabric -y` prints without times."""


def read(file: File, converted: str | None = None) -> Source | None:
    """In the file's own text, or in what another reader has made of it."""
    text = file.text if converted is None else converted
    if source := captions.read(file, text) or exports.read(file, text) or transcripts.read(file, text):
        return source
    opening = text[:_SAMPLE]
    if "\n" not in text and _ESCAPED_LINE.match(opening):
        return Source(file.name, tidy(unescape(text)))
    if sum(turn.end - turn.start for turn in speakers.turns(opening)) > 0.6 * len(opening):
        return Source(file.name, text, kind="speech")
    return None


def prose(file: File, text: str, title: str = "") -> Source:
    """A word processor's text. Meeting tools hand their transcripts over as documents, so it may be speech."""
    text = finished(text)
    source = read(file, text) or Source(file.name, text)
    return replace(source, title=source.title or title)
