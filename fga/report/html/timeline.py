"""When each call ran, as bars on a line."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from fga.store.schema import Record


class Bar(NamedTuple):
    """A call's place on the timeline, in percent."""

    record: Record
    left: float
    width: float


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
