"""Check configuration lines against the risky-setting rules in rules.toml."""

import re
import tomllib
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from fga.sources import Passage, Source

_FLAGS = re.IGNORECASE | re.MULTILINE
_COMMENT = re.compile(r"(?:^|(?<=[\s;]))#.*|^[ \t]*(?:;|//).*|<!--[\s\S]*?-->", re.MULTILINE)
_STANZA_START = re.compile(r"^(?=[ \t]*config )", re.MULTILINE)


@dataclass(frozen=True)
class Rule:
    severity: str
    words: tuple[str, ...]
    match: str
    risk: str
    fix: str
    within: str = ""


@dataclass(frozen=True)
class Hit:
    rule: Rule
    line: Passage

    @property
    def rank(self) -> int:
        return ("high", "medium", "low").index(self.rule.severity)

    def __str__(self) -> str:
        setting = " ".join(self.line.text.replace("`", "").split())
        return f"**{self.rule.severity}** `{setting}`: {self.rule.risk}. Fix: {self.rule.fix}."


@cache
def _rules() -> list[Rule]:
    formats = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
    return [Rule(**rule | {"words": tuple(rule["words"])}) for rules in formats.values() for rule in rules]


_SIGHTINGS: WeakKeyDictionary[Source, list[tuple[int, int]]] = WeakKeyDictionary()


def _candidates(passage: Passage) -> list[Rule]:
    """The rules whose words are in a passage. One quick look at the whole source clears nearly all prose."""
    if passage.source not in _SIGHTINGS:
        lower = passage.source.text.replace("İ", "I").lower()  # the one letter that grows in lower case
        _SIGHTINGS[passage.source] = sorted(
            (use.start(), index)
            for index, rule in enumerate(_rules())
            for word in rule.words
            if word in lower
            for use in re.finditer(re.escape(word), lower)
        )
    sightings = _SIGHTINGS[passage.source]
    inside = sightings[bisect_left(sightings, (passage.start, 0)) : bisect_left(sightings, (passage.end, 0))]
    return [_rules()[index] for index in sorted({index for _, index in inside})]


def check(passage: Passage) -> list[Hit]:
    """The risky settings in a passage, in order. A commented-out line is no finding."""
    if not (rules := _candidates(passage)):
        return []
    live = _COMMENT.sub(lambda comment: " " * len(comment[0]), passage.text)
    hits = []
    offset = passage.start
    for stanza in _STANZA_START.split(live):
        for rule in rules:
            for match in re.finditer(rule.match, stanza, _FLAGS):
                if re.search(rule.within, stanza, _FLAGS):
                    start = offset + match.end() - len(match[0].lstrip())
                    hits.append(Hit(rule, Passage(passage.source, start, offset + len(stanza[: match.end()].rstrip()))))
        offset += len(stanza)
    return sorted(hits, key=lambda hit: hit.line.start)
