"""From blocks back to Markdown, in which nothing is live but emphasis, links, lists, tables and code."""

import re
from collections.abc import Iterable

from fga.replies.blocks import Block, Code, Heading, Items, Line, Paragraph, Quote, Run, Table, cells
from fga.text import escaped, fenced, printable, regex

_BLOCK_START = regex(r"^ *(\d{1,9}(?=[.)](?: |$))|(?=[>|]|(?:#+|\+)(?: |$)|[-=:][-=:| ]*$|- ))", re.MULTILINE)


def literal(text: str) -> str:
    """Any text as Markdown that shows it as it is, on one line."""
    return _guarded(escaped(" ".join(printable(text).split())))


def literal_lines(text: str) -> str:
    """The same for a text whose line breaks matter, such as a user's question."""
    paragraphs = re.split(r"\n\s*\n", text.strip())
    return "\n\n".join("\\\n".join(map(literal, paragraph.split("\n"))) for paragraph in paragraphs)


def citation(place: str) -> str:
    return f"[{escaped(place)}]"


def write(blocks: Iterable[Block], shift: int = 0) -> str:
    """`shift` is added to the level of each heading."""
    return "\n\n".join(filter(None, (_block(block, shift) for block in blocks)))


def _block(block: Block, shift: int) -> str:
    match block:
        case Heading(level, line):
            return f"{'#' * min(level + shift, 6)} {' '.join(_line(line).split())}"
        case Paragraph(statements):
            return _guarded(_line(tuple(run for each in statements for run in each.with_verdict)).strip())
        case Table(header, rows):
            body = (_row(each.with_verdict) for each in rows)
            return "\n".join([_row(header), "|" + "---|" * len(cells(header)), *body])
        case Code(text, language):
            return fenced(text, language)
        case Quote(blocks):
            return "\n".join(f"> {line}".rstrip() for line in write(blocks, shift).split("\n"))
        case Items(items, start):
            marks = ("- " if start is None else f"{min(start + n, 10**9 - 1)}. " for n in range(len(items)))
            return "\n".join(_item(mark, item, shift) for mark, item in zip(marks, items, strict=True))


def _item(mark: str, blocks: tuple[Block, ...], shift: int) -> str:
    text = ""
    for before, block in zip((None, *blocks), blocks, strict=False):
        is_sublist = isinstance(before, Paragraph) and isinstance(block, Items) and block.start in (None, 1)
        text += ("" if not text else "\n" if is_sublist else "\n\n") + _block(block, shift)
    return (mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text)).rstrip()


def _row(line: Line) -> str:
    return "| " + " | ".join(_line(cell).strip().replace("|", r"\|") for cell in cells(line)) + " |"


def _line(line: Line) -> str:
    return "".join(map(_run, (Run("open"), *line), line, (*line[1:], Run("close"))))


def _run(before: Run, run: Run, after: Run) -> str:
    match run.kind:
        case "text":
            text = escaped(run.text)
            text = f"\\{text}" if before.kind == "citation" and text.startswith(("(", ":")) else text
            return f"{text[:-1]}\\!" if after.kind == "link" and text.endswith("!") else text
        case "code":
            ticks = "`" * (max(map(len, re.findall("`+", run.text)), default=0) + 1)
            pad = " " if len(ticks) > 1 or (run.text[:1] == " " and run.text.strip()) else ""
            return f"{ticks}{pad}{run.text}{pad}{ticks}"
        case "citation":
            return ("" if before.kind == "open" or before.text.endswith("(") else " ") + citation(run.text)
        case "link":
            return "["
        case "unlink":
            return f"]({run.text.replace('(', '%28').replace(')', '%29')})"
        case "box":
            return f"[{run.text}] "
    return run.text


def _guarded(text: str) -> str:
    """With no line that would open a list, a heading, a quotation or a table."""
    return _BLOCK_START.sub(r"\1\\", text)
