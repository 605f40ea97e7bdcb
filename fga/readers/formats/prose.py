"""What a word processor's document comes to, whatever its format."""

from dataclasses import replace

from fga.readers.file import File
from fga.readers.formats import speech
from fga.readers.formats.writing import finished
from fga.sources.source import Source


def as_source(file: File, text: str, title: str = "") -> Source:
    """Meeting tools hand their transcripts over as documents, so it may be speech."""
    text = finished(text)
    source = speech.in_text(file, text) or Source(file.name, text)
    return replace(source, title=source.title or title)
