"""A session as one self-contained page: the report beside its source, the graph and the timeline."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from fga.dimensions import Dimension
from fga.findings.citations import PLACE
from fga.sources import Source, cut
from fga.sources.source import LONG_LINE
from fga.store import names
from fga.store.session import Session
from fga.text import shorten

_ROW_HEIGHT = 30


@dataclass(frozen=True)
class _Row:
    """A line of a source, or one passage of a very long line."""

    start: int
    line: int
    column: int
    label: str
    text: str


class _Sources:
    """The sources as rows that are numbered through, so that a citation is a range of rows."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.rows = {source.name: _rows(source) for source in sources}
        self.first: dict[str, int] = {}
        total = 0
        for name, rows in self.rows.items():
            self.first[name], total = total, total + len(rows)

    def cited(self, place: re.Match[str]) -> tuple[int, int] | None:
        rows = self.rows.get(place["name"], [])
        if place["label"]:
            ends = [_ordinal(end) for end in place["label"].split("-")]
            first = bisect_left(rows, ends[0], key=lambda row: _ordinal(row.label))
            last = bisect_right(rows, ends[-1], key=lambda row: _ordinal(row.label)) - 1
        elif place["column"]:
            spot = int(place["lines"].split("-")[0]), int(place["column"])
            first = last = bisect_right(rows, spot, key=lambda row: (row.line, row.column)) - 1
        else:
            lines = [int(end) for end in place["lines"].split("-")]
            first = bisect_left(rows, lines[0], key=lambda row: row.line)
            last = bisect_right(rows, lines[-1], key=lambda row: row.line) - 1
        return self._through(place["name"], first, last) if 0 <= first <= last else None

    def holding(self, dimension: Dimension) -> tuple[int, int]:
        run = dimension.stretches[0]
        rows = self.rows[run.source.name]
        first, last = (bisect_right(rows, offset, key=lambda row: row.start) - 1 for offset in (run.start, run.end - 1))
        return self._through(run.source.name, first, last)

    def _through(self, name: str, first: int, last: int) -> tuple[int, int]:
        return self.first[name] + first, self.first[name] + last


def export(session: Session, sources: Sequence[Source], dimensions: Sequence[Dimension]) -> str:
    rows = _Sources(sources)
    renderer = _renderer(rows)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(
        session=session,
        report=Markup(renderer.render(session.text(names.REPORT) or "# No report yet")),
        turns=[(agent, turn.role, Markup(renderer.render(turn.content))) for agent, turn in session.all_turns()],
        sources=rows,
        graph=_graph(session, dimensions, rows),
        calls=_timeline(session),
    )


def _renderer(sources: _Sources) -> MarkdownIt:
    """Markdown with no raw HTML and no images, whose citations are links into the source."""

    def link(place: re.Match[str]) -> str:
        if not (rows := sources.cited(place)):
            return str(escape(place[0]))
        template = Markup('<a class="cite" href="#r{0}" data-rows="{0} {1}">{2}</a>')
        return str(template.format(*rows, place[0][1:-1]))

    def text(renderer: object, tokens: Sequence[Token], index: int, *rest: object) -> str:
        content, parts, done = tokens[index].content, [], 0
        for place in PLACE.finditer(content):
            parts += [str(escape(content[done : place.start()])), link(place)]
            done = place.end()
        return "".join([*parts, str(escape(content[done:]))])

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "reference"])
    markdown.add_render_rule("text", text)
    return markdown


def _rows(source: Source) -> list[_Row]:
    passage_starts = [passage.start for passage in cut(source)]
    rows = []
    for row, (start, text) in enumerate(zip(source.line_starts, source.text.split("\n"), strict=True)):
        end = start + len(text)
        inner = passage_starts[bisect_right(passage_starts, start) : bisect_left(passage_starts, end)]
        starts = [start, *inner] if len(text) >= LONG_LINE else [start]
        line, label = source.mark(row)
        for first, last in zip(starts, [*starts[1:], end], strict=True):
            rows.append(_Row(first, line, first - start + 1, label, source.text[first:last]))
    return rows


def _ordinal(label: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", label)))


def _graph(session: Session, dimensions: Sequence[Dimension], sources: _Sources) -> dict[str, Any]:
    """Topics in a column on the left, agents on the right, and the heights that join them."""
    steps = session.state.steps
    height = max(len(dimensions), len(steps)) * _ROW_HEIGHT

    def spread(keys: Sequence[str]) -> dict[str, int]:
        return {key: round((index + 0.5) * height / len(keys)) for index, key in enumerate(keys)}

    left, right = spread([each.id for each in dimensions]), spread([step.agent for step in steps])
    return {
        "height": height,
        "topics": [(shorten(each.title, 30), each.title, left[each.id], sources.holding(each)) for each in dimensions],
        "agents": [(shorten(step.agent, 24), step.finished, right[step.agent]) for step in steps],
        "reads": [(left[id], right[step.agent]) for step in steps for id in step.dimensions if id in left],
        "feeds": [
            (right[name], right[step.agent]) for step in steps for name in step.previous_outputs if name in right
        ],
    }


def _timeline(session: Session) -> list[dict[str, Any]]:
    """Each call's place in percent. Idle time, as between a run and a later question, is closed up."""
    calls = []
    idle = busy_until = 0.0
    for record in sorted(session.records(), key=lambda record: record.started):
        start = datetime.fromisoformat(record.started).timestamp()
        idle += max(0, start - busy_until)
        busy_until = max(busy_until, start + record.seconds)
        calls.append((record, start - idle))
    total = busy_until - idle or 1
    return [
        {"record": record, "left": 100 * start / total, "width": 100 * record.seconds / total}
        for record, start in calls
    ]
