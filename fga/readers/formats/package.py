"""The ZIP file of XML parts that a DOCX or an EPUB is."""

from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from fga.readers.file import File
from fga.readers.limits import Tally

ZIP_START = b"PK\x03\x04"


class Package:
    def __init__(self, file: File) -> None:
        self._zip = ZipFile(BytesIO(file.data))
        self._unpacked = Tally(file.name)
        self.parts = set(self._zip.namelist())

    def read(self, part: str) -> bytes:
        """The limit is checked before anything is unpacked, and no more is unpacked than the part declares."""
        size = self._zip.getinfo(part).file_size
        self._unpacked.add(size)
        with self._zip.open(part) as stream:
            return stream.read(size)

    def xml(self, part: str) -> Element:
        """Tags and attributes lose their namespaces, which differ between versions of a format."""
        root = fromstring(self.read(part))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.keys():
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root

    def optional_xml(self, part: str) -> Element:
        return self.xml(part) if part in self.parts else Element("missing")
