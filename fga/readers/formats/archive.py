"""A ZIP file, read in memory: the XML parts that a DOCX or an EPUB is, or files that make one document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from io import BytesIO
from posixpath import dirname, join
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fga.errors import InputError
from fga.readers import EmptyError, citable, from_file
from fga.readers.file import File, LeftOut, Tally, check_size, locked, reading
from fga.readers.folders import passed_over_as
from fga.readers.formats.writing import labelled
from fga.sources.source import Source
from fga.text import plural, shorten

_OF_A_DOCUMENT = {"mimetype", "[Content_Types].xml", "Index/Document.iwa"}
_OF_SLACK = ("users.json", "channels.json")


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
        """Empty if it is missing. Tags and attributes lose their namespaces, which differ between versions."""
        root = fromstring(self.read(part)) if part in self._file.parts else Element("missing")
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.keys():
                element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root


def read(file: File) -> Source | None:
    """Its files are chosen as a folder's are."""
    if not file.data.startswith(b"PK\x03\x04") or file.unpacked or _OF_A_DOCUMENT & file.parts:
        return None
    with reading(file.name, file.suffix[1:].upper() if file.suffix in (".docx", ".pptx", ".xlsx", ".odt") else "ZIP"):
        package = Package(file)
    shared = cache(lambda part: package.read(part) if part in file.parts else b"")

    def member(part: str) -> Source:
        with reading(name := citable(part), "packed"):
            packed = replace(file, name=name, data=package.read(part), unpacked=package.unpacked)
            return from_file(replace(packed, above=lambda other: shared(join(dirname(dirname(part)), other))))

    size, sources, faults = Tally(file.name), list[Source](), list[InputError]()
    parts = list(_documents(file.parts, file.left_out))
    check_size(sum(map(package.size, parts)), file.name)
    for part in parts:
        try:
            sources.append(member(part))
        except EmptyError:
            file.left_out["empty note"] += 1
        except InputError as fault:
            package.unpacked.add(0)  # past the limit, the whole archive is refused
            faults.append(fault)
        else:
            size.add(len(sources[-1].text))
    if not sources:
        raise InputError(f"{file.name} has no file that fga can read.", str(faults[0]) if faults else file.notice)
    unread = [f"Left out {plural(len(faults), 'file')}.", *(each.message for each in faults)] if faults else []
    file.notes.extend(shorten(" ".join(each), 600) for each in (unread, [source.notice for source in sources]))
    return _joined(file, sources) if sources[1:] else replace(sources[0], name=file.name)


def _documents(parts: frozenset[str], left_out: LeftOut) -> Iterator[str]:
    for part in sorted(part for part in parts if not part.endswith("/")):
        if kind := passed_over_as(*part.split("/")):
            left_out[kind] += 1
        elif part.endswith(".json") and all(join(dirname(part), each) in parts for each in _OF_SLACK):
            left_out.add("Slack's lists of users and channels")
        else:
            yield part


def _joined(file: File, sources: Sequence[Source]) -> Source:
    """Each under its name. Speech keeps its times, and the rest is cited by the lines of the whole."""
    lines: list[tuple[str, str]] = []
    for source in sources:
        rows = source.text.split("\n")
        times = [source.mark(row)[1] if source.kind == "speech" else "" for row in range(len(rows))]
        lines += zip([f"# {source.name}", "", *rows, ""], [times[0], times[0], *times, times[-1]], strict=True)
    is_speech = all(source.kind == "speech" and source.marks for source in sources)
    return replace(labelled(file, lines), kind="speech" if is_speech else "text")
