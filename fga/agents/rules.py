"""Check configuration lines against the risky-setting rules in rules.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fga.sources import Passage

_COMMENT = re.compile(r"(?:^|(?<=[\s;]))#.*|^[ \t]*(?:;|//).*", re.MULTILINE)
_STANZA_START = re.compile(r"^(?=[ \t]*config )", re.MULTILINE)


@dataclass(frozen=True)
class Rule:
    severity: str
    word: str
    """Lower-case text that every match contains. Looking for it first spares most of the searching."""
    match: re.Pattern[str]
    within: re.Pattern[str]
    risk: str
    fix: str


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
    flags = re.IGNORECASE | re.MULTILINE
    formats = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
    return [
        Rule(**rule | {key: re.compile(rule.get(key, ""), flags) for key in ("match", "within")})
        for rules in formats.values()
        for rule in rules
    ]


def check(passage: Passage) -> list[Hit]:
    """The risky settings in a passage, in order. A commented-out line is no finding."""
    lower = passage.text.lower()
    rules = [rule for rule in _rules() if rule.word in lower]
    if not rules:
        return []
    live = _COMMENT.sub(lambda comment: " " * len(comment[0]), passage.text)
    hits = []
    offset = passage.start
    for stanza in _STANZA_START.split(live):
        for rule in rules:
            for match in rule.match.finditer(stanza):
                if rule.within.search(stanza):
                    start = offset + match.end() - len(match[0].lstrip())
                    hits.append(Hit(rule, Passage(passage.source, start, offset + len(stanza[: match.end()].rstrip()))))
        offset += len(stanza)
    return sorted(hits, key=lambda hit: hit.line.start)
