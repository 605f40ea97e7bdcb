"""Stored Markdown as it is shown outside the report: in results/ and in a terminal."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from fga.replies import Places
from fga.replies.parsing import DEEPEST, parse, parser
from fga.replies.places import BRACKETED
from fga.replies.writing import citation, write
from fga.sources import Source
from fga.text import printable, regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_CODE_OR_CITATIONS = regex(rf"(?s)(?<!\\)(?P<ticks>`++).+?(?P=ticks)|{BRACKETED.pattern}(?: {BRACKETED.pattern})*")


def safe_output(markdown: str, source_names: Iterable[str] = ()) -> str:
    """An agent's output for results/: byte for byte if nothing in it is live, else with all that is as text."""
    if not _is_live(markdown):
        return markdown
    return write(parse(markdown, _places(source_names), keep_verdicts=True)) + "\n" * markdown.endswith("\n")


def short_citations(markdown: str, source_names: Collection[str]) -> str:
    """`[notes.txt:3] [notes.txt:8-9]` as `[lines 3, 8-9]`. With several sources, each is named once in a row."""
    places = _places(source_names)

    def shortened(row: re.Match[str]) -> str:
        cited = [places.split(places.place_in(each) or "") for each in BRACKETED.findall(row[0])]
        if row["ticks"] or None in cited:
            return row[0]
        groups = []
        for source, parts in groupby(filter(None, cited), key=lambda part: part[0]):
            where = ", ".join(rest[1:] if index else rest for index, (_, rest) in enumerate(parts))
            if len(source_names) > 1:
                groups.append(source.name + where)
            elif where.startswith(":"):  # a bare number would read as a footnote
                groups.append(f"{'lines' if ',' in where or '-' in where else 'line'} {where[1:]}")
            else:
                groups.append(where[1:])
        return citation("; ".join(groups))

    return _CODE_OR_CITATIONS.sub(shortened, markdown)


def _places(names: Iterable[str]) -> Places:
    """Names are enough to tell citations from other brackets."""
    return Places(Source(name, "") for name in names)


def _is_live(markdown: str) -> bool:
    """Whether a viewer would find HTML, an image, a link that runs code or a character that reorders text."""
    if printable(markdown) != markdown:
        return True
    if not any(sign in markdown for sign in ("<", "![", "&#", "](", "]:")):
        return False
    blocks = [token for viewer in _viewers() for token in viewer.parse(markdown)]
    return any(
        token.type in ("html_block", "html_inline", "image")
        or token.level >= DEEPEST - 1  # the parser looks no deeper
        or printable(token.content) != token.content
        or not parser().validateLink(str(token.attrs.get("href", "")))
        for block in blocks
        for token in (block, *(block.children or ()))
    )


@cache
def _viewers() -> list["MarkdownIt"]:
    """With and without tables, since a table's `|` can cut a code span open."""
    from markdown_it import MarkdownIt

    class Trusting(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return True

    options = {"maxNesting": DEEPEST}
    return [Trusting("commonmark", options), Trusting("commonmark", options).enable("table")]
