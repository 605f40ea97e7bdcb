"""A PowerPoint deck with its notes, cited by slide."""

from collections.abc import Iterator
from typing import Any

from fga.readers.file import File, LeftOut
from fga.readers.formats.archive import Package
from fga.readers.formats.writing import finished, labelled, raised, struck, table
from fga.sources.source import Source

_TITLES = ("TITLE", "CENTER_TITLE", "VERTICAL_TITLE")
_UNREAD = {"image": "picture", "chart": "chart", "diagramData": "diagram", "comments": "comment thread"}


def read(file: File) -> Source | None:
    return labelled(file, _lines(file)) if "ppt/presentation.xml" in file.parts else None


def _lines(file: File) -> Iterator[tuple[str, str]]:
    from pptx.package import Package as Deck  # `pptx.Presentation` refuses slide shows and templates

    deck = Deck.open(Package(file).checked()).presentation_part.presentation
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            file.left_out.add(f"the hidden slide {number}")
        elif text := finished("\n\n".join(_slide(slide, file))):
            heading = "" if text.startswith("# ") else f"# Slide {number}\n\n"
            yield from ((line, f"slide {number}") for line in f"{heading}{text}\n".split("\n"))


def _slide(slide: Any, file: File) -> Iterator[str]:
    kinds = (link.reltype.rpartition("/")[2] for link in slide.part.rels.values())
    file.left_out.update(_UNREAD[kind] for kind in kinds if kind in _UNREAD)
    for each in slide.element.xpath(".//p:spTree//*[local-name()='AlternateContent'][*/p:sp]"):
        each.getparent().replace(each, each.find("*/{*}sp"))  # a text box that has an equation, unseen by python-pptx
    for shape in sorted(_shown(slide.shapes, file.left_out), key=lambda shape: _role(shape) not in _TITLES):
        if getattr(shape, "has_table", False):
            rows = (row.cells for row in shape.table.rows)
            yield table(([None if cell._tc.vMerge else _text(cell.text_frame) for cell in row] for row in rows), file)
        elif shape.has_text_frame and (role := _role(shape)) != "SLIDE_NUMBER":
            text = _text(shape.text_frame, is_list=role in ("BODY", "OBJECT"))
            yield f"# {' '.join(text.split())}" if text and role in _TITLES else text
    if slide.has_notes_slide and (frame := slide.notes_slide.notes_text_frame) and (notes := _text(frame)):
        yield f"(Speaker's notes: {notes})"


def _shown(shapes: Any, left_out: LeftOut) -> Iterator[Any]:
    for shape in shapes:
        if shape.element.xpath("*/p:cNvPr[@hidden='1' or @hidden='true']"):
            left_out["hidden shape"] += 1
        else:
            yield from _shown(shape.shapes, left_out) if hasattr(shape, "shapes") else [shape]


def _role(shape: Any) -> str:
    return str(shape.placeholder_format.type.name) if shape.is_placeholder else ""


def _text(frame: Any, *, is_list: bool = False) -> str:
    lines = []
    for paragraph in frame.paragraphs:
        element = paragraph._p  # python-pptx has no words for bullets, or for struck and raised text
        inherits_bullet = is_list and not element.xpath("*/a:buNone")
        has_bullet = inherits_bullet or element.xpath("a:pPr/a:buChar | a:pPr/a:buAutoNum")
        if words := "".join(map(_run, element.content_children)).strip():
            lines.append(f"{'  ' * paragraph.level}- {words}" if has_bullet else words)
    return "\n".join(lines)


def _run(run: Any) -> str:
    look: Any = next((each.attrib for each in run.iterfind("{*}rPr")), {})
    text = struck(run.text) if look.get("strike", "noStrike") != "noStrike" else str(run.text)
    return raised(text) if look.get("baseline", "0")[0] not in "0-" else text
