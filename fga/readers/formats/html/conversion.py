"""A parsed page as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fga.readers.file import File
from fga.readers.formats.writing import WIDEST_CELL, box, finished, raised, struck, table
from fga.text import fenced, regex

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_BLOCKS = regex(
    "address|article|aside|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|header|hr|legend|main|p|section|summary"
)
_DEEPEST = 200
"""Unclosed tags nest a page thousands deep. Deeper elements than this give their text alone."""
_LONGEST_ADDRESS = 200
_SPACES = regex(r"\s+")


def remove(nodes: Sequence[LexborNode]) -> bool:
    """Take nodes out of their page, and say whether they had any text."""
    has_text = False
    for node in reversed(nodes):  # inner ones first, so that no text is looked at twice
        has_text = has_text or bool(node.text().strip())
        node.decompose(recursive=False)
    return has_text


def markdown(page: LexborHTMLParser, file: File) -> str:
    file.left_out.update("picture" for _ in page.css("img"))
    return finished(_Writer(file).content(page.body, 0).strip()) if page.body else ""


@dataclass
class _Writer:
    file: File
    number: int = 0
    """Of the last item in the list that is being written."""

    def content(self, parent: LexborNode, depth: int) -> str:
        """What is inside an element. Spaces collapse across tags, and a check box stays with its words."""
        if depth > _DEEPEST:
            return _SPACES.sub(" ", parent.text(separator=" "))
        pieces = [""]
        for node in parent.iter(include_text=True):
            text = self._node(node, depth + 1)
            if pieces[-1].endswith((" ", "\n")):
                text = text.lstrip() if pieces[-1].endswith((box(True), box(False))) else text.lstrip(" ")
            if text := text.removeprefix("\n") if pieces[-1].endswith("\n") and node.tag != "br" else text:
                pieces.append(text)
        return "".join(pieces)

    def _node(self, node: LexborNode, depth: int) -> str:
        match node.tag:
            case "br":
                return "\n"
            case "input" | "select":
                return f" {_entered(node).strip()} "
            case "pre":
                for line_end in node.css("br, div, p, li, tr"):
                    line_end.insert_after("\n")
                return _block(fenced(node.text().strip("\n"), "") if node.text().strip() else "")
            case "table":
                caption = "".join(self.content(each, depth) for each in node.iter() if each.tag == "caption")
                return _block(caption) + _block(table(self._rows(node, depth + 2), self.file))
            case "ol" | "ul":
                items = _Writer(self.file, _number(node, "start", 1) - 1).content(node, depth)
                return f"\n{items.strip()}\n" if node.parent and node.parent.tag == "li" else _block(items)
            case "li":
                return self._item(node, self.content(node, depth).strip())
        if node.is_element_node:
            return _marked(node, self.content(node, depth))
        return _SPACES.sub(" ", node.text_content or "")

    def _item(self, node: LexborNode, words: str) -> str:
        label = "- "
        if words and node.parent and node.parent.tag == "ol":
            self.number = _number(node, "value", self.number + 1)
            label = _label(self.number, node.parent.attributes.get("type"))
        return words and "\n" + label + words.replace("\n", "\n" + " " * len(label)) + "\n"

    def _rows(self, node: LexborNode, depth: int) -> Iterator[list[str]]:
        """Each value in its own column. A cell that spans rows is repeated in each."""
        hanging: dict[int, tuple[list[str], int]] = {}
        for index, cells in enumerate(row for section in node.iter() for row in section.iter() if row.tag == "tr"):
            row: list[str] = []
            for cell in [*(each for each in cells.iter() if each.tag in ("td", "th")), None]:
                while (above := hanging.get(len(row))) and above[1] > index:
                    row += above[0]
                if cell:
                    spread = [self.content(cell, depth), *[""] * (min(_number(cell, "colspan", 1), WIDEST_CELL) - 1)]
                    hanging[len(row)] = spread, index + _number(cell, "rowspan", 1)
                    row += spread
            yield row


def _marked(node: LexborNode, text: str) -> str:
    """An element's text, with the signs that Markdown has for its tag."""
    words = text.strip()
    match node.tag or "":
        case tag if _BLOCKS.fullmatch(tag):
            return _block(words)
        case _ if not words:
            return text
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6" as tag:
            return _block(f"{'#' * int(tag[1])} {' '.join(words.removesuffix('¶').split())}")
        case "blockquote":
            return _block("> " + re.sub(r"\n{3,}", "\n\n", words).replace("\n", "\n> "))
        case "code" if "\n" not in words:
            return text.replace(words, f"`{words}`")
        case "sup":
            return raised(text)
        case "del" | "s" | "strike":
            return struck(text)
        case "button" | "label":
            return f"{text.rstrip(' ')} "
        case "a" if "\n" not in text:
            address = node.attributes.get("href") or ""
            # Only an outside address tells a reader anything, and a long one is a tracker's.
            if re.fullmatch(r"https?://\S+", address) and address != words and len(address) <= _LONGEST_ADDRESS:
                return text.replace(words, f"[{words}]({address})")
    return text


def _block(text: str) -> str:
    return f"\n\n{text.strip()}\n\n"


def _number(node: LexborNode, attribute: str, default: int) -> int:
    stated = re.match(r"\s*([1-9][0-9]{0,8})", node.attributes.get(attribute) or "")
    return int(stated[1]) if stated else default


def _label(number: int, kind: str | None) -> str:
    return f"{chr(ord(kind) + number - 1)}. " if kind in ("a", "A") and number <= 26 else f"{number}. "


def _entered(field: LexborNode) -> str:
    """What a form's field shows."""
    if field.tag == "select":
        return ", ".join(option.text() for option in field.css("option[selected]") or field.css("option")[:1])
    kind = (field.attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return box("checked" in field.attributes)
    return "" if kind in ("hidden", "password", "submit", "button", "image") else field.attributes.get("value") or ""
