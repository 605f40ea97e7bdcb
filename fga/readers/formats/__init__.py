"""One reader for each kind of file. A reader returns None for a file that is not of its kind."""

from fga.readers.file import File
from fga.readers.formats import (
    archive,
    csv,
    docx,
    epub,
    html,
    json,
    logs,
    mail,
    markdown,
    notebook,
    odt,
    pdf,
    pptx,
    refused,
    rtf,
    speech,
    xlsx,
)
from fga.sources.source import Source

READERS = (
    # These go by a file's bytes, which may be no text, or text in an encoding that the file itself names.
    docx.read,
    epub.read,
    odt.read,
    pptx.read,
    xlsx.read,
    archive.read,
    pdf.read,
    rtf.read,
    mail.read,
    refused.read,
    html.read,
    # Notebooks, transcripts and logs may be JSON or CSV too, so they come before those.
    notebook.read,
    markdown.read,
    speech.read,
    logs.read,
    json.read,
    csv.read,
)


def read(file: File) -> Source:
    """The first reader's result, else the file as plain text."""
    for reader in READERS:
        if source := reader(file):
            return source
    return Source(file.name, file.text, notice=file.notice)
