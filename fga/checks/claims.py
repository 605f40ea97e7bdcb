"""What a rule can compare in a finding (quotations, identifiers, digits and dates), and whether it is borne out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

from fga.checks import wording
from fga.checks.corpus import Sentence, unbroken
from fga.checks.figures import Figure, figures, in_digits
from fga.masking.placeholders import PLACEHOLDER
from fga.replies.blocks import Line
from fga.replies.fields import Section
from fga.replies.finding import Finding
from fga.text import regex, shorten
from fga.text.dates import DATE, MONTHS, Day, day_of

QUOTATION = regex(
    r'(?<!\w)"(?=\S)[^"\n]{1,2000}+"|“[^“”\n]{1,2000}+”|„[^„“”\n]{1,2000}+[“”]|«[^«»\n]{1,2000}+»|「[^「」\n]{1,2000}+」'
    r"|(?<![\w'’])['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w)"
)
# Code, a placeholder for a secret, a footnote mark and a citation of some other file hold no claims of the other kinds.
_SET_APART = regex(
    rf"(?P<data>[\[{{=])?(?P<quotation>{QUOTATION.pattern})|\x02(?P<code>[^\x03]*)\x03"
    rf"|\[(?:\^?\d+|[^\[\]]{{1,80}}[: ]\d[\d:-]*)\]|{PLACEHOLDER}"
)
_CHUNK = regex(r"[A-Za-z0-9](?:[\w@/:.-]*[A-Za-z0-9])?", re.ASCII)
_IDENTIFIER = regex(
    r"[A-Za-z]\d|[A-Z]{2}-\d|\w_\w|@|://|[a-z]{2}\.(?:[a-z]{2,4}|internal|local)\b|\d\.\d+\.\d|^[a-z]+:\d"
)
_VALUE = regex(r"[A-Z]{3}[\d.]+|[\d-]+T[\d:.]+Z?|\d{1,3}\.\d{3}\.\d{3}")
"""Such as EUR40, a time stamp or 3.500.000, which only look like identifiers."""
_NAME = regex(r"[A-Za-z]+\d+[a-z]*")
"""Such as IPv6, S3 or Q3, which a writer may bring as it may any name."""
_LABELLED = regex(
    r"(?i)\b(?:fix|remedy|mitigation|recommendation|suggested|suggestion):|\b(?:i|we) (?:recommend|suggest)"
)
_MAY_BE_A_FIX = regex(r"(?<=[.;!?] )|\b(?:should|must|ought to|can be|could be)\b")
_REASON = regex(r"\b(?:because|since|given that)\b")
_HEDGE = regex(r"(?:about|around|roughly|nearly|almost|approximately|over|under|some|than|~|≈)\W*$", re.IGNORECASE)
Support = list[list[Sentence]]
"""Alternatives, each of which is enough. An empty one means that there was nothing to find."""

_WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
# A time of day is among these because a timeline runs past midnight without saying so.
_DAY_APART = regex(r"[Tt]omorrow|[Yy]esterday|morgen|demain|mañana|night|next (?:day|morning)|\b0?\d:\d\d")
_WEEKS_APART = regex(r"\b(?:next|last|this|end of the|in \w+) (?:day|week|fortnight|(month))")


@dataclass(frozen=True)
class Claim:
    kind: Literal["quotation", "identifier", "figure", "date"]
    text: str
    figure: Figure | None = None
    is_rough: bool = False

    def __str__(self) -> str:
        return f"“{shorten(self.text, 60)}”" if self.kind == "quotation" else shorten(self.text, 60)

    @property
    def is_telling(self) -> bool:
        """Whether it says by itself which sentence is meant."""
        return self.kind == "identifier" or (self.kind == "quotation" and len(self.text.split()) > 2)

    @property
    def is_distinct(self) -> bool:
        """Whether it is unlikely to stand in another sentence by chance."""
        return not self.figure or bool(self.figure.unit or self.figure.values[0] > 100 or self.figure.values[0] % 1)

    @property
    def is_exact(self) -> bool:
        """Whether it is a figure that nobody would spell out, such as 11,840."""
        return bool(self.figure) and ":" not in self.text and len(re.sub(r"\D", "", self.text).strip("0")) > 2


def claims_in(line: Line, finding: Finding, section: Section) -> list[Claim]:
    """Advice may bring values of its own, so only its quotations and its reasons are held to the source."""
    marked = (
        f"\x02{run.text}\x03" if run.kind == "code" else " | " if run.kind == "cell" else run.text
        for run in line
        if run.kind in ("text", "code", "cell")
    )
    text = " ".join("".join(marked).split())
    rest = _SET_APART.sub(lambda found: "\0" * len(found[0]), text)
    own_from, own_to = _advice(rest, finding, section)
    found = []
    for part in _SET_APART.finditer(text):
        is_own = own_from <= part.start() < own_to
        if part["quotation"] and not part["data"] and not (is_own and " " not in part[0]):
            found.append(Claim("quotation", re.sub("[\x02\x03]", "", part[0][1:-1])))
        elif part["code"] and not is_own and (finding.kind != "task" or re.search(r"\d", part["code"])):
            found.append(Claim("identifier", part["code"]))
    found += _values(wording.unspelled(rest[:own_from] + " . " + rest[own_to:]))
    return list(dict.fromkeys(found))


def without_fix(finding: Finding) -> str:
    """What a risk says of the source. The words of its fix are the writer's, and point at nothing."""
    end, _ = _advice(finding.text, finding, Section())
    return finding.text[:end] if finding.kind == "risk" else finding.text


def _advice(text: str, finding: Finding, section: Section) -> tuple[int, int]:
    """Where the writer's own proposal starts and ends."""
    if section.is_advice and not finding.severity:
        reason = _REASON.search(text)
        return 0, reason.start() if reason else len(text)
    is_unsettled = finding.kind in ("risk", "question")
    sign = _LABELLED.search(text, 1) or (_MAY_BE_A_FIX.search(text) if is_unsettled else None)
    return sign.start() if sign else len(text), len(text)


def _values(text: str) -> Iterator[Claim]:
    for day in DATE.findall(text):
        yield Claim("date", day.rstrip("."))
        # A source that names no year for a day may imply the one next to its own.
        for year in re.findall(r"\d{4}", day):
            yield Claim("figure", year, Figure(year, 0, tuple(int(year) + step for step in (0, -1, 1))))
    text = re.sub(r"(?<![\w/])\d\d?/\d\d?(?![\w/])", "\0", DATE.sub("\0", text))  # 6/30 may be a day, or a share
    chunks = [chunk for chunk in _CHUNK.findall(text) if _IDENTIFIER.search(chunk) and not _VALUE.fullmatch(chunk)]
    yield from (Claim("identifier", each) for each in chunks if not _NAME.fullmatch(each))
    text = _CHUNK.sub(lambda chunk: "\0" if chunk[0] in chunks else chunk[0], text)
    for figure in figures(text):
        yield Claim("figure", figure.text, figure, bool(_HEDGE.search(text, max(figure.start - 20, 0), figure.start)))


def stating(claim: Claim, sentences: Sequence[Sentence]) -> Support:
    """Those that have it in their own words."""
    if claim.kind in ("quotation", "identifier"):
        return quoted(claim.text, sentences)
    return [[each] for each in sentences if _states(claim, each.text, each.figures)]


def support(claim: Claim, sentences: Sequence[Sentence]) -> Support:
    """Those, or else the ones whose reader would know it: from a heading, say, or from "tomorrow"."""
    if found := stating(claim, sentences):
        return found
    contexts = {each.context: each for each in reversed(sentences)}
    found = [[each] for context, each in contexts.items() if _in_context(claim, context)]
    days = _days_in(claim.text) if claim.kind == "date" else ()
    return found or [[each] for day in days for each in sentences if _is_implied(day, each)]


def quoted(text: str, sentences: Sequence[Sentence]) -> Support:
    """The sentences that have these very words."""
    if not (pieces := wording.pieces(text)):
        return [[]]
    uses: list[Support] = [[] for _ in pieces]
    for run in unbroken(sentences):
        said = [token for sentence in run for token in sentence.tokens]
        holders = [index for index, sentence in enumerate(run) for _ in sentence.tokens]
        labels = {tuple(wording.tokens(name)) for name in {sentence.speaker for sentence in run} if name}
        for piece, found in zip(pieces, uses, strict=True):
            # A quotation may open with the speaker's name, as the line does.
            words = next((piece[len(name) :] for name in labels if tuple(piece[: len(name)]) == name), piece) or piece
            found += [run[holders[first] : holders[last] + 1] for first, last in wording.locate(words, said)]
    if not all(uses):
        return []
    uses = [sorted(found, key=len) for found in uses]  # a longer one has only taken in somebody's "Yeah."
    return uses[0] if len(uses) == 1 else [[sentence for found in uses for sentence in found[0]]]


def _states(claim: Claim, text: str, stated: Sequence[Figure]) -> bool:
    if claim.figure:
        return any(claim.figure.agrees_with(each, roughly=claim.is_rough) for each in stated)
    return any(
        own[1:] == other[1:] and other.year in (None, own.year or other.year)
        for own in _days_in(claim.text)
        for other in _days_in(text)
    )


def _in_context(claim: Claim, context: str) -> bool:
    if claim.kind in ("quotation", "identifier"):
        return all(wording.locate(piece, wording.tokens(context)) for piece in wording.pieces(claim.text))
    if claim.figure and not claim.figure.is_ordinal:  # the 4 in 2018-04-19 is no amount
        context = DATE.sub(lambda date: " ".join(re.findall(r"\d{4}", date[0])), context)
    return _states(claim, context, figures(in_digits(context)))


def _days_in(text: str) -> list[Day]:
    readings = (day_of(found[0], month_first=order) for found in DATE.finditer(text) for order in (False, True))
    return [day for day in readings if day]


def _is_implied(day: Day, sentence: Sentence) -> bool:
    """Whether a reader gets to it from "the fourth", "Friday" or "tomorrow", and the dates that stand above."""
    text, known = sentence.text, _days_in(sentence.context)
    if any(each.is_ordinal and day.day in each.values for each in sentence.figures) and not DATE.search(text):
        named = [MONTHS[word.lower()] for word in re.findall(r"[A-Z]\w+", text) if word.lower() in MONTHS]
        months = named or [month for each in known for month in (each.month, each.month % 12 + 1)]
        return not months or day.month in months
    for start in known:
        with suppress(ValueError):
            year = start.year or day.year
            meant = date(day.year or year or 2000, day.month, day.day)
            gap = abs(meant - date(year or 2000, start.month, start.day)).days
            weekdays = [_WEEKDAYS[meant.weekday()]] if year else _WEEKDAYS
            reach = 31 if (apart := _WEEKS_APART.search(text)) and apart[1] else 14 if apart or "next" in text else 7
            if gap <= reach and any(re.search(rf"\b(?:{name}|{name[:3]}s?)\b", text) for name in weekdays):
                return True
            if (gap <= 1 and _DAY_APART.search(text)) or (gap <= reach and apart):
                return True
    return False
