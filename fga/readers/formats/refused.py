"""Formats that fga does not read, refused by their names."""

import re

from fga.errors import InputError
from fga.readers.file import File

_AS_OFFICE, _UNPACK = "Save it as DOCX, XLSX or PPTX.", "Unpack it, and analyze the folder."
_ZIP, _OLE = rb"PK\x03\x04", rb"\xd0\xcf\x11\xe0"
_ENCRYPTED = _OLE + b".*?" + "EncryptedPackage".encode("utf-16-le")
_ARCHIVE = rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar(?:\0|  \0)"
_PICTURE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|\0.{3}ftyp(?:hei|mif1|avif)"
_RECORDING = rb"ID3[\2-\4]|\xff[\xfb\xf3\xf2]|OggS\0|fLaC[\0\x80]|RIFF.{4}(?:WAVE|AVI )|\0.{3}ftyp|\x1a\x45\xdf\xa3"

_FORMATS = (
    (_ZIP + rb".{26}mimetype", "an OpenDocument sheet, deck or drawing", "Save it as XLSX, PPTX or PDF."),
    (_ZIP + rb".*?Index/Document\.iwa", "a Pages, Numbers or Keynote file", "Export it as DOCX, XLSX or PPTX."),
    (_ZIP + rb".*?\[Content_Types\]", "an Office file of a rarer kind, such as XLSB", "Save it as XLSX or PDF."),
    (_ZIP + rb"|PK\x05\x06", "a ZIP archive that is empty or inside another", _UNPACK),
    (_ENCRYPTED, "an Office file with a password", "Save a copy without one."),
    (_OLE, "an old Office (DOC, XLS or PPT) file", _AS_OFFICE),
    (rb".{60}BOOKMOBI", "a Kindle (MOBI) book", "Convert it to EPUB."),
    (rb"SQLite format 3\0|PAR1\x15", "an SQLite or Parquet file", "Export its tables as CSV."),
    (_ARCHIVE, "an archive (gzip, tar, 7-Zip or the like)", _UNPACK),
    (_PICTURE, "a picture (PNG, JPEG or the like)", "If it shows text, run OCR on it first, e.g. tesseract."),
    (_RECORDING, "a sound or video recording", "Transcribe it first, e.g. with Whisper."),
)


def read(file: File) -> None:
    for start, kind, mend in _FORMATS:
        if re.match(start, file.data, re.DOTALL):
            raise InputError(f"{file.name} is {kind}, which fga does not read.", mend)
