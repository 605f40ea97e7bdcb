"""FINAL-REPORT.md, and the one-file Markdown export."""

from collections.abc import Sequence
from datetime import date

from fga.checks.checker import Checker
from fga.replies import Document, Places
from fga.replies.blocks import Statement
from fga.replies.parsing import parse
from fga.replies.writing import citation, literal, literal_lines
from fga.report import caveats
from fga.report.caveats import CAVEAT, MOST_FLAGS
from fga.report.contents import Report, Topic, stored_answer
from fga.sources import Source
from fga.store.session import Session
from fga.text import fenced, slug
from fga.topics import Dimension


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


def export(session: Session, report: str, dimensions: Sequence[Dimension]) -> str:
    """The report, the questions asked since, and the source by topic, under YAML front matter."""
    checker = Checker(dict.fromkeys(run.source for dimension in dimensions for run in dimension.stretches))
    parts = [front_matter(session, dimensions)]
    parts.append(Document(parse(report, checker.places, keep_verdicts=True)).markdown(1) or "# No report yet")
    if turns := session.all_turns():
        parts.append("## Conversation")
        for agent, turn in turns:
            of_agent = f" ({literal(agent)})" if agent else ""
            if turn.role == "assistant":
                parts += [f"### Answer{of_agent}", stored_answer(session, checker, turn.content).document.markdown(4)]
            else:
                parts += [f"### Question{of_agent}", literal_lines(turn.content)]
    parts.append("## Source")
    for dimension in dimensions:
        parts.append(f"### {literal(Topic(dimension).title)}")
        parts += [f"{literal(run.place)}\n\n{fenced(run.text)}" for run in dimension.stretches]
    return "\n\n".join(parts) + "\n"


def front_matter(session: Session, dimensions: Sequence[Dimension]) -> str:
    """Properties as Obsidian reads them."""
    import yaml

    info = session.info
    front = {
        "title": info.workflow.label,
        "session": session.name,
        "created": info.created,
        "date": date.fromisoformat(info.created[:10]),
        "status": info.state.status,
        "engine": info.state.engine,
        "sources": [source.name for source in info.state.documents],
        "agents": [step.agent for step in info.state.steps],
        "parents": info.parents,
        "tags": ["fga", *sorted({slug(dimension.type) for dimension in dimensions})],
    }
    return f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---"
