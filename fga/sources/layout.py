"""Find the paragraphs, headings, code, dates and tables in a text, whatever its file was called."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from fga.text import regex
from fga.text.dates import DATE
from fga.text.sentences import SPEAKER

SHORT = 40
"""A paragraph of fewer characters joins the next one."""

_FENCE = r"^[ \t]*(?P<fence>`{3,}|~{3,})[^\n`]*\n(?:(?!(?P=fence)\w).*\n){0,2000}?[ \t]*(?P=fence)[`~]*$"
_INDENTED = r"^ {4}.+(?:\n {4}.+)++(?=\n[A-Z][a-z]* [a-z]+ [a-z])"  # and a sentence follows, with no blank line
_PARAGRAPH = regex(rf"{_FENCE}|{_INDENTED}|^.+(?:\n(?![ \t]*(?:```|~~~)).+)*+", re.MULTILINE)
_CODE_LINE = regex(
    r"""[ \t]*+\#?(?:
        (?:-\ )?["']?[a-z_][\w.-]*+["']?(?::$|:\ \S++$|:\ ["'\[{]|\ ?=)  # key: value, key = value
      | (?:-\ |export\ )?[A-Z][A-Z0-9_]++[=:]\ ?\S*$                    # NAME=value
      | (?:[A-Z]\w*[a-z0-9][A-Z]\w*+|Port|Match|Host|Subsystem)\s++\S++(?:\s++\S++)?$   # SshKeyword value
      | (?<=\ {4})[a-z][\w-]*+\ ++\S*[^\s.,]$                            # indented: keyword value
      | (?:config|option|list)\s++\w++(?:$|\s++['"]|\s++\S++$)                # OpenWrt
      | \[[\w.\ "-]++\]$ | -\ ["']?[/\d]\S*+$                            # [section], - "80:80"
      | (?!\{.{0,200}"(?:level|msg|message)":).{0,200}[{};]$           # but no line of a JSON log
    )""",
    re.VERBOSE,
)
_REMARK = regex(r"\s*#+( |$)")
_COMMENTS = regex(r"#(?!#).*(?:\n#(?!#).*)++")
_MARKED = regex(r"^(#{1,6}) +(\S.{0,120})$|^(\S.{0,120})\n(?:(={3,})|-{3,})$", re.MULTILINE)
_TITLE = r"(?:\d+[.)] +)?[^\W\d_a-z][^\s.:!?,;]*(?:,? [^\s.:!?,;]+){0,5}"
_ON_ITS_OWN = regex(rf"(?:\*\*)?({_TITLE}):?(?:\*\*)?:?(?:$|\n(?=[-*•] |\d+[.)] |.{{100}}))")
_RUN_IN = regex(r"(?:\*\*)?([A-Z][\w-]+(?: [\w-]+){0,3})[.:](?:\*\*)? (?=[A-Z].{60})")
_NOT_A_TITLE = regex(r"(?i)\b(i|we|you|it|he|she|they|is|are|was|yes|no|ok|okay|yeah|well|thanks|so)\b")
_TABLE = regex(r"^(?=.*\|)(.+)\n(?=.*\|)(?=.*-)[ :|-]++$(?:\n(?=.*\|).+)*+", re.MULTILINE)
# A line that is a date and little else, or an entry of a timeline that opens with its date and time.
_DATE_LINE = regex(
    rf"^[-*_|\[ ]{{0,6}}+(?:(?:date|datum|fecha|when|sent)[*:]+ +)?"
    r"(?:[^\W\d]+day,? |(?:mon|tue|wed|thu|fri|sat|sun),? )?"
    rf"(?P<date>{DATE.pattern})(?:[-*_:.\] ]*$|[-–,T*| ]{{1,5}}(?:at )?\d\d?:\d\d)",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    body: int
    """Where the text starts, after any heading line."""
    title: str = ""
    level: int = 0
    """That of its title, if that is marked as a heading."""
    is_code: bool = False

    @property
    def heading(self) -> str:
        """Its title, unless that is a minor one such as a time in a timeline, which opens no new topic."""
        return self.title if self.level <= 2 or self.title[:1].isalpha() else ""


Section = tuple[int, tuple[str, ...]]
"""An offset, and the headings that are open from there on."""


def sections(found: Sequence[Block], speakers: Collection[str]) -> Iterator[Section]:
    """By the headings that are marked as such or, in a text that marks none, by the titles on lines of their own."""
    titled = [block for block in found if block.body > block.start and block.title not in speakers]
    open_at: dict[int, str] = {}
    for block in [block for block in titled if block.level] or titled:
        open_at = {level: title for level, title in open_at.items() if level < block.level} | {block.level: block.title}
        yield block.start, tuple(open_at.values())


def blocks(text: str, found: Sequence[Block], speakers: Collection[str] = ()) -> list[Block]:
    """The paragraphs that were found, each with the heading or the scraps before it. Code stays together."""
    # "Ann: ..." that opens several paragraphs is a speaker, not a heading.
    uses = Counter(block.title for block in found if block.body == block.start)
    joined: list[Block] = []
    for block in found:
        if block.title and (block.title in speakers or (block.body == block.start and uses[block.title] > 1)):
            block = replace(block, title="")
        if joined and _continues(text, joined[-1], block):
            held = joined.pop()
            body = block.body if held.body >= held.end else held.body
            heading = (block.heading if text[block.start] == "#" else "") or held.heading or block.heading
            block = Block(held.start, block.end, body, heading, is_code=block.is_code)
        joined.append(block)
    return joined


def _continues(text: str, held: Block, block: Block) -> bool:
    size = held.end - held.start
    if held.body >= held.end:  # a heading that has no text yet
        return size < 300
    if block.heading:
        return False
    if held.is_code:
        return block.is_code and (text[block.start] in " \t}" or size < SHORT * 8)
    return size < SHORT


def paragraphs(text: str, *, is_prose: bool) -> Iterator[Block]:
    """`is_prose` says that the text has no code, and no headings but marked ones."""
    is_config = not is_prose and _is_code(text[:20000]) and "```" not in text[:20000]
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.span()
        # "# Logging" is a comment, not a heading, in a configuration file.
        is_comment = text[start] == "#" and (is_config or _COMMENTS.fullmatch(paragraph[0]))
        if paragraph["fence"] or is_comment or (not is_prose and _is_code(paragraph[0][:4000])):
            if above := not is_config and text.startswith("##", start) and _MARKED.match(text, start, end):
                yield _marked(above, above.end())
                start = above.end() + 1
            yield Block(start, end, start, is_code=True)
            continue
        block = Block(start, end, start) if is_prose else _unmarked(text, start, end)
        for mark in _MARKED.finditer(text, start, end):
            if mark.start() > block.start:
                yield replace(block, end=mark.start() - 1)
            block = _marked(mark, end)
        yield block


def _marked(mark: re.Match[str], end: int) -> Block:
    level = len(mark[1]) if mark[1] else 1 if mark[4] else 2
    return Block(mark.start(), end, mark.end() + 1, re.sub(r" #+$", "", mark[2] or mark[3]).strip(" *"), level)


def _unmarked(text: str, start: int, end: int) -> Block:
    """A paragraph, with the heading that a person would see in its first words."""
    opening = text[start : min(end, start + 400)]
    if title := _ON_ITS_OWN.match(opening):
        body = start + title.end()
    elif title := _RUN_IN.match(opening):
        body = start
        if ":" in title[0] and SPEAKER.search(text, start + 1, end):
            title = None
    if not title or _NOT_A_TITLE.search(title[1]):
        return Block(start, end, start)
    return Block(start, end, body, title[1].strip("*"))


def _is_code(text: str) -> bool:
    lines = [line for line in text.split("\n") if line and not _REMARK.match(line)]
    return sum(bool(_CODE_LINE.match(line)) for line in lines) * 2 > len(lines)


def dates(text: str, found: Sequence[Section]) -> list[tuple[int, str]]:
    """Those in headings or on lines of their own, each with its offset."""
    in_headings = [(start, date[0]) for start, titles in found if (date := DATE.search(titles[-1]))]
    return sorted(in_headings + [(line.start(), line["date"]) for line in _DATE_LINE.finditer(text)])


def table_headers(text: str) -> list[tuple[int, str]]:
    """The row of column names that holds from each offset on. At the end of a table it is empty."""
    tables = _TABLE.finditer(text) if "|" in text else ()
    edges = [edge for table in tables for edge in ((table.end(1) + 1, table[1]), (table.end(), ""))]
    return edges or ([(len(header) + 1, header)] if (header := column_names(text)) else [])


def column_names(text: str) -> str:
    """The first line, if the text is CSV or the like."""
    lines = text[:20000].split("\n")[:30]
    for delimiter in ",;\t" if len(lines) > 2 else "":
        names, *rows = csv.reader(lines, delimiter=delimiter)
        are_names = len(names) > 1 and all(re.fullmatch(r"(?:[^\W\d][^:=]{0,40})?(?<![.?!])", name) for name in names)
        if are_names and sum(len(row) == len(names) for row in rows) > 0.8 * len(rows):
            return lines[0]
    return ""
