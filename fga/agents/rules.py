"""Check configuration lines against the risky-setting rules in rules.toml."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from fga.masking import Found, find_masked_too
from fga.sources import Passage, Source
from fga.text import regex

# Each branch opens with a fixed character, which makes the search much faster.
_COMMENT = regex(r"#(?<![^\s;]#).*|\n[ \t]*+(?:;|//).*|<!--(?:[^<]|<(?!!--))*?-->")
_STANZA_START = regex(r"^(?=[ \t]*+config[ \t])", re.MULTILINE)
_NAME = regex(
    r"""(?x)(?:
        (-{5}BEGIN.*-{5})(?=\s)
      | \b((?:curl|mysql\w*|sshpass|redis-cli|htpasswd|docker[ ]login)(?=[ ])(?:[ ]-[apu]\b)?)
        (?:[ ](?:.*[ ])?-[a-zA-Z].*)?
      | \b([\w.-]*\w)["']?[ \t]*[=:][ \t]*["']?[\w+:]+://\S*                    # the setting that holds an address
      | \b(\w[\w+]*://[\w.-]*(?=/)|\w[\w+]*(?=://))[^\s?]*                      # or else the address itself
      | (?<![\w-])((?:option[ \t]+|--?)?\w(?:[\w.-]*\w)?)
        (?i:\W+(?:is|was|to|now|still|set|changed|reset|by|value|str|string|basic|bearer)\b)*
    )[^\w\n]*(?:(?<=[-:|>])\n\s*)?\Z"""
)
_LONGEST_NAME = 100
_NEAR = 1000
"""How far a stanza is read on each side of a setting."""


@dataclass(frozen=True)
class Rule:
    severity: str
    words: tuple[str, ...]
    match: str
    risk: str
    fix: str
    within: str = ""


@dataclass(frozen=True)
class RiskySetting:
    rule: Rule
    line: Passage

    @property
    def rank(self) -> int:
        return ("high", "medium", "low").index(self.rule.severity)

    def __str__(self) -> str:
        setting = " ".join(self.line.text.replace("`", "").split())
        return f"**{self.rule.severity}** `{setting}`: {self.rule.risk}. Fix: {self.rule.fix}."


_WRITTEN_SECRET = Rule("high", (), "", "a secret is in plain text", "rotate it, and keep it out of shared files")

_Found = tuple[int, int, Rule]
_FOUND: WeakKeyDictionary[Source, list[_Found]] = WeakKeyDictionary()


@cache
def _rules() -> list[Rule]:
    formats = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
    return [Rule(**rule | {"words": tuple(rule["words"])}) for rules in formats.values() for rule in rules]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A space in a rule stands for any run of spaces and tabs, so that no rule depends on spacing."""
    return re.compile(pattern.replace("\n", "").replace(" ", r"(?:[^\S\n]++)"), re.IGNORECASE | re.MULTILINE)


def check(passage: Passage) -> list[RiskySetting]:
    """The risky settings in a passage, in order. A commented-out line is no finding."""
    source = passage.source
    if source not in _FOUND:
        _FOUND[source] = sorted(_find(source), key=lambda found: found[0])
    found = _FOUND[source]
    first, last = (bisect_left(found, edge, key=lambda found: found[0]) for edge in (passage.start, passage.end))
    return [RiskySetting(rule, Passage(source, start, end)) for start, end, rule in found[first:last]]


def _find(source: Source) -> Iterator[_Found]:
    """The whole source is read at once, since a cut between passages may part a setting from its stanza."""
    blanked = _COMMENT.sub(lambda found: ("\n" if found[0][0] == "\n" else "").ljust(len(found[0])), "\n" + source.text)
    live, lower = blanked[1:], source.text.lower()  # spaces stand in for comments, so that offsets hold
    # A secret in a log or a conversation is masked, but it is no setting.
    for start, end in _names_of(find_masked_too(source.text) if source.kind == "text" else [], live):
        yield start, end, _WRITTEN_SECRET
    for rule in (rule for rule in _rules() if any(word in lower for word in rule.words)):
        for match in _compiled(rule.match).finditer(live):
            if not rule.within or _compiled(rule.within).match(_stanza(live, match.start())):
                yield match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip()), rule


def _stanza(text: str, offset: int) -> str:
    """The OpenWrt section around an offset, from its `config` line."""
    before, after = text[max(0, offset - _NEAR) : offset], text[offset : offset + _NEAR]
    return _STANZA_START.split(before)[-1] + _STANZA_START.split(after)[0]


def _names_of(secrets: Iterable[Found], live: str) -> Iterator[tuple[int, int]]:
    """The setting or command that takes each secret, which is all that a finding may quote."""
    done = 0
    for start, end, _ in secrets:
        reach, done = max(done, start - _LONGEST_NAME), end
        if live[start] != " " and (name := _NAME.search(live, reach, start)):
            yield name.span(name.lastindex or 0)
