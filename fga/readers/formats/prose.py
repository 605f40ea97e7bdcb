"""What a word processor's document comes to, whatever its format."""

from dataclasses import replace

from fga.readers.file import File, LeftOut
from fga.readers.formats import speech
from fga.readers.formats.writing import finished
from fga.sources.source import Source


def as_source(name: str, text: str, left_out: LeftOut, title: str = "") -> Source:
    """Meeting tools hand their transcripts over as documents, so it may be speech."""
    text = finished(text)
    source = speech.read(File(name, text.encode(), "utf-8")) or Source(name, text)
    return replace(source, title=source.title or title, notice=left_out.notice(name, source.notice))
