"""Rich text, as TextEdit and WordPad save it. What striprtf would get wrong is settled before it is asked."""

import re
from collections.abc import Iterator

from fga.readers.file import File, LeftOut
from fga.readers.formats.speech import prose
from fga.readers.formats.writing import struck, table
from fga.sources.source import Source
from fga.text import regex

_CELL, _ROW, _STRIKE = "\ufdd0", "\ufdd1", "\ufdd2"
"""Unicode keeps these for a program's own use."""
_UNREAD = {"pict": "pictures", "footnote": "footnotes", "annotation": "comments", "shptxt": "text boxes"}
_UNREAD |= dict.fromkeys(("header", "headerr", "footer", "footerr"), "page headers and footers")
_STATES = {"v", "deleted", "strike", "intbl"}
_ENDED_BY = {"plain": {"v", "deleted", "strike"}, "pard": {"intbl"}}
# striprtf takes all the links of a line for one, and trips over pictures.
_INSTEAD = {"cell": "{}" + _CELL, "row": "{}" + _ROW, "field": "{}", "pict": "\\*"}
_TOKEN = regex(rb"(?s)\\([a-z]+)(-?\d{1,10})? ?|\\.|[{}]|[^\\{}]+")
_STRAY_BYTE = regex("[\udc80-\udcff]")


def read(file: File) -> Source | None:
    if not file.data.startswith(b"{\\rtf"):
        return None
    from striprtf.striprtf import rtf_to_text

    markup = "".join(_shown(file.data, file.left_out))
    markup = _STRAY_BYTE.sub(lambda byte: f"\\'{ord(byte[0]) & 0xFF:x}", markup)  # they are in its code page
    text = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji comes in two halves
    text = re.sub(f"{_STRIKE}([^{_STRIKE}]*){_STRIKE}", lambda run: struck(run[1]), text).replace(_STRIKE, "")
    return prose(file, "\n\n".join(_blocks(text, file)))


def _shown(data: bytes, left_out: LeftOut) -> Iterator[str]:
    """The markup without hidden text and binary data, and with marks for cells and struck text."""
    groups, position = [set[str]()], 0
    while token := _TOKEN.search(data, position):
        markup, word, before = token[0].decode(errors="surrogateescape"), (token[1] or b"").decode(), groups[-1]
        position = token.end() + (abs(int(token[2] or 0)) if word == "bin" else 0)
        if markup == "{":
            groups.append(before)
        elif markup == "}":
            groups.pop()
        elif word in _STATES:
            groups[-1] = before - {word} if token[2] == b"0" else before | {word}
        elif word in _ENDED_BY:
            groups[-1] = before - _ENDED_BY[word]
        elif word in _UNREAD:
            left_out.add(_UNREAD[word])
        if "strike" in before ^ groups[-1]:
            yield "{}" + _STRIKE
        if markup in ("{", "}", "\\*") or word in ("cell", "row") or not (hidden := before & {"v", "deleted"}):
            yield "{} " if markup.strip() in ("\\par", "\\") and "intbl" in before else _INSTEAD.get(word, markup)
        elif not word and markup.strip():
            left_out.add("hidden text" if "v" in hidden else "deleted text")
        if len(groups) == 1:
            return
    raise ValueError("its end is missing")


def _blocks(text: str, file: File) -> Iterator[str]:
    """RTF has rows, and no tables. One ends where a paragraph stands before the next row."""
    rows: list[list[str]] = []
    for piece in text.split(_ROW):
        first, *cells = piece.split(_CELL)
        before, _, first = first.rpartition("\n") if cells else (first, "", "")
        if before.strip() or not cells:
            yield from (table(rows, file), *before.split("\n"))
            rows = []
        rows.append([first, *cells[:-1]])
