"""A parsed page as Markdown. There is no recursion, since unclosed tags nest a page thousands deep."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fga.readers.formats.writing import WIDEST_CELL, box, finished, raised, struck, table
from fga.readers.limits import LeftOut, check_size
from fga.text import fenced, regex

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_BLOCKS = regex(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form"
    "|h[1-6r]|header|legend|main|[ou]l|p|pre|section|summary|table"
)
_REWRITTEN = regex("a|blockquote|code|del|h[1-6]|li|[ou]l|pre|s|strike|sup|t[dhr]|table")
_DEEPEST = 48
"""Deeper elements give their text alone, since each level copies what it holds."""
_LONGEST_ADDRESS = 200
_SPACES = regex(r"\s+")


def remove(nodes: Sequence[LexborNode]) -> bool:
    """Take nodes out of their page, and say whether they had any text."""
    has_text = False
    for node in reversed(nodes):  # inner ones first, so that no text is looked at twice
        has_text = has_text or bool(node.text().strip())
        node.decompose(recursive=False)
    return has_text


def markdown(page: LexborHTMLParser, name: str, left_out: LeftOut) -> str:
    writer = _Writer(name, left_out)
    for node, is_entering in _walk(page.body) if page.body else ():
        (writer.enter if is_entering else writer.leave)(node)
    return finished("".join(writer.text))


def _walk(root: LexborNode) -> Iterator[tuple[LexborNode, bool]]:
    """Each node as it is entered, and each element again as it is left."""
    path, node = [root], root.first_child
    while path:
        if node is None:
            yield (left := path.pop()), False
            node = left.next
        else:
            yield node, True
            if node.is_element_node and node.tag != "select":
                path.append(node)
                node = node.first_child
            else:
                node = node.next


@dataclass
class _Open:
    """An element whose text will be rewritten when it ends."""

    node: LexborNode
    start: int
    number: int = 0
    """Of a list's last item."""
    rows: list[list[tuple[str, int, int]]] = field(default_factory=list)
    """A table's cells, with the columns and rows that they span."""


class _Writer:
    def __init__(self, name: str, left_out: LeftOut) -> None:
        self.text = ["\n"]
        self._name, self._left_out = name, left_out
        self._open: list[_Open] = []
        self._is_verbatim = False

    def enter(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if node.is_text_node:
            self._words(node.text_content or "")
        elif tag == "br":
            self.text.append("\n")
        elif tag == "img":
            self._left_out["picture"] += 1
        elif tag in ("input", "select"):
            self._words(f" {_entered(node)} ")
        elif _BLOCKS.fullmatch(tag) and not self._is_verbatim:
            self._break(node)
        if _REWRITTEN.fullmatch(tag) and not self._is_verbatim and len(self._open) < _DEEPEST:
            self._open.append(_Open(node, len(self.text), _number(node, "start", 1) - 1 if tag == "ol" else 0))
            self._is_verbatim = tag == "pre"
            if tag == "tr" and (outer := self._nearest("table")):
                outer.rows.append([])

    def leave(self, node: LexborNode) -> None:
        if self._open and self._open[-1].node.mem_id == node.mem_id:
            ended, self._is_verbatim = self._open.pop(), False
            self.text[ended.start :] = filter(None, [self._rewritten(ended, "".join(self.text[ended.start :]))])
        elif node.tag in ("li", "tr", "td", "th", "button", "label"):
            self._words(" ")
        if _BLOCKS.fullmatch(node.tag or ""):
            self._break(node)

    def _break(self, node: LexborNode) -> None:
        is_tight = self._is_verbatim or (node.tag in ("ol", "ul") and self._nearest("li"))
        if not self.text[-1].endswith("\n" if is_tight else ("\n\n", "[x] ", "[ ] ")):
            self.text.append("\n" if is_tight else "\n\n")

    def _words(self, text: str) -> None:
        if not self._is_verbatim:
            text = _SPACES.sub(" ", text)
            text = text.lstrip() if self.text[-1][-1] in " \n" else text
        if text:
            self.text.append(text)

    def _nearest(self, *tags: str) -> _Open | None:
        return next((each for each in reversed(self._open) if each.node.tag in tags), None)

    def _rewritten(self, ended: _Open, text: str) -> str:
        node, words = ended.node, text.strip()
        match node.tag or "":
            case "td" | "th" if (outer := self._nearest("table")) and outer.rows:
                across, down = min(_number(node, "colspan", 1), WIDEST_CELL), _number(node, "rowspan", 1)
                outer.rows[-1].append((words, across, down))
                return ""
            case "table":
                return f"{words}\n\n{table(self._grid(ended), self._name)}"
            case _ if not words:
                return text
            case "li":
                label = "- "
                if (outer := self._nearest("ol", "ul")) and outer.node.tag == "ol":
                    outer.number = _number(node, "value", outer.number + 1)
                    label = _label(outer.number, outer.node.attributes.get("type"))
                before = "" if self.text[ended.start - 1].endswith("\n") else "\n"
                return before + label + words.replace("\n", "\n" + " " * len(label)) + "\n"
            case "blockquote":
                return "> " + re.sub(r"\n{3,}", "\n\n", words).replace("\n", "\n> ")
            case "pre":
                return fenced(text.strip("\n"), "")
            case "code" if "\n" not in words:
                return text.replace(words, f"`{words}`")
            case "sup":
                return raised(text)
            case "del" | "s" | "strike":
                return struck(text)
            case "a" if "\n" not in text:
                address = node.attributes.get("href") or ""
                # Only an outside address tells a reader anything, and a long one is a tracker's.
                if re.fullmatch(r"https?://\S+", address) and address != words and len(address) <= _LONGEST_ADDRESS:
                    return text.replace(words, f"[{words}]({address})")
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6" as tag:
                return f"{'#' * int(tag[1])} {' '.join(words.removesuffix('¶').split())}"
        return text

    def _grid(self, ended: _Open) -> list[list[str]]:
        """Each value in its own column. A cell that spans rows is repeated in each."""
        grid: list[list[str]] = []
        hanging: dict[int, tuple[list[str], int]] = {}
        size = 0
        for index, cells in enumerate(ended.rows):
            row: list[str] = []
            for text, across, down in [*cells, ("", 0, 0)]:
                while (above := hanging.get(len(row))) and above[1] > index:
                    row += above[0]
                if across:
                    hanging[len(row)] = (spread := [text, *[""] * (across - 1)]), index + down
                    row += spread
            size += 3 * len(row)
            check_size(size, self._name)
            grid.append(row)
        return grid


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
