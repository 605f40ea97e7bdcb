"""FINAL-REPORT.md, and the one-file Markdown export."""

import re
from collections.abc import Iterator, Sequence

from fga.agents import SYNTHESIS, router, rules
from fga.dimensions import Dimension
from fga.findings.citations import PLACE, UNVERIFIED, Quotations, findings
from fga.sources import Source
from fga.store import names
from fga.store.session import Session
from fga.text import escaped, fenced, plural, shorten

OFFLINE = (
    "**Offline report.** No model was used: every finding is a quotation from the input, chosen by cue words "
    "and fixed rules. Connect fabric for an analysis (`fga doctor`)."
)
CAVEAT = "A citation shows where to look. It does not prove the claim."

_CODE = r"^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n[\s\S]*?(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|(?P<unclosed>\Z))|`[^`\n]+`|\\."
_MARKUP = re.compile(rf"{_CODE}|(?P<live><(?=[A-Za-z/!?])|!(?=\[))|^(?P<heading>#{{1,6}})(?= )", re.MULTILINE)


def render(session: Session, sources: Sequence[Source], dimensions: Sequence[Dimension]) -> str:
    quotations = Quotations(sources)
    outputs = {agent: quotations.mark(text) for agent, text in session.outputs().items()}
    state = session.state
    domain = router.domain_of(dimensions)
    offline = [step.agent for step in state.steps if step.finished and step.answered_by == "offline"]
    is_offline = bool(offline) and len(offline) == len(outputs)
    banners = [OFFLINE] if is_offline else []
    if offline and not is_offline:
        banners.append(f"**Partly offline.** These only quote the input, with no model: {', '.join(offline)}.")
    banners += [f"**Warning.** {escaped(warning)}" for warning in session.warnings()]
    banners += [f"**Gap.** {step.agent} {step.status}: {escaped(step.error)}" for step in state.steps if step.error]
    parts = [
        f"# Report on {escaped(shorten(', '.join(source.name for source in state.sources), 120))}",
        *(f"> {banner}" for banner in banners),
        f"Domain: **{escaped(domain.name)}**, confidence {domain.confidence:.2f} ({escaped(domain.reason)}).",
        embedded(outputs.get(SYNTHESIS, ""), 2),
        *(_rule_hits(dimensions) if not is_offline else ()),
    ]
    for agent, title in state.titles().items():
        if agent in outputs and agent != SYNTHESIS:
            parts += [f"## Agent: {escaped(title)}", embedded(outputs[agent], 3)]
    parts += _coverage(session, dimensions, "\n".join(outputs.values()))
    return "\n\n".join(filter(None, parts)) + "\n"


def export(session: Session, dimensions: Sequence[Dimension]) -> str:
    """The report, the questions asked since, and the source by topic, under YAML front matter."""
    import yaml

    info = session.info
    front = {
        "title": info.workflow.label,
        "session": session.name,
        "created": info.created,
        "status": info.state.status,
        "engine": info.state.engine,
        "sources": [source.name for source in info.state.sources],
        "agents": [step.agent for step in info.state.steps],
        "parents": info.parents,
        "tags": ["fga", *sorted({dimension.type for dimension in dimensions})],
    }
    parts = [f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True)}---"]
    parts.append(embedded(session.text(names.REPORT).strip(), 1) or "# No report yet")
    if turns := session.all_turns():
        parts.append("## Conversation")
        for agent, turn in turns:
            speaker = "Question" if turn.role != "assistant" else "Answer"
            parts += [f"### {speaker}{f' ({agent})' if agent else ''}", embedded(turn.content, 4)]
    parts.append("## Source")
    for dimension in dimensions:
        parts.append(f"### {escaped(dimension.title)}")
        parts += [f"{escaped(run.place)}\n\n{fenced(run.text)}" for run in dimension.stretches]
    return "\n\n".join(parts) + "\n"


def embedded(text: str, level: int) -> str:
    """A model's Markdown, fit to go in a page: its top headings at `level`, and no live HTML or image."""
    top = min((len(each["heading"]) for each in _MARKUP.finditer(text) if each["heading"]), default=level)

    def adjust(match: re.Match[str]) -> str:
        if match["heading"]:
            return "#" * min(len(match[0]) - top + level, 6)
        if match["live"]:
            return "\\" + match[0] + ("\\" if match[0] == "!" else "")
        return match[0] + (f"\n{match['fence']}" if match["unclosed"] is not None else "")

    return _MARKUP.sub(adjust, text)


def _rule_hits(dimensions: Sequence[Dimension]) -> Iterator[str]:
    hits = [hit for dimension in dimensions for passage in dimension.passages for hit in rules.check(passage)]
    if hits:
        yield "## Risky settings"
        yield "Found by fixed rules, whatever the model said."
        yield "\n".join(f"- {hit} [{hit.line.place}]" for hit in sorted(hits, key=lambda hit: hit.rank))


def _coverage(session: Session, dimensions: Sequence[Dimension], outputs: str) -> Iterator[str]:
    steps = session.state.steps
    readers: dict[str, list[str]] = {dimension.id: [] for dimension in dimensions}
    for step in steps:
        for id in readers.keys() & step.dimensions:
            readers[id].append(step.agent if step.finished else f"{step.agent} ({step.status})")
    rows = ["| Topic | Type | Where | Read by |", "|---|---|---|---|"]
    for dimension in dimensions:
        places = [run.place for run in dimension.stretches]
        if len(session.state.sources) == 1:
            places = [place.removeprefix(session.state.sources[0].name).lstrip(": ") for place in places]
        cells = [*map(escaped, (dimension.title, dimension.type, ", ".join(places))), ", ".join(readers[dimension.id])]
        rows.append(f"| {' | '.join(cell or '**no agent**' for cell in cells)} |")
    yield "## Coverage"
    yield "\n".join(rows)

    read = {id for step in steps if step.finished for id in step.dimensions}
    unread = [escaped(dimension.title) for dimension in dimensions if dimension.id not in read]
    failed = [step.agent for step in steps if not step.finished]
    items = findings(outputs)
    notes = [f"No agent read: {'; '.join(unread)}." if unread else "Every topic was read by an agent."]
    if failed or not unread:
        notes.append(
            f"Failed or skipped: {', '.join(failed)}. `fga run` tries again." if failed else "No agent failed."
        )
    notes.append(
        f"{sum(bool(PLACE.search(item)) for item in items)} of {plural(len(items), 'finding')} carry a citation."
    )
    if removed := sum(step.removed_citations for step in steps):
        notes.append(f"Removed: {plural(removed, 'citation')} of a passage that the model was never given.")
    if unverified := outputs.count(UNVERIFIED):
        notes.append(f"Marked: {plural(unverified, 'quotation')} not found in the source.")
    yield "\n".join(f"- {note}" for note in notes)
    yield CAVEAT
