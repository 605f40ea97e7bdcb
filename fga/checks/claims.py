"""Pick out of a finding what a rule can compare: quotations, identifiers, digits and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fga.checks.figures import Figure, figures
from fga.checks.wording import unspelled
from fga.masking.placeholders import PLACEHOLDER
from fga.replies.blocks import Line
from fga.replies.fields import Section
from fga.replies.finding import Finding
from fga.text import regex, shorten
from fga.text.dates import DATE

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
    found += _values(unspelled(rest[:own_from] + " . " + rest[own_to:]))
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
    text = DATE.sub("\0", text)
    chunks = [chunk for chunk in _CHUNK.findall(text) if _IDENTIFIER.search(chunk) and not _VALUE.fullmatch(chunk)]
    yield from (Claim("identifier", each) for each in chunks if not _NAME.fullmatch(each))
    text = _CHUNK.sub(lambda chunk: "\0" if chunk[0] in chunks else chunk[0], text)
    for figure in figures(text):
        yield Claim("figure", figure.text, figure, bool(_HEDGE.search(text, max(figure.start - 20, 0), figure.start)))
