"""Formats that fga does not read, refused by their names."""

import re

from fga.errors import InputError
from fga.readers.file import File

_AS_PDF, _AS_CSV, _AS_DOCX = "Export it as PDF.", "Save each sheet as CSV.", "Save it as DOCX or text."
_UNPACK = "Unpack it, and analyze the folder."
_TRANSCRIBE = "Transcribe it first, e.g. with Whisper."
_ZIP, _OLE = rb"PK\x03\x04", rb"\xd0\xcf\x11\xe0"


def _ole(stream: str) -> bytes:
    """An old Office file is known by the name of a stream in it."""
    return _OLE + b".*?" + re.escape(stream.encode("utf-16-le"))


_FORMATS = (
    (_ZIP + rb".*?ppt/presentation\.xml", "a PowerPoint (PPTX) file", _AS_PDF),
    (_ZIP + rb".*?xl/workbook\.", "an Excel (XLSX) file", _AS_CSV),
    (_ZIP + rb".{0,99}opendocument\.text", "an OpenDocument text (ODT) file", _AS_DOCX),
    (_ZIP + rb".{0,99}opendocument\.spreadsheet", "an OpenDocument spreadsheet (ODS)", _AS_CSV),
    (_ZIP + rb".{0,99}opendocument\.presentation", "an OpenDocument presentation (ODP)", _AS_PDF),
    (_ZIP + rb".*?Index/Document\.iwa", "a Pages, Numbers or Keynote file", _AS_PDF),
    (rb"PK\x03\x04|PK\x05\x06", "a ZIP archive", _UNPACK),
    (_ole("EncryptedPackage"), "an Office file with a password", "Save a copy without one."),
    (_ole("__substg1.0_"), "an Outlook (MSG) file", "Save it as EML or text."),
    (_ole("WordDocument"), "an old Word (DOC) file", _AS_DOCX),
    (_ole("PowerPoint Document"), "an old PowerPoint (PPT) file", _AS_PDF),
    (_ole("Workbook"), "an old Excel (XLS) file", _AS_CSV),
    (_OLE, "an old Office (DOC, XLS or PPT) file", "Save it as DOCX, CSV or PDF."),
    (rb"\{\\rtf", "an RTF file", _AS_DOCX),
    (rb".{60}BOOKMOBI", "a Kindle (MOBI) book", "Convert it to EPUB."),
    (rb"SQLite format 3\0", "an SQLite database", "Export its tables as CSV."),
    (rb"PAR1\x15", "a Parquet file", "Export it as CSV."),
    *(
        (start, f"a {kind} archive", _UNPACK)
        for kind, start in {
            "gzip": rb"\x1f\x8b",
            "bzip2": rb"BZh\d1AY&SY",
            "compressed (xz)": rb"\xfd7zXZ",
            "Zstandard": rb"\x28\xb5\x2f\xfd",
            "7-Zip": rb"7z\xbc\xaf",
            "RAR": rb"Rar!\x1a",
            "tar": rb".{257}ustar(?:\0|  \0)",
        }.items()
    ),
    *(
        (start, f"a picture ({kind})", "If it shows text, run OCR on it first, e.g. tesseract.")
        for kind, start in {
            "PNG": rb"\x89PNG",
            "JPEG": rb"\xff\xd8\xff",
            "GIF": rb"GIF8[79]a",
            "TIFF": rb"II\*\0|MM\0\*",
            "BMP": rb"BM.{4}\0{4}",
            "WebP": rb"RIFF.{4}WEBP",
            "HEIC or AVIF": rb"\0.{3}ftyp(?:hei|mif1|avif)",
        }.items()
    ),
    (rb"ID3[\2-\4]|\xff[\xfb\xf3\xf2]|OggS\0|fLaC[\0\x80]|RIFF.{4}WAVE", "a sound recording", _TRANSCRIBE),
    (rb"\0.{3}ftyp|\x1a\x45\xdf\xa3|RIFF.{4}AVI ", "a video or sound recording", _TRANSCRIBE),
)


def read(file: File) -> None:
    for start, kind, mend in _FORMATS:
        if re.match(start, file.data, re.DOTALL):
            raise InputError(f"{file.name} is {kind}, which fga does not read.", mend)
