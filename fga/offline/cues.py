"""Find what a cue points to in the passages of a call, and what stands under a time, opens with one or names one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from fga.agents import Cue, rules
from fga.offline.layout import PageLine, line_of
from fga.offline.quotations import LONGEST, Quotation, quotations
from fga.replies.fields import Section
from fga.replies.finding import Kind
from fga.sources import Passage
from fga.text import regex
from fga.text.dates import DATE

_TASK_MARK = regex(r"TODO|(?i:to.?do|action(?: item)?):")
_ANSWERED = regex(r"(?i).*\?\n[^:\n]*: \W*(?:yes|yeah|yep|no|nope|sure|right|okay|exactly|mm-hmm|i will|i['’]ll)\b")
_ABSTRACT = regex(r"^(?:abstract|(?:executive |incident )?summary|tl;dr|overview|what happened)$")
_NOTHING = regex(r"(?i)(?:none|n/a|nothing)\W*$|.*:$")
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?:[.,]\d+)?Z?(?: ?[apAP][mM]\b)?"
WHEN = regex(
    rf"(?:(?P<day>(?i:{DATE.pattern}))(?:,? (?:at )?|T))?"
    rf"(?P<time>~?(?<![\d:.]){_CLOCK}(?: ?[\u2013-] ?{_CLOCK})?)(?!:?\d)"
)
_OPENING = regex(rf"\[?{WHEN.pattern}(?: [A-Z]{{1,3}}T\b| UTC)?[\]:|,\u2013\u2014 -]*(?=.)")
_IN_WORDS = regex(rf"\b(?:[Aa]t|[Bb]y|[Aa]round|[Ff]rom|[Uu]ntil|[Oo]n) (?:about )?{WHEN.pattern}")
_ROUTINE = regex(r"\b(?:INFO|DEBUG|TRACE)\b")
_TROUBLE = regex(r"(?i)warn|fail|error|exception|denied|refused|kill|crash|timed? ?out|invalid")
_TURNING_POINT = regex(
    r"(?i)\b(?:outage|down|drops?|alert(?:s|ed)?|paged|restored|recover(?:ed|s)|resolved|mitigated|rolled back|fatal"
    r"|panic|break-in|root cause|(?:to|is|are) normal|(?:ok|okay|up|working) again|accepted \w+ for)\b"
)


class Quotable:
    def __init__(self, passages: Sequence[Passage]) -> None:
        hits = {number: rules.check(passage) for number, passage in enumerate(passages, 1)}
        self._risky_settings = [
            PageLine("risk", str(hit), str(hit), (number, hit.line.start), f" [{number}]", hit.rule.severity)
            for number, found in hits.items()
            for hit in found
        ]
        # What a rule flags is shown as that finding, which never holds a secret's value.
        self.all = [one for one in quotations(passages) if not any(hit.line.overlaps(one) for hit in hits[one.number])]
        self.prose = [each for each in self.all if not each.is_code]
        self.is_long = len(self.all) > 150
        """Whether it is sure to hold sentences that only look like a task or a question."""
        self._sections = [(titles, list(under)) for titles, under in groupby(self.prose, _titles)]
        self.abstract = dict.fromkeys(self.listed(_ABSTRACT))

    def listed(self, title: re.Pattern[str]) -> list[Quotation]:
        """What stands in the sections, lists and tables that have such a title. Where there is a list, only that."""
        under = [each for titles, section in self._sections if any(map(title.search, titles)) for each in section]
        with_list = {each.headings for each in under if each.lead_in is not None}
        items = (each for each in under if each.lead_in is not None or each.headings not in with_list)
        return [each for each in items if each.terms and not _NOTHING.match(each.words)]

    def cued(self, cues: Iterable[Cue], *, only_sure: bool = False) -> list[PageLine]:
        """Best first. What the text itself lists or marks as such is sure, and comes before any match."""
        lines = []
        for cue in cues:
            kind, found = kind_of(cue), self.listed(cue.section) if cue.section else []
            if kind == "task" and cue.section:
                found += [each for each in self.all if each.box or _TASK_MARK.match(each.words)]
            if cue.match and (cue.decisive or not only_sure):
                found += [each for each in self.all if cue.match.search(each.lower) and self._is_meant(each, cue, kind)]
            lines += [line_of(each, kind, cue.severity if kind == "risk" else None) for each in dict.fromkeys(found)]
            lines += self._risky_settings if cue.rules else []
        return sorted(lines, key=lambda line: (line.rank, line.text.startswith("[x]")))

    def _is_meant(self, quotation: Quotation, cue: Cue, kind: Kind) -> bool:
        """People promise and ask as a way of talking, and most of their questions are answered at once."""
        if cue.unless and cue.unless.search(quotation.lower):
            return False
        if quotation.source.kind != "speech":
            return kind in ("point", "risk") or not (quotation.is_code or quotation.source.is_digest)
        if self.is_long:
            return quotation.is_informative and len(quotation.words) < LONGEST
        return kind != "question" or not _ANSWERED.match(quotation.source.text, quotation.start)


def kind_of(cue: Cue) -> Kind:
    return "risk" if cue.rules else Section().under(cue.heading).under(cue.feeds).kind


def _titles(quotation: Quotation) -> list[str]:
    titles = [*quotation.headings[-2:], quotation.lead_in or "", *quotation.table_header.split("|")]
    return [title.strip(" *:").lower() for title in titles]


def timeline(quotations: Iterable[Quotation]) -> list[PageLine]:
    events = []
    for heading, under in groupby(quotations, key=lambda each: each.headings[-1:]):
        titled = WHEN.search("".join(heading))
        for each in [max(under, key=lambda each: (each.is_informative, _weight(each.words)))] if titled else under:
            opening = _OPENING.match(each.words)
            if when := opening or titled or _IN_WORDS.search(each.words):
                line = line_of(replace(each, words=each.words[opening.end() if opening else 0 :]), "event")
                events.append(replace(line, day=when["day"] or each.date, time=when["time"]))
    return best_first(events)


def best_first(events: Sequence[PageLine]) -> list[PageLine]:
    """The start and the end, then the weightiest."""
    return [*events[:1], *events[1:][-1:], *sorted(events[1:-1], key=lambda each: -_weight(each.text))]


def _weight(words: str) -> int:
    return 0 if _ROUTINE.search(words) else 2 if _TURNING_POINT.search(words) else bool(_TROUBLE.search(words))
