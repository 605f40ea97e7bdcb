"""The geometry of the page's two diagrams: who read what, and when each call ran."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from fga.store.schema import Record, Step
from fga.topics import Dimension

_ROW_HEIGHT = 30


class Graph(NamedTuple):
    """Topics in a column on the left, agents on the right, and the heights that lines join."""

    height: int
    topics: list[tuple[Dimension, int]]
    agents: list[tuple[Step, int]]
    reads: list[tuple[int, int]]
    feeds: list[tuple[int, int]]


class Bar(NamedTuple):
    """A call's place on the timeline, in percent."""

    record: Record
    left: float
    width: float


def graph(steps: Sequence[Step], dimensions: Sequence[Dimension]) -> Graph:
    height = max(len(dimensions), len(steps)) * _ROW_HEIGHT

    def spread(keys: Sequence[str]) -> dict[str, int]:
        return {key: round((index + 0.5) * height / len(keys)) for index, key in enumerate(keys)}

    left, right = spread([each.id for each in dimensions]), spread([step.agent for step in steps])
    return Graph(
        height,
        topics=[(each, left[each.id]) for each in dimensions],
        agents=[(step, right[step.agent]) for step in steps],
        reads=[(left[id], right[step.agent]) for step in steps for id in step.dimensions if id in left],
        feeds=[(right[name], right[step.agent]) for step in steps for name in step.previous_outputs if name in right],
    )


def timeline(records: Iterable[Record]) -> list[Bar]:
    """Idle time, as between a run and a later question, is closed up."""
    calls = []
    idle = busy_until = 0.0
    for record in sorted(records, key=lambda record: record.started):
        start = datetime.fromisoformat(record.started).timestamp()
        idle += max(0, start - busy_until)
        busy_until = max(busy_until, start + record.seconds)
        calls.append((record, start - idle))
    total = busy_until - idle or 1
    return [Bar(record, min(100 * start / total, 99), 100 * record.seconds / total) for record, start in calls]
