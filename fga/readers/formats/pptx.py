"""A PowerPoint deck with its notes, cited by slide."""

from collections.abc import Iterator
from typing import Any

from fga.readers.file import File, LeftOut, Tally, reading
from fga.readers.formats.package import Package
from fga.readers.formats.writing import finished, labelled, raised, struck, table
from fga.sources.source import Source

_TITLES = ("TITLE", "CENTER_TITLE", "VERTICAL_TITLE")
_UNREAD = {"image": "picture", "chart": "chart", "diagramData": "diagram", "comments": "comment thread"}


def read(file: File) -> Source | None:
    if "ppt/presentation.xml" not in file.parts:
        return None
    left_out, size, lines = LeftOut(), Tally(file.name), list[tuple[str, str]]()
    with reading(file.name, "PPTX"):
        from pptx.package import Package as Deck  # `pptx.Presentation` refuses slide shows and templates

        deck = Deck.open(Package(file).checked()).presentation_part.presentation
        for number, slide in enumerate(deck.slides, 1):
            if slide.element.get("show") in ("0", "false"):
                left_out.add(f"the hidden slide {number}")
            elif text := finished("\n\n".join(_slide(slide, file.name, left_out))):
                size.add(len(text))
                heading = "" if text.startswith("# ") else f"# Slide {number}\n\n"
                lines += [(line, f"slide {number}") for line in f"{heading}{text}\n".split("\n")]
    return labelled(file.name, lines[:-1], left_out.notice(file.name))


def _slide(slide: Any, name: str, left_out: LeftOut) -> Iterator[str]:
    kinds = (link.reltype.rpartition("/")[2] for link in slide.part.rels.values())
    left_out.update(_UNREAD[kind] for kind in kinds if kind in _UNREAD)
    for shape in sorted(_shown(slide.shapes, left_out), key=lambda shape: _role(shape) not in _TITLES):
        if getattr(shape, "has_table", False):
            yield table(_rows(shape.table), name)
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


def _rows(grid: Any) -> Iterator[list[str]]:
    """A cell that is merged over several rows is repeated in each."""
    above: dict[int, str] = {}
    for row in grid.rows:
        cells = enumerate(row.cells)
        above = {index: above.get(index, "") if cell._tc.vMerge else _text(cell.text_frame) for index, cell in cells}
        yield list(above.values())


def _text(frame: Any, *, is_list: bool = False) -> str:
    lines = []
    for paragraph in frame.paragraphs:
        element = paragraph._p  # python-pptx has no words for bullets, or for struck and raised text
        has_bullet = element.xpath("a:pPr/a:buChar | a:pPr/a:buAutoNum") or (
            is_list and not element.xpath("*/a:buNone")
        )
        if words := "".join(map(_run, element.content_children)).strip():
            lines.append(f"{'  ' * paragraph.level}- {words}" if has_bullet else words)
    return "\n".join(lines)


def _run(run: Any) -> str:
    look: Any = next((each.attrib for each in run.iterfind("{*}rPr")), {})
    text = struck(run.text) if look.get("strike", "noStrike") != "noStrike" else str(run.text)
    return raised(text) if look.get("baseline", "0")[0] not in "0-" else text
