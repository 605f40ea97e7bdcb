"""The lines of a page, and the choice of those that fit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from fga.replies.finding import Kind
from fga.text import plural

SUMMARY = "Summary"
HEADINGS: dict[Kind, str] = {
    "event": "Timeline",
    "decision": "Decisions",
    "risk": "Risks",
    "task": "Tasks",
    "question": "Open questions",
    "point": "Key points",
}
SEVERITIES = ("critical", "high", "medium", "low", None)

_COUNTED: tuple[Kind, ...] = ("decision", "risk", "task")
"""What is never left out in silence."""
_PACE: dict[Kind, float] = {"task": 6, "risk": 6, "decision": 6, "event": 3, "question": 1, "point": 1}
"""How many lines of a kind are taken for each plain point."""
_ORDER = ("point", "event", "decision", "question", "risk", "task")
_PREFIXES: dict[Kind, str] = {"decision": "Decided: ", "question": "Open: ", "risk": "Risk: "}
_LEAST_ROOM = 300
"""Words that all but plain points may always take: a short list of tasks is worth having whole."""


@dataclass(frozen=True)
class Item:
    kind: Kind
    text: str
    """Markdown, with its citation. It is empty for an item that is only counted."""
    key: str
    """Items with one key say the same thing."""
    place: tuple[Any, ...] = ()
    """Items are printed in this order."""
    rank: int = SEVERITIES.index(None)
    """The index of a risk's severity, which goes before its place."""
    day: str = ""
    time: str = ""


@dataclass
class Part:
    """A section of a page."""

    heading: str
    items: Sequence[Item]
    """Best first."""
    is_topic: bool = False
    """Whether it mixes kinds, so that each line has to name its own."""
    is_general: bool = False
    """Whether it takes what no other section does."""
    lead: str = ""
    pace: float = 1
    chosen: list[Item] = field(default_factory=list)


def fitted(parts: Sequence[Part], words: int, shown: Iterable[str] = ()) -> str:
    """The parts take turns until the words are spent. Each gets its best item, and no item stands twice."""
    said = set(shown)
    spent = sum(len(part.heading.split()) + len(part.lead.split()) for part in parts if part.items)
    full: set[int] = set()
    turns = [(turn, index, item) for index, part in enumerate(parts) for turn, item in _turns(part)]
    for turn, index, item in sorted(turns, key=lambda each: each[0]):
        part = parts[index]
        if item.key in said or index in full or not item.text:
            continue
        cost = len(item.text.partition(" Fix: ")[0]) // 6 + 1
        room = max(words, _LEAST_ROOM) if item.kind != "point" or part.is_topic else words
        if spent + cost <= room or turn < 0 or not part.chosen:
            part.chosen.append(item)
            said.add(item.key)
            spent += cost
        else:  # or scraps would fill the page, only because they are short
            full.add(index)
    return "\n\n".join(_section(part, said) for part in parts if part.chosen or part.lead)


def tally(items: Iterable[Item], more: str = "", kinds: Sequence[Kind] = _COUNTED) -> str:
    counts = Counter({item.key: item.kind for item in reversed(list(items))}.values())
    return listing([plural(counts[kind], more + kind) for kind in kinds if counts[kind]])


def listing(things: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(things[:-1]), *things[-1:])))


def _turns(part: Part) -> Iterator[tuple[float, Item]]:
    turn = 0.0
    for item in part.items:
        yield -1 if part.heading == SUMMARY else turn, item
        turn += 1 / _PACE[item.kind] / part.pace


def _section(part: Part, said: set[str]) -> str:
    more = tally((item for item in part.items if item.key not in said), "more ", (*_COUNTED, "event"))
    lead = ", with ".join(filter(None, (part.lead, more and f"{more} left out")))
    lead = re.sub(r"[.!?…]+ ", " ", lead if part.lead or not more else f"With {lead}")
    lines, day = [], ""
    for item in sorted(part.chosen, key=lambda item: (_ORDER.index(item.kind), item.rank, item.place)):
        when = f"{item.day} {item.time}" if item.day not in ("", day) else item.time
        label = _PREFIXES.get(item.kind, "") if part.is_topic and not item.text.startswith("**") else ""
        lines.append(f"- **{when}** {item.text}" if when else f"- {label}{item.text}")
        day = item.day or day
    # As one sentence with a colon, it leads into what follows, and is not taken for a finding itself.
    return "\n\n".join(filter(None, (f"## {part.heading}", lead and f"{lead}:", "\n".join(lines))))
