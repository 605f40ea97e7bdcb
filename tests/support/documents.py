"""Small documents, built in memory."""

import zipfile
from io import BytesIO

from fga.readers import read
from support.machine import ROOT

CASES = ROOT / "tests/cases"
_SPACES = " ".join(f'xmlns:{prefix}="urn:{prefix}"' for prefix in ("w", "m", "mc", "pic"))


def case(name):
    return read(CASES / name)


def zipped(parts):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def word(body, **others):
    """A DOCX with this XML in its body, and in other parts such as `styles`."""
    parts = {"document": f"<w:body>{body}</w:body>", **others}
    return zipped({f"word/{name}.xml": f"<w:{name} {_SPACES}>{xml}</w:{name}>" for name, xml in parts.items()})


def open_document(body, styles=""):
    return zipped({"content.xml": f"<all><styles>{styles}</styles><body><text>{body}</text></body></all>"})


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def book(chapters, order, metadata="", **others):
    items = "".join(f'<item id="{name}" href="text/{name.replace(" ", "%20")}"/>' for name in chapters)
    spine = "".join(f'<itemref idref="{name}"/>' for name in order)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/b.opf"/></container>',
            "b/b.opf": f"<package><metadata>{metadata}</metadata>{items}{spine}</package>",
            **{f"b/text/{name}": text for name, text in chapters.items()},
            **{f"META-INF/{name}.xml": xml for name, xml in others.items()},
        }
    )
