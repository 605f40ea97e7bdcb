"""A ZIP file, such as the one of XML parts that a DOCX or an EPUB is."""

from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fga.readers.file import File, Tally, locked
from fga.readers.loading import citable


class Package:
    def __init__(self, file: File) -> None:
        self._zip, self._file = ZipFile(BytesIO(file.data)), file
        self.unpacked = file.unpacked or Tally(file.name)

    def size(self, part: str) -> int:
        return self._zip.getinfo(part).file_size

    def read(self, part: str) -> bytes:
        """The limit is checked before anything is unpacked, and no more is unpacked than the part declares."""
        info = self._zip.getinfo(part)
        if info.flag_bits & 1:
            raise locked(f"{citable(part)} in {self._file.name}")
        if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile unpacks the others without a limit
            raise ValueError("it is not compressed with Deflate")
        self.unpacked.add(info.file_size)
        with self._zip.open(part) as stream:
            return stream.read(info.file_size)

    def checked(self) -> BytesIO:
        """A copy within the limit, for a library that would unpack anything. Its pictures and films are empty."""
        with ZipFile(copy := BytesIO(), "w") as plain:
            for part in self._file.parts:
                plain.writestr(part, self.read(part) if part.endswith((".xml", ".rels")) else b"")
        return copy

    def xml(self, part: str) -> Element:
        """Tags and attributes lose their namespaces, which differ between versions of a format."""
        root = fromstring(self.read(part))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.keys():
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root

    def optional_xml(self, part: str) -> Element:
        return self.xml(part) if part in self._file.parts else Element("missing")
