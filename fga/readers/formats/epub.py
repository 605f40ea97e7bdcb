"""An EPUB book: its chapters in reading order, each under a heading."""

from urllib.parse import unquote, urljoin

from fga.errors import InputError
from fga.readers.file import File
from fga.readers.formats import html
from fga.readers.formats.archive import Package
from fga.readers.formats.writing import iso_date
from fga.sources.source import Source

_CONTAINER = "META-INF/container.xml"


def read(file: File) -> Source | None:
    if _CONTAINER not in file.parts:
        return None
    package = Package(file)
    [contents, *_] = (each.attrib["full-path"] for each in package.xml(_CONTAINER).iter("rootfile"))
    book = package.xml(contents)
    paths = {item.get("id"): unquote(urljoin(contents, item.get("href"))) for item in book.iter("item")}
    spine = [paths.get(each.get("idref"), "") for each in book.iter("itemref")]
    locked = {unquote(each.get("URI", "")) for each in package.xml("META-INF/encryption.xml").iter()}
    if locked.intersection(filter(None, spine)):
        raise InputError(f"{file.name} is locked by DRM.", "Use a copy without it.")
    file.left_out.update("missing chapter" for path in spine if path not in file.parts)
    pages = [package.read(path) for path in dict.fromkeys(spine) if path in file.parts]
    chapters: list[str] = []
    for page in pages:
        if text := html.as_markdown(html.decoded(File(file.name, page)), file):
            chapters.append(text if text.startswith("#") else f"# Part {len(chapters) + 1}\n\n{text}")
    title = book.findtext("metadata/title", "")
    date = iso_date(book.findtext("metadata/date"))
    return Source(file.name, "\n\n".join(chapters), title=title, date=date)
