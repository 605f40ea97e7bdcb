"""The sections of a page, and the choice of the lines that fit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fga.offline.lines import PageLine
from fga.replies.fields import Section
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
_PACE: dict[Kind, int] = {"task": 6, "risk": 6, "decision": 6, "event": 3, "question": 1, "point": 1}
"""How many lines of a kind are taken for each plain point."""
_PREFIXES: dict[Kind, str] = {"decision": "Decided: ", "question": "Open: ", "risk": "Risk: "}


@dataclass
class PageSection:
    heading: str
    lines: Sequence[PageLine]
    """Best first."""
    lead: str = ""
    chosen: list[PageLine] = field(default_factory=list)


def fitted(sections: Sequence[PageSection], words: int, shown: str = "") -> str:
    """The sections take turns until the words are spent. Each gets a line, and none that is `shown` elsewhere."""
    said = {line.key for section in sections for line in section.lines if line.text in shown}
    pressing = {line.key for section in sections for line in section.lines if line.kind not in ("point", "event")}
    turns = [
        (-1 if section.heading == SUMMARY else index / _PACE[kind], section, line)
        for section in sections
        for kind in HEADINGS
        for index, line in enumerate(each for each in section.lines if each.kind == kind)
        if line.key not in pressing or kind not in ("point", "event")
    ]
    spent = 0
    for turn, section, line in sorted(turns, key=lambda each: each[0]):
        room = words if line.kind == "point" else max(words, 300)  # a short list of tasks is worth having whole
        if line.key not in said and (spent < room or turn < 0 or not section.chosen):
            section.chosen.append(line)
            said.add(line.key)
            spent += len(line.text.partition(" Fix: ")[0]) // 6 + 1
    return "\n\n".join(_markdown(section, said) for section in sections if section.chosen or section.lead)


def tally(lines: Iterable[PageLine], more: str = "") -> str:
    counts = Counter({line.key: line.kind for line in lines}.values())
    return ", ".join(plural(counts[kind], more + kind) for kind in HEADINGS if counts[kind] and _PACE[kind] > 1)


def _markdown(section: PageSection, said: set[str]) -> str:
    more = tally((line for line in section.lines if line.key not in said), "more ")
    lead = "; ".join(filter(None, (section.lead, more and f"{more} left out")))
    bullets, day, kind = [], "", Section().under(section.heading).kind
    for line in sorted(section.chosen, key=lambda each: (list(HEADINGS).index(each.kind), each.rank, each.order)):
        when = f"{line.day} {line.time}" if line.day not in ("", day) else line.time
        label = _PREFIXES.get(line.kind, "") if line.kind != kind and not line.severity else ""
        bullets.append(f"- {f'**{when}** ' if when else label}{line.text}{line.citation}")
        day = line.day or day
    # With a colon, it leads into what follows, and is not taken for a finding itself.
    return "\n\n".join(filter(None, (f"## {section.heading}", lead and f"{lead}:", "\n".join(bullets))))
