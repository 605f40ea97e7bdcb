"""The one Markdown parser: from a reply to blocks, and the document that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Literal

from fga.replies.blocks import Block, Code, Heading, Items, Line, Paragraph, Quote, Run, Statement, Table, plain, walk
from fga.replies.finding import Finding
from fga.replies.places import BRACKETED, Places
from fga.replies.writing import write
from fga.text import printable, regex
from fga.text.sentences import SENTENCE_END

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token


DEEPEST = 40
"""Levels of nesting that are read. A list inside a list takes two."""

# A verdict on a page, of this release or an earlier one, is not part of the finding. It is worked out afresh.
_VERDICT = regex(r"\*\((?:not found in the source|not checked|flagged: (?:\\.|[^*\\\n]){1,2000}?)\)\*")
_BOX = regex(r"\[([ xX])\]\s+")
_CLOSING = regex(r"[.!?。！？]*(?:\s+|$)|[。！？]")
_ENDS_SENTENCE = regex(r"[.!?。！？][\"'”’)]*$")
_AFTERTHOUGHT = regex(r"\s*(?:\(|[\w ]{1,12}[:：]\s*\S.{0,40}$)")

Grain = Literal["citations", "sentences", "claims"]
"""A statement is the sentences that share their citations, or one sentence, or that in a list's items too."""


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...] = ()
    unlisted: tuple[Finding, ...] = ()
    """Findings that it only counts."""

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        holders = (block for block in walk(self.blocks) if isinstance(block, Paragraph | Table))
        return tuple(statement for block in holders for statement in block.statements)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(statement.finding for statement in self.statements if statement.finding)

    def shift(self, level: int) -> int:
        """What to add to each heading's level, for the top ones to be at `level`."""
        return level - min((block.level for block in walk(self.blocks) if isinstance(block, Heading)), default=level)

    def markdown(self, level: int = 2) -> str:
        """Safe to put in a page: its top headings at `level`, each flag shown, and no live HTML or image."""
        return write(self.blocks, self.shift(level))


def parse(
    markdown: str, places: Places, grain: Grain = "citations", *, keep_verdicts: bool = False
) -> tuple[Block, ...]:
    """In the text of others, which is cut into claims, an indented line is never code."""
    reader = parser(has_indented_code=grain != "claims")
    tokens = reader.parse(printable(markdown), {"places": places, "keep_verdicts": keep_verdicts})
    return _blocks(iter(tokens), grain)


@cache
def parser(*, has_indented_code: bool = True) -> "MarkdownIt":
    """It takes HTML, images, entities and link definitions for text, and a citation for one token."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "maxNesting": DEEPEST}).enable(["table", "strikethrough"])
    markdown.disable(["image", "reference", "entity", *([] if has_indented_code else ["code"])])
    markdown.inline.ruler.before("strikethrough", "citation", _citation)
    return markdown


def _citation(state: "StateInline", silent: bool) -> bool:
    """Ahead of emphasis, so that `[__init__.md:3]` keeps its name."""
    if state.src[state.pos] not in "[*" or silent:  # silent: a link's label is being measured
        return False
    if not state.env["keep_verdicts"] and (verdict := _VERDICT.match(state.src, state.pos, state.posMax)):
        state.pending = state.pending.rstrip(" ")
        state.pos = verdict.end()
        return True
    found = BRACKETED.match(state.src, state.pos, state.posMax)
    if found and (place := state.env["places"].place_in(found[1])):
        state.pending = state.pending.rstrip(" ")
        state.push("citation", "", 0).content = place
        state.pos = found.end()
    elif state.src[state.pos] == "[" and state.src.find("](", state.pos, state.pos + 1000) < 0:
        state.pending += "["  # it opens no link, which the parser is slow to find out
        state.pos += 1
    else:
        return False
    return True


def _blocks(tokens: Iterator["Token"], grain: Grain, *, in_item: bool = False) -> tuple[Block, ...]:
    """The blocks up to the token that closes their container."""
    blocks: list[Block] = []
    for token in tokens:
        match token.type:
            case "heading_open":
                blocks.append(Heading(int(token.tag[1]), _line_until(tokens, "heading_close")))
            case "paragraph_open":
                line = _line_until(tokens, "paragraph_close")
                line = _with_box(line) if in_item and not blocks else line
                is_one = in_item and grain != "claims"
                blocks.append(Paragraph((Statement(line),) if is_one else _statements(line, grain)))
            case "bullet_list_open" | "ordered_list_open":
                items = []
                while next(tokens).type == "list_item_open":
                    items.append(_blocks(tokens, grain, in_item=True))
                blocks.append(Items(tuple(items), int(token.attrs.get("start", 1)) if token.tag == "ol" else None))
            case "blockquote_open":
                blocks.append(Quote(_blocks(tokens, grain, in_item=True)))
            case "table_open":
                rows = []
                while (inner := next(tokens)).type != "table_close":
                    rows += [_line_until(tokens, "tr_close")] if inner.type == "tr_open" else []
                blocks.append(Table(rows[0], tuple(map(Statement, rows[1:]))))
            case "fence" | "code_block":
                blocks.append(Code(token.content.removesuffix("\n"), re.split(r"[^\w+#-]", token.info.strip())[0]))
            case closing if closing.endswith("_close"):
                break
    return tuple(blocks)


def _line_until(tokens: Iterator["Token"], closing: str) -> Line:
    runs: list[Run] = []
    while (token := next(tokens)).type != closing:
        if token.type == "inline":
            runs += [Run("cell"), *_runs(token.children or ())]
    return joined(runs[1:])


def _runs(tokens: Sequence["Token"]) -> Iterator[Run]:
    address = ""
    for token in tokens:
        if token.type == "link_open":
            yield Run("link", address := str(token.attrs["href"]))
        elif token.type == "link_close":
            yield Run("unlink", address)
        elif token.nesting:
            yield Run("open" if token.nesting > 0 else "close", token.markup.replace("_", "*"))
        elif token.type in ("softbreak", "hardbreak"):
            yield Run("text", "\n")
        elif token.type == "citation":
            yield Run("citation", token.content)
        else:
            yield Run("code" if token.type == "code_inline" else "text", token.content)


def joined(runs: Iterable[Run]) -> Line:
    """Without emphasis on nothing, and with neighbouring stretches of text or of code as one."""
    kept: list[Run] = []
    for run in runs:
        if run.kind == "close" and kept and kept[-1].kind == "open":
            kept.pop()
        elif run.text or run.kind != "text":
            kept.append(run)
    line: list[Run] = []
    for kind, group in groupby(kept, key=lambda run: run.kind):
        same = list(group)
        line += [Run(kind, "".join(run.text for run in same))] if kind in ("text", "code") else same
    return tuple(line)


def _with_box(line: Line) -> Line:
    if line and line[0].kind == "text" and (box := _BOX.match(line[0].text)):
        return joined([Run("box", box[1].lower()), Run("text", line[0].text[box.end() :]), *line[1:]])
    return line


def _statements(line: Line, grain: Grain) -> tuple[Statement, ...]:
    statements: list[Statement] = []
    for group in _cut(line, every_sentence=False):
        sentences = [group] if grain == "citations" else _cut(group, every_sentence=True)
        shared = [run for run in group if run.kind == "citation"] if len(sentences) > 1 else []
        for own in sentences:
            if grain == "claims" and statements and _AFTERTHOUGHT.match(plain(own)):  # such as `(Marco)`
                statements[-1] = replace(statements[-1], line=joined([*statements[-1].line, *own]))
            else:
                statements.append(Statement(own, shared_citations=tuple(run.text for run in shared)))
    return tuple(statements)


def _cut(line: Line, *, every_sentence: bool) -> list[Line]:
    """After each sentence that has citations, and after every sentence beyond the last of those."""
    last_citation = max((index for index, run in enumerate(line) if run.kind == "citation"), default=-1)
    parts: list[list[Run]] = [[]]
    depth = quotes = 0
    words = ""
    for index, run in enumerate(line):
        depth += (run.kind in ("open", "link")) - (run.kind in ("close", "unlink"))
        if run.kind != "text" or depth:
            parts[-1].append(run)
            words = run.text if run.kind in ("text", "code") else words
            continue
        cuts = []
        closing = _CLOSING.match(run.text) if index and line[index - 1].kind == "citation" else None
        if closing and (closing[0].strip() or "\n" in closing[0] or _ENDS_SENTENCE.search(words[-8:])):
            cuts.append(closing.end())
        if every_sentence or index > last_citation:
            cuts += [end.end() for end in SENTENCE_END.finditer(run.text, cuts[0] if cuts else 0)]
        if cuts[-1:] == [len(run.text)] and line[index + 1 : index + 2] and line[index + 1].kind == "citation":
            cuts.pop()  # a citation belongs to the sentence before it
        for start, cut in pairwise([0, *cuts, None]):
            parts[-1].append(Run("text", run.text[start:cut]))
            quotes += sum(map(run.text[start:cut].count, '"“”'))
            if cut is not None and (quotes % 2 == 0 or (closing and cut == closing.end())):
                parts.append([])
                quotes = 0
        words = run.text
    return [each for each in map(joined, parts) if each]
