"""Pick out of a finding what can be checked: quotations, identifiers, figures, dates and names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fga.checks.days import DAYS, MONTHS
from fga.checks.figures import NUMBER_WORDS, UNITS, Figure, figures
from fga.checks.wording import unspelled
from fga.masking.placeholders import PLACEHOLDER
from fga.replies.blocks import Line
from fga.replies.fields import Section
from fga.replies.finding import Finding
from fga.search import key_terms
from fga.sources.dates import DATE
from fga.text import regex
from fga.words import SENTENCE_END

QUOTATION = regex(
    r'(?<!\w)"(?=\S)[^"\n]{1,2000}+"|“[^“”\n]{1,2000}+”|„[^„“”\n]{1,2000}+[“”]|«[^«»\n]{1,2000}+»|「[^「」\n]{1,2000}+」'
    r"|(?<![\w'’])['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}+['’](?!\w)"
)
# Code, a placeholder for a secret and a source's own footnote mark hold no claims of the other kinds.
_SET_APART = regex(
    rf"(?P<data>[\[{{=])?(?P<quotation>{QUOTATION.pattern})|\x02(?P<code>[^\x03]*)\x03"
    rf"|\[\^?\d+\]|{PLACEHOLDER}"
)
_CHUNK = regex(r"[A-Za-z0-9](?:[\w@/:.-]*[A-Za-z0-9])?", re.ASCII)
_IDENTIFIER = regex(
    r"[A-Za-z]\d|[A-Z]{2}-\d|\w_\w|@|://|[a-z]{2}\.(?:[a-z]{2,4}|internal|local)\b|\d\.\d+\.\d|^[a-z]+:\d"
)
_WORD = regex(r"[^\W\d_]+")
_OPENS_CLAUSE = regex(r"(?:^|[.!?:|\u2014\u2013\0])[\W\d]*$")
# Long lists of words are slow to compile, so such patterns wait as text until a finding needs them.
REPORTS = (
    "said|says|asked|asks|agreed|agrees|proposed|proposes|suggested|suggests|argued|argues|thought|thinks|wants|wanted"
    "|doubted|doubts|offered|promised|volunteered|believes|believed|replied|told|wrote|objected|admitted|insisted"
    "|note[sd]|reported|reports|raised|explained|stated|confirmed|described|mentioned|pointed|added|warned"
    "|recommend(?:s|ed)|advise[sd]|prefer(?:s|red)|presented|decided"
)
_ACTS = regex(rf" (?:also )?(?:{REPORTS}|will|owns|is to)\b|['’]s\b| and [A-Z]")
_NOUN_ENDING = regex(r"(?:[^aeiu]s|[^l]es|ing|ion|ment|ity|ness|[ae]nce|ure|age|ship|ware|work|ly|ed|[^aeiou]er|ive)$")
_ROLES = """author writer narrator speaker user team group everyone everybody all staff management committee board chair
    owner host family partner admin operator maintainer reader participant attendee nobody due fix decided open ok pr
    suggested lead meeting report document input source note action task am pm"""
_NOT_NAMES = {role + plural for role in _ROLES.split() for plural in ("", "s")} | {*NUMBER_WORDS, *UNITS}
_COMMANDS = """add alert allow apply arrange ask audit avoid back bind block change check close compare configure
    consider copy create define delete disable drop dump enable enforce ensure fix hold identify install
    investigate keep limit list lower make monitor move patch pin put raise reduce remove replace require reset
    restore restrict review revoke rotate run schedule set start stop store switch test time treat try turn update
    upgrade use verify"""
_COMMAND = rf"(?:{'|'.join(_COMMANDS.split())})\b(?! (?:is|are|was|were|has|have|of|will)\b)"
_ADVISES = regex(
    rf"(?i)\b(?:fix|remedy|mitigation|recommendation|suggested|suggestion):|\b(?:i|we) (?:recommend|suggest)"
    rf"|(?:^|(?<=[.:;!?] )|(?<=, so ))(?:{_COMMAND}|(?:if|unless|would)\b)"
)
_MENDS = regex(r"\b(?:should|must|ought to|can be|could be)\b")
_TOOL = regex(r"\b(?:using|via|with(?= [A-Za-z]+\d)) [A-Za-z]+\d?[a-z]*\b(?![-.:]?\w)")
_REASON = regex(r"\b(?:because|since|given that)\b")
_HEDGE = regex(r"(?:about|around|roughly|nearly|almost|approximately|over|under|some|than|~|≈)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    kind: Literal["quotation", "identifier", "figure", "date", "weekday_or_month", "name"]
    text: str
    before: str = ""
    after: str = ""
    """The words next to it, by which the source's own value in that spot is known."""
    figure: Figure | None = None
    is_actor: bool = False
    """A name that owns the task, or says or does something."""
    is_rough: bool = False
    near: frozenset[str] = frozenset()
    """The terms around a figure, which say what it is a figure of."""

    @property
    def is_telling(self) -> bool:
        """Whether it says by itself which sentence is meant."""
        return self.kind == "identifier" or (self.kind == "quotation" and len(self.text.split()) > 2)

    @property
    def is_distinct(self) -> bool:
        """Whether it is unlikely to stand in another sentence by chance."""
        if figure := self.figure:
            return bool(figure.unit or figure.values[0] > 100 or figure.values[0] % 1)
        return self.kind == "date"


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
    label = line[1].text if len(line) > 2 and line[0].kind == "open" else ""
    facts = unspelled(rest[:own_from] + " . " + rest[own_to:])
    if finding.kind == "task":  # the writer may say with what to do it
        facts = _TOOL.sub("", facts)
    found += _facts(facts, label, finding.owner or "")
    return list(dict.fromkeys(found))


def without_fix(finding: Finding) -> str:
    """What a risk says of the source. The words of its fix are the writer's, and point at nothing."""
    end, _ = _advice(finding.text, finding, Section())
    return finding.text[:end] if finding.kind == "risk" else finding.text


def terms_near(figure: Figure, text: str) -> frozenset[str]:
    end = figure.start + len(figure.text)
    before, after = text[max(figure.start - 60, 0) : figure.start].split(), text[end : end + 60].split()
    return frozenset(key_terms(" ".join(before[-4:] + after[:5])))


def _advice(text: str, finding: Finding, section: Section) -> tuple[int, int]:
    """Where the writer's own proposal starts and ends."""
    if section.is_advice and not finding.severity:
        reason = _REASON.search(text)
        return 0, reason.start() if reason else len(text)
    # A task or a decision is itself worded as a command.
    first_end = SENTENCE_END.search(text)
    start = 0 if finding.kind == "question" else 1
    if finding.kind in ("task", "decision"):
        start = first_end.end() if first_end and not finding.owner else len(text)
    signs = _ADVISES.search(text, start), _MENDS.search(text) if finding.kind == "risk" else None
    return min((sign.start() for sign in signs if sign), default=len(text)), len(text)


def _facts(text: str, label: str, owner: str) -> Iterator[Claim]:
    """`label` is what the text opens with in bold. The sentence proper starts after it."""
    title_end = len(label) if not owner and (label.istitle() or label.isupper()) else 0
    yield from (Claim("date", day[0]) for day in DATE.finditer(text))
    text = DATE.sub(lambda day: "\0" * len(day[0]), text)
    identifiers = [chunk[0] for chunk in _CHUNK.finditer(text) if _is_identifier(chunk[0])]
    yield from (Claim("identifier", each) for each in identifiers)
    text = _CHUNK.sub(lambda chunk: "\0" * len(chunk[0]) if _is_identifier(chunk[0]) else chunk[0], text)
    for figure in figures(text):
        # "One" is mostly a pronoun.
        if not figure.is_spelled or figure.text.lower() not in ("one", "zero", "hundred", "thousand", "dozen", "grand"):
            before = text[max(figure.start - 20, 0) : figure.start]
            yield Claim(
                "figure",
                figure.text,
                figure=figure,
                is_rough=bool(_HEDGE.search(before)),
                near=terms_near(figure, text),
            )
    words = list(_WORD.finditer(text))
    for index, word in enumerate(words):
        if not word[0][0].isupper():
            continue
        before, after = (words[at][0].lower() if 0 <= at < len(words) else "" for at in (index - 1, index + 1))
        opens = word.start() == len(label) + 1 or _OPENS_CLAUSE.search(text, max(word.start() - 8, 0), word.start())
        if word[0] in DAYS or (word[0] in MONTHS and not (opens and word[0] == "May")):
            yield Claim("weekday_or_month", word[0], before, after)
        elif _may_be_name(word[0]) and word.end() > title_end:
            is_actor = _acts(word) or word[0] in owner.split()
            if not opens or is_actor or not word[0][1:].islower():
                yield Claim("name", word[0], before, after, is_actor=is_actor)


def actors(text: str) -> set[str]:
    """The names in a text that say or do something."""
    names = (word for word in _WORD.finditer(text) if _may_be_name(word[0]))
    return {word[0] for word in names if _acts(word)}


def _may_be_name(word: str) -> bool:
    return word[0].isupper() and word.lower() not in _NOT_NAMES and bool(key_terms(word))


def _acts(word: re.Match[str]) -> bool:
    """Any noun has a capital at the start of a sentence, so "Pricing will" and "Users said" must not count."""
    return bool(_ACTS.match(word.string, word.end())) and not _NOUN_ENDING.search(word[0])


def _is_identifier(chunk: str) -> bool:
    return bool(_IDENTIFIER.search(chunk)) and not re.fullmatch(r"[QH]\d|FY\d+|[A-Z]{3}[\d.]+|[\d-]+T[\d:.]+Z?", chunk)
