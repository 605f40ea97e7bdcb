"""Find what a cue points to in the passages of a call, as lines for a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from fga.agents import Cue, rules
from fga.offline.layout import RANKS, PageLine
from fga.offline.quotations import LONGEST, Quotation, quotations
from fga.offline.tasks import task_text
from fga.replies.fields import Section
from fga.replies.finding import Kind
from fga.sources import Passage
from fga.text import escaped, regex

_TASK_MARK = regex(r"TODO|(?i:to.?do|action(?: item)?):")
_ANSWERED = regex(r"(?i).*\n[^:\n]*: \W*(?:yes|yeah|yep|no|nope|sure|right|okay|exactly|mm-hmm|i will|i['’]ll)\b")
_NOTHING = regex(r"(?i)(?:none|n/a|nothing)\W*$|.*:$")
_LONG = 150
"""Sentences from which a text is sure to hold some that only look like a task or a question."""


class Quotable:
    def __init__(self, passages: Sequence[Passage]) -> None:
        hits = {number: rules.check(passage) for number, passage in enumerate(passages, 1)}
        self.risky_settings = [
            PageLine("risk", str(hit), str(hit), (number, hit.line.start), f" [{number}]", RANKS[hit.rule.severity])
            for number, found in hits.items()
            for hit in found
        ]
        # What a rule flags is shown as that finding, which never holds a secret's value.
        self.all = [
            each for each in quotations(passages) if not any(hit.line.overlaps(each) for hit in hits[each.number])
        ]
        self.prose = [each for each in self.all if not each.is_code]
        self.is_long = len(self.all) > _LONG
        self._sections = [(titles, list(under)) for titles, under in groupby(self.prose, _titles)]

    def listed(self, title: re.Pattern[str]) -> Iterator[Quotation]:
        """What stands in the sections, lists and tables that have such a title. Where there is a list, only that."""
        under = [each for titles, section in self._sections if any(map(title.search, titles)) for each in section]
        with_list = {(each.source, each.headings) for each in under if each.lead_in is not None}
        items = (each for each in under if each.lead_in is not None or (each.source, each.headings) not in with_list)
        return (each for each in items if each.terms and not _NOTHING.match(each.words))

    def cued(self, cue: Cue, *, only_sure: bool = False) -> list[PageLine]:
        """What the text itself lists or marks as such is sure, and comes before any match."""
        kind = kind_of(cue)
        found = list(self.listed(cue.section)) if cue.section else []
        if kind == "task" and cue.section:
            found += [each for each in self.all if each.box or _TASK_MARK.match(each.words)]
        if cue.match and (cue.decisive or not only_sure):
            matches = (each for each in self.all if cue.match.search(each.lower))
            found += [each for each in matches if self._is_meant(each, cue, kind)]
        lines = [line_of(each, kind, cue) for each in dict.fromkeys(found)]
        lines.sort(key=lambda line: line.text.startswith("[x]"))
        return sorted([*(self.risky_settings if cue.rules else []), *lines], key=lambda line: line.rank)

    def _is_meant(self, quotation: Quotation, cue: Cue, kind: Kind) -> bool:
        """People promise and ask as a way of talking, and most of their questions are answered at once."""
        if cue.unless and cue.unless.search(quotation.lower):
            return False
        if not quotation.is_spoken:
            return kind in ("point", "risk") or not (quotation.is_code or quotation.source.is_digest)
        if self.is_long:
            return len(quotation.terms) >= 3 and len(quotation.words) < LONGEST and not quotation.words.endswith("?")
        is_answered = quotation.words.endswith("?") and _ANSWERED.match(quotation.source.text, quotation.start)
        return bool(quotation.terms) and not (kind == "question" and is_answered)


def line_of(quotation: Quotation, kind: Kind = "point", cue: Cue | None = None) -> PageLine:
    """A long quotation starts late enough to show what the cue matches."""
    match = cue.match.search(quotation.lower) if cue and cue.match and len(quotation.words) > LONGEST else None
    text = quotation.markdown(quotation.words.rfind(" ", 0, max(match.start() - LONGEST // 2, 0)) + 1 if match else 0)
    severity = cue.severity if cue and kind == "risk" else None
    if kind == "task":
        text = task_text(quotation, text)
    elif quotation.voice and quotation.is_spoken:
        text += f" ({escaped(quotation.voice)})"
    order, citation = (quotation.number, quotation.start), f" [{quotation.number}]"
    return PageLine(
        kind, f"**{severity}** {text}" if severity else text, quotation.key, order, citation, RANKS[severity]
    )


def kind_of(cue: Cue) -> Kind:
    return "risk" if cue.rules else Section().under(cue.heading).under(cue.feeds).kind


def _titles(quotation: Quotation) -> list[str]:
    titles = [*quotation.headings[-2:], quotation.lead_in or "", *quotation.table_header.split("|")]
    return [title.strip(" *:").lower() for title in titles]
