"""From blocks back to Markdown, in which nothing is live but emphasis, links, lists, tables and code."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from fga.replies.blocks import (
    Block,
    Code,
    Divider,
    Heading,
    Items,
    Line,
    Paragraph,
    Quote,
    Run,
    Statement,
    Table,
    appended,
    cells,
)
from fga.replies.finding import Finding
from fga.text import escaped, fenced, printable, regex

_BLOCK_START = regex(r"^ *(\d{1,9}(?=[.)](?: |$))|(?=[>|]|(?:#+|\+)(?: |$)|[-=:][-=:| ]*$|- ))", re.MULTILINE)

Cite = Callable[[list[str]], str]
"""Writes the places that are cited in a row."""


def literal(text: str) -> str:
    """Any text as Markdown that shows it as it is, on one line."""
    return _guarded(escaped(" ".join(printable(text).split())))


def literal_lines(text: str) -> str:
    """The same for a text whose line breaks matter, such as a user's question."""
    paragraphs = re.split(r"\n\s*\n", text.strip())
    return "\n\n".join("\\\n".join(map(literal, paragraph.split("\n"))) for paragraph in paragraphs)


def citation(place: str) -> str:
    return f"[{escaped(place)}]"


def _in_full(places: list[str]) -> str:
    return " ".join(map(citation, places))


def write(blocks: Iterable[Block], shift: int = 0, cite: Cite = _in_full) -> str:
    """`shift` is added to the level of each heading."""
    return "\n\n".join(filter(None, (_block(block, shift, cite) for block in blocks)))


def _block(block: Block, shift: int, cite: Cite) -> str:
    match block:
        case Heading(level, line):
            return f"{'#' * min(level + shift, 6)} {' '.join(_line(line, cite).split())}"
        case Paragraph(statements):
            return _guarded(_line(tuple(run for each in statements for run in _with_verdict(each)), cite).strip())
        case Table(header, rows):
            lines = [_row(line, cite) for line in (header, *map(_with_verdict, rows))]
            return "\n".join([lines[0], "|" + "---|" * len(cells(header)), *lines[1:]])
        case Code(text, language):
            return fenced(text, language)
        case Divider():
            return "***"
        case Quote(blocks):
            return "\n".join(f"> {line}".rstrip() for line in write(blocks, shift, cite).split("\n"))
        case Items(items, start):
            marks = ("- " if start is None else f"{min(start + n, 10**9 - 1)}. " for n in range(len(items)))
            return "\n".join(_item(mark, item, shift, cite) for mark, item in zip(marks, items, strict=True))


def _item(mark: str, blocks: tuple[Block, ...], shift: int, cite: Cite) -> str:
    text = ""
    for before, block in pairwise((Divider(), *blocks)):
        is_sublist = isinstance(before, Paragraph) and isinstance(block, Items) and block.start in (None, 1)
        text += ("" if not text else "\n" if is_sublist else "\n\n") + _block(block, shift, cite)
    return (mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text)).rstrip()


def flag(finding: Finding) -> str:
    """Why it is flagged, and what would be right."""
    reasons = "; ".join(finding.problems)
    return f"{reasons.rstrip('.')}. Correction: {finding.correction}" if finding.correction else reasons


def _with_verdict(statement: Statement) -> Line:
    if not statement.finding or statement.standing not in ("flagged", "unjudged"):
        return statement.line
    remark = f"(flagged: {flag(statement.finding)})" if statement.standing == "flagged" else "(not checked)"
    return appended(statement.line, [Run("text", " "), Run("open", "*"), Run("text", remark), Run("close", "*")])


def _row(line: Line, cite: Cite) -> str:
    return "| " + " | ".join(_line(cell, cite).strip().replace("|", r"\|") for cell in cells(line)) + " |"


def _line(line: Line, cite: Cite) -> str:
    return "".join(_pieces(line, cite))


def _pieces(line: Line, cite: Cite) -> Iterator[str]:
    places: list[str] = []
    padded = Run("open"), *line, Run("close")
    for before, run, after in zip(padded, line, padded[2:], strict=False):
        match run.kind:
            case "text":
                text = escaped(run.text)
                text = f"\\{text}" if before.kind == "citation" and text.startswith(("(", ":")) else text
                yield f"{text[:-1]}\\!" if after.kind == "link" and text.endswith("!") else text
            case "code":
                ticks = "`" * (max(map(len, re.findall("`+", run.text)), default=0) + 1)
                pad = " " if len(ticks) > 1 or (run.text[:1] == " " and run.text.strip()) else ""
                yield f"{ticks}{pad}{run.text}{pad}{ticks}"
            case "citation":
                yield "" if places or before.kind == "open" or before.text.endswith("(") else " "
                places.append(run.text)
                if after.kind != "citation":
                    yield cite(places)
                    places = []
            case "link":
                yield "["
            case "unlink":
                yield f"]({run.text.replace('(', '%28').replace(')', '%29')})"
            case "box":
                yield f"[{run.text}] "
            case _:
                yield run.text


def _guarded(text: str) -> str:
    """With no line that would open a list, a heading, a quotation or a table."""
    return _BLOCK_START.sub(r"\1\\", text)
