"""The files of word processors, and decks and workbooks."""

from dataclasses import replace

from fga.readers.file import File
from fga.readers.formats import speech
from fga.readers.formats.writing import finished
from fga.sources.source import Source


def prose(file: File, text: str, title: str = "") -> Source:
    """A word processor's text. Meeting tools hand their transcripts over as documents, so it may be speech."""
    text = finished(text)
    source = speech.in_text(file, text) or Source(file.name, text)
    return replace(source, title=source.title or title)
