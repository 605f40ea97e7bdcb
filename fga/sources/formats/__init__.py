"""One reader for each kind of file. A reader returns None for a file that is not of its kind."""

from fga.sources.file import File
from fga.sources.formats import documents, logs, speech
from fga.sources.source import Source

READERS = (documents.read, speech.read, logs.read)


def read(file: File) -> Source:
    """The first reader's result, else the file as plain text."""
    for reader in READERS:
        if source := reader(file):
            return source
    return Source(file.name, file.text, notice=file.notice)
