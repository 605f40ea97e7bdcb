"""Captions, transcripts and chats, all as one turn a line."""

from fga.readers.file import File
from fga.readers.formats.speech import captions, exports, transcripts
from fga.readers.formats.speech.cues import as_source
from fga.sources import speakers
from fga.sources.source import Source

_SAMPLE = 50_000


def read(file: File) -> Source | None:
    if recording := captions.read(file.text) or exports.read(file.text, file.path) or transcripts.read(file.text):
        return as_source(file, recording)
    opening = file.text[:_SAMPLE]
    if sum(turn.end - turn.start for turn in speakers.turns(opening)) > 0.6 * len(opening):
        return Source(file.name, file.text, notice=file.notice, kind="speech")
    return None
