"""Captions, transcripts and chats, all as one turn a line."""

from dataclasses import replace
from html import unescape

from fga.readers.decoding import tidy
from fga.readers.file import File
from fga.readers.formats import json
from fga.readers.formats.speech import captions, exports, transcripts
from fga.readers.formats.speech.cues import as_source
from fga.sources import speakers
from fga.sources.source import Source
from fga.text import regex

_SAMPLE = 50_000
_ESCAPED_LINE = regex(r"(?![{\[])(?!.*<).*?&(?:gt|amp|nbsp|#39);")
"""What `fabric -y` prints without times."""


def read(file: File) -> Source | None:
    try:
        recording = captions.read(file.text) or exports.read(file.text, file.above) or transcripts.read(file.text)
    except exports.DamagedExportError as error:
        notice = f"{file.notice} {file.name} has {error}, so it is read without speakers or times. Export it again."
        return replace(json.read(file) or Source(file.name, file.text), notice=notice.strip())
    if recording:
        return as_source(file, recording)
    opening = file.text[:_SAMPLE]
    if "\n" not in file.text and _ESCAPED_LINE.match(opening):
        return Source(file.name, tidy(unescape(file.text)), notice=file.notice)
    if sum(turn.end - turn.start for turn in speakers.turns(opening)) > 0.6 * len(opening):
        return Source(file.name, file.text, notice=file.notice, kind="speech")
    return None
