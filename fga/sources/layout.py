"""Find the paragraphs, headings, code, dates and tables in a text, whatever its file was called."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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
_SUBHEADING = regex(r"#{2,6} +\w.*\n")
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
    heading: str = ""
    opens_section: bool = False
    is_code: bool = False


class SectionTitle(NamedTuple):
    start: int
    level: int
    title: str


def headings(text: str, found: Sequence[Block]) -> list[SectionTitle]:
    """The headings that are marked as such or, in a text that marks none, the titles on lines of their own."""
    marked, unmarked = [], []
    for block in found:
        if block.is_code or block.body == block.start:
            continue
        if mark := _MARKED.match(text, block.start, block.end):
            level = len(mark[1]) if mark[1] else 1 if mark[4] else 2
            marked.append(SectionTitle(block.start, level, _title(mark)))
        else:
            unmarked.append(SectionTitle(block.start, 1, block.heading))
    return marked or unmarked


def blocks(text: str, found: Sequence[Block], speakers: Collection[str] = ()) -> Iterator[Block]:
    """The paragraphs that were found, each with the heading or the scraps before it. Code stays together."""
    # "Ann: ..." that opens several paragraphs is a speaker, not a heading.
    uses = Counter(block.heading for block in found if block.body == block.start)
    held: Block | None = None
    for block in found:
        is_repeated = block.heading and block.body == block.start and uses[block.heading] > 1
        if is_repeated or block.heading in speakers:
            block = replace(block, heading="", opens_section=False)
        if held and _continues(text, held, block):
            body = block.body if held.body >= held.end else held.body
            heading = (block.heading if text[block.start] == "#" else "") or held.heading or block.heading
            held = Block(held.start, block.end, body, heading, held.opens_section, block.is_code)
        else:
            yield from [held] if held else []
            held = block
    yield from [held] if held else []


def _continues(text: str, held: Block, block: Block) -> bool:
    if held.body >= held.end:  # a heading that has no text yet
        return held.end - held.start < 300
    if block.heading:
        return False
    if held.is_code and block.is_code and text[block.start] in " \t}":
        return True
    return held.end - held.start < (SHORT * 8 if held.is_code and block.is_code else SHORT) and (
        held.is_code <= block.is_code
    )


def paragraphs(text: str, *, is_prose: bool) -> Iterator[Block]:
    """`is_prose` says that the text has no code, and no headings but marked ones."""
    is_config = not is_prose and _is_code(text[:20000]) and "```" not in text[:20000]
    spans = [(*each.span(), bool(each["fence"])) for each in _PARAGRAPH.finditer(text)]
    bare_code = [
        not (is_fenced or is_prose) and _is_code(text[start : min(end, start + 4000)])
        for start, end, is_fenced in spans
    ]
    for index, (start, end, is_fenced) in enumerate(spans):
        # "# Logging" is a comment, not a heading, in a configuration file and amid pasted settings.
        amid_code = (
            index and bare_code[index - 1 : index + 2 : 2] == [True, True] and text[start + 1 : start + 2] != "#"
        )
        is_comment = text[start] == "#" and (is_config or amid_code or _COMMENTS.fullmatch(text, start, end))
        if is_fenced or bare_code[index] or is_comment:
            if above := not is_config and _SUBHEADING.match(text, start, end):
                yield Block(start, above.end() - 1, above.end(), above[0].strip("# *\n"), opens_section=True)
                start = above.end()
            yield Block(start, end, start, is_code=True)
            continue
        block = Block(start, end, start) if is_prose else _unmarked(text, start, end)
        may_have_marks = any(text.find(sign, start, end) >= 0 for sign in ("# ", "\n===", "\n---"))
        for mark in _MARKED.finditer(text, start, end) if may_have_marks else ():
            if mark.start() > block.start:
                yield replace(block, end=mark.start() - 1)
            title = _title(mark)
            # Minor headings, such as the times of a timeline, only hint at a new topic.
            is_major = len(mark[1] or "") <= 2 or bool(re.match(r"[^\W\d]", title))
            block = Block(mark.start(), end, mark.end() + 1, title if is_major else "", is_major)
        yield block


def _title(mark: re.Match[str]) -> str:
    return re.sub(r" #+$", "", mark[2] or mark[3]).strip(" *")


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
    return Block(start, end, body, title[1].strip("*"), opens_section=True)


def _is_code(text: str) -> bool:
    lines = [line for line in text.split("\n") if line and not _REMARK.match(line)]
    return sum(bool(_CODE_LINE.match(line)) for line in lines) * 2 > len(lines)


def dates(text: str, titles: Sequence[SectionTitle]) -> list[tuple[int, str]]:
    """Those in headings or on lines of their own, each with its offset."""
    in_headings = [(start, date[0]) for start, _, title in titles if (date := DATE.search(title))]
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
