"""The lines and sections of a page, and the choice of the lines that fit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fga.offline.quotations import LONGEST, Quotation
from fga.replies.blocks import Line, Run
from fga.replies.fields import Section, described
from fga.replies.finding import TITLES, Kind
from fga.sources.passages import PROSE_LENGTH
from fga.text import escaped, plural, regex, shorten
from fga.text.terms import key_terms

_WILL = r"(?:['’]ll| will| shall| needs? to| ha(?:s|ve) to| must| (?:is|am) (?:going )?to|['’]m (?:going to|gonna))\b"
_MINE = regex(rf"\b(?:[Ii](?:{_WILL}| can\b)|[Ll]et me\b)")
_NAME = r"[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]+){0,2}"
_NAMED = regex(
    rf"(?:^|(?<=[,:;] )|(?<= and )|(?<= that ))@?({_NAME}(?: and {_NAME})?){_WILL}"
    rf"|^({_NAME}), (?:(?:can|could|will|would) you|please|you{_WILL})"
    rf"|^[Tt]he (?P<role>(?:[\w-]+ ){{0,2}}(?:\w+(?:eer|ger|ner|per|ary|tor)|lead|team|chair)){_WILL}"
    r"|(?<![\w.])@(\w(?:[\w.-]*\w)?)"
)
# "Talk to the roofer" opens like "Ana to call the roofer", so there only a full name counts.
_LABELLED = regex(rf"^({_NAME})(?::| [\u2013\u2014-] )|^(?!\w+ to )({_NAME}) to (?=[a-z])")
_NO_NAME = regex(r"(?i)(?:todo|action|task|note|owner|due|decision|update)\b")
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WHEN = regex(rf"(?i)\b(?:(?<=on ){_DAY}|(?:next|this) (?:{_DAY}|week|month|afternoon|evening)|tomorrow|tonight)\b")
_LOGGED = regex(r".{0,13}\d\d:\d\d:\d\d(?!.*CVE)")
SUMMARY = "Summary"
_PACE: dict[Kind, int] = {"task": 6, "risk": 6, "decision": 6, "event": 3, "question": 1, "point": 1}
"""How many lines of a kind are taken for each plain point."""
_PREFIXES: dict[Kind, str] = {"decision": "Decided: ", "question": "Open: ", "risk": "Risk: "}


@dataclass(frozen=True)
class PageLine:
    kind: Kind
    text: str
    key: str
    """Lines with one key say the same thing."""
    order: tuple[Any, ...]
    citation: str = ""
    severity: str | None = None
    day: str = ""
    time: str = ""

    @property
    def rank(self) -> int:
        return {"critical": 0, "high": 1, "medium": 2, "low": 3}.get(self.severity or "", 4)


def line_of(quotation: Quotation, kind: Kind = "point", severity: str | None = None) -> PageLine:
    """Lines of a log that differ only in their figures say the same. Two people's promises do not."""
    said, number = " ".join(quotation.text.split()), quotation.number
    key = re.sub(r"\d+", "", said) if _LOGGED.match(said) else f"{quotation.voice} {said}"
    words = shorten(quotation.words, LONGEST if kind in ("point", "event") else PROSE_LENGTH)  # a cue may come late
    # A digest's words are fga's own, and so are no quotation.
    text = escaped(words) if quotation.source.is_digest else "“" + escaped(re.sub("[“”]", '"', words)) + "”"
    text = f"`{words}`" if quotation.is_code and "`" not in words else text
    if kind == "task":
        text = _task(quotation, text)
    elif quotation.speaker:
        text += f" ({escaped(quotation.speaker)})"
    text = f"**{severity}** {text}" if severity else text
    return PageLine(kind, text, key, (number, quotation.start), f" [{number}]", severity)


def _task(quotation: Quotation, quoted: str) -> str:
    words, header = quotation.words, quotation.table_header
    stated = described(_cells(words if header else f"“{words}”"), Section("task"), _cells(header))
    owner = stated.owner or _owner(quotation)
    due = stated.due or (when[0] if (when := _WHEN.search(words)) else None)
    box = "[x]" if quotation.box.strip("[ ]☐") or stated.status == "done" else "[ ]"
    said_by = f" (said by {escaped(quotation.voice)})" if quotation.voice else ""
    task = f"{box} **{escaped(owner)}:** {quoted}" if owner else f"{box} {quoted}{said_by}"
    return f"{task} Due: {escaped(due)}." if due else task


def _owner(quotation: Quotation) -> str | None:
    words = quotation.words
    mine = _MINE.search(words)
    named = [*_NAMED.finditer(words, 0, mine.start() if mine else len(words))]
    named += _LABELLED.finditer(words) if not mine and quotation.lead_in is not None else ()
    for found in named:
        name = next(filter(None, found.groups()))
        if found.lastgroup == "role":
            return name[0].upper() + name[1:]
        if key_terms(name.split()[0]) and not _NO_NAME.match(name):
            return name
    return quotation.voice if mine else None


def _cells(row: str) -> Line:
    runs = (run for cell in row.split("|") if cell for run in (Run("cell"), Run("text", cell.strip())))
    return tuple(runs)[1:]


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
        for kind in TITLES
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
    return ", ".join(plural(counts[kind], more + kind) for kind in TITLES if counts[kind] and _PACE[kind] > 1)


def _markdown(section: PageSection, said: set[str]) -> str:
    more = tally((line for line in section.lines if line.key not in said), "more ")
    lead = "; ".join(filter(None, (section.lead, more and f"{more} left out")))
    bullets, day, kind = [], "", Section().under(section.heading).kind
    for line in sorted(section.chosen, key=lambda each: (list(TITLES).index(each.kind), each.rank, each.order)):
        when = f"{line.day} {line.time}" if line.day not in ("", day) else line.time
        label = _PREFIXES.get(line.kind, "") if line.kind != kind and not line.severity else ""
        bullets.append(f"- {f'**{when}** ' if when else label}{line.text}{line.citation}")
        day = line.day or day
    # With a colon, it leads into what follows, and is not taken for a finding itself.
    return "\n\n".join(filter(None, (f"## {section.heading}", lead and f"{lead}:", "\n".join(bullets))))
