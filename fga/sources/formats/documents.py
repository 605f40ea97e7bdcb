"""HTML, PDF and DOCX, through the libraries of the `documents` extra."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from fga.errors import InputError, missing_extra
from fga.sources.decoding import decode, tidy
from fga.sources.file import File
from fga.sources.source import Source

_HTML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE)


def read(file: File) -> Source | None:
    name, data = file.name, file.data
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name} is an RTF file, which fga does not read.", "Save it as text or DOCX.")
    if data.startswith(b"%PDF-"):
        return read_pdf(name, data)
    if data.startswith(b"PK\x03\x04") and (b"word/" in data or name.lower().endswith(".docx")):
        return read_docx(name, data)
    if _HTML.match(data[:1024].replace(b"\0", b"")) or name.lower().endswith((".html", ".htm")):
        return read_html(name, data, file.encoding)
    return None


def read_html(name: str, data: bytes, encoding: str | None) -> Source:
    with _reading(name, "HTML"):
        from bs4.dammit import EncodingDetector

        try:
            markup, notice = decode(data, name, encoding)
        except InputError:
            # Pages often keep an old declaration after being saved as UTF-8, so it is the last resort.
            declared = EncodingDetector.find_declared_encoding(data, is_html=True)
            markup, notice = decode(data, name, encoding or declared)
        return Source(name, _markdown(markup), notice=f"{notice} {_converted(name)}".strip())


def read_docx(name: str, data: bytes) -> Source:
    with _reading(name, "DOCX"):
        import mammoth

        converted = mammoth.convert_to_html(BytesIO(data), convert_image=lambda image: [])
        return Source(name, _markdown(converted.value), notice=_converted(name))


def read_pdf(name: str, data: bytes) -> Source:
    with _reading(name, "PDF"):
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.ERROR)  # it logs every oddity that it copes with
        reader = PdfReader(BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError(f"{name} is protected by a password.", "Save a copy without one.")
        pages = [tidy(page.extract_text()).strip("\n") for page in reader.pages]
    if not any(pages):
        raise InputError(f"{name} has no text: it is probably scanned.", "Run OCR on it first, e.g. ocrmypdf.")
    lines = [(line, f"p. {number}") for number, page in enumerate(pages, 1) for line in f"{page}\n".split("\n")]
    marks = tuple((number, page) for number, (_, page) in enumerate(lines, 1))
    blank = ", ".join(str(number) for number, page in enumerate(pages, 1) if not page)
    notice = f"{name} has pages with no text, perhaps scanned, which were not read: {blank}." if blank else ""
    return Source(name, "\n".join(line for line, _ in lines), marks, notice)


def _converted(name: str) -> str:
    return f"The line numbers for {name} are those of its text, in the session's input folder and its HTML export."


def _markdown(markup: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(markup, "html.parser")
    for invisible in page(["title", "script", "style", "template", "noscript", "svg", "nav"]):
        invisible.decompose()
    for link in page("a"):
        if not str(link.get("href")).startswith("http"):  # only an outside address tells a reader anything
            link.unwrap()
    for raised in page("sup"):
        if re.match(r"[-+\u2212]?\d", raised.get_text()):  # or ten to the sixth would read as 106
            raised.insert(0, "^")
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", strip=["img"], escape_asterisks=False, escape_underscores=False
    )
    return re.sub(r"\n{3,}", "\n\n", tidy(converter.convert_soup(page))).strip()


@contextmanager
def _reading(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise missing_extra("documents", f"Reading {name} as {kind}") from error
    except InputError:
        raise
    except Exception as error:  # the parsers raise all kinds of things at a damaged file
        raise InputError(
            f"{name} is not a readable {kind} file ({error}).", "Export it again, or save it as text."
        ) from error
