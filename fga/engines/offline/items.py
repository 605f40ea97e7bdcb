"""The lines of a page, and the choice of those that fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fga.findings.finding import Kind
from fga.text import plural

_PACE: dict[Kind, float] = {"task": 6, "risk": 6, "decision": 6, "event": 3, "question": 1.2, "point": 1}
"""How many lines of a kind are taken for each plain point."""
_ORDER = ("point", "event", "decision", "question", "risk", "task")
_PREFIXES: dict[Kind, str] = {"decision": "Decided: ", "question": "Open: "}
_NOUNS: dict[Kind, str] = {"task": "task", "risk": "risk", "decision": "decision", "event": "event"}
_LEAST_ROOM = 350
"""Words that tasks, risks and decisions may always take: a short list of tasks is worth having whole."""


@dataclass(frozen=True)
class Item:
    kind: Kind
    text: str
    """Markdown, with its citation."""
    key: str
    """Items with one key say the same thing."""
    place: tuple[Any, ...] = ()
    """Items are printed in this order."""
    rank: int = 3
    """A risk's severity, from 0 for the worst. It goes before the place."""
    day: str = ""
    time: str = ""


@dataclass
class Part:
    """A section of a page, or a share of one."""

    heading: str
    items: Sequence[Item]
    """Best first."""
    is_topic: bool = False
    lead: str = ""
    chosen: list[Item] = field(default_factory=list)


def fitted(parts: Sequence[Part], words: int, shown: Iterable[str] = ()) -> str:
    """The parts take turns until the words are spent. Each gets its best item, and no item stands twice."""
    said = set(shown)
    spent = sum(len(part.heading.split()) + len(part.lead.split()) + 1 for part in parts)
    turns = [(turn, part, item) for part in parts for turn, item in _turns(part)]
    for turn, part, item in sorted(turns, key=lambda each: each[0]):
        cost = len(item.text.split()) + 2
        room = max(words, _LEAST_ROOM) if _PACE[item.kind] > 3 else words
        if item.key not in said and (spent + cost <= room or turn < 0 or not part.chosen):
            part.chosen.append(item)
            said.add(item.key)
            spent += cost
    return "\n\n".join(_section(part, said) for part in parts if part.chosen or part.lead)


def _turns(part: Part) -> Iterable[tuple[float, Item]]:
    turn = 0.0
    for item in part.items:
        yield -1 if part.heading == "Summary" else turn, item
        turn += 1 / _PACE[item.kind]


def _section(part: Part, said: set[str]) -> str:
    left_out = {item.key: item.kind for item in part.items if item.key not in said}
    counts = [(noun, list(left_out.values()).count(kind)) for kind, noun in _NOUNS.items()]
    more = " and ".join(plural(count, f"more {noun}") for noun, count in counts if count)
    # It leads into the list, so it is not taken for a task itself.
    lead = part.lead or (more and f"With {more} left out:")
    lines, day = [], ""
    for item in sorted(part.chosen, key=lambda item: (_ORDER.index(item.kind), item.rank, item.place)):
        when = f"{item.day} {item.time}" if item.day not in ("", day) else item.time
        prefix = f"**{when}** " if when else _PREFIXES.get(item.kind, "") if part.is_topic else ""
        lines.append(f"- {prefix}{item.text}")
        day = item.day or day
    return "\n\n".join(filter(None, (f"## {part.heading}", lead, "\n".join(lines))))
