"""One reader for each kind of file. A reader returns None for a file that is not of its kind."""

from fga.readers.file import File, reading
from fga.readers.formats import archive, csv, epub, html, json, logs, mail, markdown, notebook, pdf, refused, speech
from fga.readers.formats.office import docx, odt, pptx, rtf, xlsx
from fga.sources.source import Source

CONVERTERS = {
    "DOCX": docx.read,
    "EPUB": epub.read,
    "ODT": odt.read,
    "PPTX": pptx.read,
    "XLSX": xlsx.read,
    "ZIP": archive.read,
    "PDF": pdf.read,
    "RTF": rtf.read,
    "mail": mail.read,
    "binary": refused.read,
    "HTML": html.read,
    "notebook": notebook.read,
}
"""These come first, as a file may be no text, or name its own encoding. They parse with libraries."""
TEXT_READERS = (markdown.read, speech.read, logs.read, json.read, csv.read)
"""Transcripts and logs may be JSON or CSV too, so they come before those."""


def read(file: File) -> Source:
    """The first reader's result, else the file as plain text."""
    for kind, converter in CONVERTERS.items():
        with reading(file.name, kind):
            if source := converter(file):
                return source
    for reader in TEXT_READERS:
        if source := reader(file):
            return source
    return Source(file.name, file.text)
