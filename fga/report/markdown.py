"""All the Markdown that fga writes: the report, the one-file export, results/, and what a terminal shows."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from fga.replies import Document, Places
from fga.replies.blocks import Statement
from fga.replies.parsing import DEEPEST, parse, parser
from fga.replies.places import BRACKETED
from fga.replies.writing import citation, literal, literal_lines, write
from fga.report import caveats
from fga.report.caveats import CAVEAT, MOST_FLAGS
from fga.report.contents import Report
from fga.sources import Source
from fga.text import fenced, printable, regex, slug

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


_CODE_OR_CITATIONS = regex(rf"(?s)(?<!\\)(?P<ticks>`++).+?(?P=ticks)|{BRACKETED.pattern}(?: {BRACKETED.pattern})*")


def page(report: Report) -> str:
    parts = [f"# {literal(report.title)}", literal(report.tally())]
    parts += [f"> **{label}.** {literal(text)}" for label, text in report.notices()]
    wrong = _flags([each for each in report.statements if each.standing == "flagged"])
    missed = ["## What is missing", report.missed.markdown()] if report.missed.findings else []
    body: list[str] = []
    for part in report.parts:
        body += [f"## {literal(part.title)}", part.document.markdown(3)] if part.title else [part.document.markdown(2)]
    if report.is_foreign:
        parts += [wrong and "## What is wrong", wrong, *missed, *body, "***"]
    else:
        parts += [wrong, *body, *missed, "## Coverage", literal(" ".join(report.coverage()))]
    return linked("\n\n".join(filter(None, [*parts, CAVEAT])), report.checker.sources) + "\n"


def _flags(flagged: Sequence[Statement]) -> str:
    lines = []
    for statement in flagged[:MOST_FLAGS]:
        lines.append(f"- **Flagged:** {literal(caveats.claim(statement))}")
        for label, text, span in caveats.details(statement):
            lines.append(f"  - {label} {literal(text)} {citation(span.place) if span else ''}".rstrip())
    if more := flagged[MOST_FLAGS:]:
        lines.append(f"- And {len(more):,} more, each marked below.")
    return "\n".join(lines)


def linked(markdown: str, sources: Sequence[Source]) -> str:
    """With each citation of a video as a link to its moment."""
    places = Places(videos := [source for source in sources if source.url])

    def link(place: str) -> str:
        address = (parts := places.split(place)) and parts[0].link(parts[1])
        return citation(place) + (f"({address})" if address else "")

    return places.replace(markdown, link) if videos else markdown


def export(report: Report, text: str) -> str:
    """The report's `text`, the questions asked since, and the source by topic, under YAML front matter."""
    stored = Document(parse(text, report.checker.places, keep_verdicts=True))
    parts = [front_matter(report), stored.markdown(1) or "# No report yet"]
    if turns := list(report.turns()):
        parts.append("## Conversation")
    for agent, turn in turns:
        of_agent = f" ({literal(agent)})" if agent else ""
        if isinstance(turn, str):
            parts += [f"### Question{of_agent}", literal_lines(turn)]
        else:
            parts += [f"### Answer{of_agent}", turn.markdown(4)]
    parts.append("## Source")
    for topic in report.topics:
        parts.append(f"### {literal(topic.title)}")
        parts += [f"{literal(run.place)}\n\n{fenced(run.text)}" for run in topic.dimension.stretches]
    return "\n\n".join(parts) + "\n"


def front_matter(report: Report) -> str:
    """Properties as Obsidian reads them."""
    import yaml

    info = report.session.info
    front = {
        "title": info.workflow.label,
        "session": info.session_name,
        "created": info.created,
        "date": date.fromisoformat(info.created[:10]),
        "status": info.state.status,
        "engine": info.state.engine,
        "sources": [source.name for source in info.state.documents],
        "agents": [step.agent for step in info.state.steps],
        "parents": info.parents,
        "tags": ["fga", *sorted({slug(topic.dimension.type) for topic in report.topics})],
    }
    return f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---"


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
