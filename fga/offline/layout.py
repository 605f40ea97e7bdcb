"""The lines and sections of a page, and the choice of the lines that fit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from fga.replies.finding import Kind
from fga.text import plural

SUMMARY = "Summary"
HEADINGS: dict[Kind, str] = {
    "point": "Key points",
    "event": "Timeline",
    "decision": "Decisions",
    "question": "Open questions",
    "risk": "Risks",
    "task": "Tasks",
}
RANKS = {"critical": 0, "high": 1, "medium": 2, "low": 3, None: 4}

_PACE: dict[Kind, int] = {"task": 6, "risk": 6, "decision": 6, "event": 3, "question": 1, "point": 1}
"""How many lines of a kind are taken for each plain point."""
_PREFIXES: dict[Kind, str] = {"decision": "Decided: ", "question": "Open: ", "risk": "Risk: "}
_LEAST_ROOM = 300
"""Words that all but plain points may always take: a short list of tasks is worth having whole."""


@dataclass(frozen=True)
class PageLine:
    kind: Kind
    text: str
    key: str
    """Lines with one key say the same thing."""
    order: tuple[Any, ...]
    citation: str = ""
    rank: int = RANKS[None]
    day: str = ""
    time: str = ""


@dataclass
class PageSection:
    heading: str
    lines: Sequence[PageLine]
    """Best first."""
    lead: str = ""
    is_topic: bool = False
    """Whether it mixes kinds, so that each line has to name its own."""
    chosen: list[PageLine] = field(default_factory=list)


def fitted(sections: Sequence[PageSection], words: int, shown: str = "") -> str:
    """The sections take turns until the words are spent. Each gets a line, and none that is `shown` elsewhere."""
    said = {line.key for section in sections for line in section.lines if shown and line.text in shown}
    turns = [
        (0 if section.heading == SUMMARY else turn, section, line)
        for section in sections
        for line, turn in zip(section.lines, accumulate(1 / _PACE[each.kind] for each in section.lines), strict=True)
    ]
    spent = 0
    for turn, section, line in sorted(turns, key=lambda each: each[0]):
        room = words if line.kind == "point" and not section.is_topic else max(words, _LEAST_ROOM)
        if line.key not in said and (spent < room or not turn or not section.chosen):
            section.chosen.append(line)
            said.add(line.key)
            spent += len(line.text.partition(" Fix: ")[0]) // 6 + 1
    return "\n\n".join(_markdown(section, said) for section in sections if section.chosen or section.lead)


def tally(lines: Iterable[PageLine], more: str = "", kinds: Sequence[Kind] = ("decision", "risk", "task")) -> str:
    counts = Counter({line.key: line.kind for line in lines}.values())
    found = [plural(counts[kind], more + kind) for kind in kinds if counts[kind]]
    return " and ".join(filter(None, (", ".join(found[:-1]), *found[-1:])))


def _markdown(section: PageSection, said: set[str]) -> str:
    rest = (line for line in section.lines if line.key not in said)
    more = tally(rest, "more ", ("decision", "risk", "task", "event"))
    lead = ", ".join(filter(None, (section.lead, more and f"with {more} left out")))
    bullets, day = [], ""
    for line in sorted(section.chosen, key=lambda each: (list(HEADINGS).index(each.kind), each.rank, each.order)):
        when = f"{line.day} {line.time}" if line.day not in ("", day) else line.time
        label = _PREFIXES.get(line.kind, "") if section.is_topic and line.rank == RANKS[None] else ""
        bullets.append(f"- {f'**{when}** ' if when else label}{line.text}{line.citation}")
        day = line.day or day
    # With a colon, it leads into what follows, and is not taken for a finding itself.
    return "\n\n".join(
        filter(None, (f"## {section.heading}", lead and f"{lead[0].upper()}{lead[1:]}:", "\n".join(bullets)))
    )
