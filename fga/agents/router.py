"""Decide from the content which agents a text needs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from fga.agents import rules
from fga.agents.agent import Agent, Cue
from fga.agents.catalogue import FALLBACK
from fga.dimensions import GENERAL, Dimension, Segment
from fga.text import plural
from fga.words import SPEAKER, terms

_CLAIM = 0.02
"""Signs for each term of a segment at which an agent claims it."""
_SHARED_CLAIM = 0.6
"""A second agent reads a segment too when its signs are this strong beside the first one's."""


@dataclass(frozen=True)
class Domain:
    name: str
    confidence: float
    reason: str


@dataclass(frozen=True)
class _Claim:
    domain: str | None
    strength: float
    decisive: bool
    keyword: str
    """What to tag the segment with, so that the agent finds it."""


def classify(segment: Segment, agents: Iterable[Agent]) -> tuple[str, tuple[str, ...]]:
    """A segment's type, and a keyword for each agent that should read it.

    Only the segment itself is consulted, so an edit elsewhere never sends it to another agent.
    """
    claims = _claims(segment, agents)
    enough = max([_CLAIM, *(claim.strength * _SHARED_CLAIM for claim in claims)])
    upheld = [claim for claim in claims if claim.strength >= enough or claim.decisive]
    kind = next((claim.domain for claim in upheld if claim.domain), GENERAL)
    return kind, tuple(claim.keyword for claim in upheld if claim.keyword)


def evidence(segment: Segment, agents: Iterable[Agent]) -> tuple[str, ...]:
    """A keyword for each agent that has a decisive sign in the segment, such as a CVE id."""
    return tuple(claim.keyword for claim in _claims(segment, agents) if claim.decisive and claim.keyword)


def domain_of(dimensions: Sequence[Dimension]) -> Domain:
    """The specialist's type that holds the most text, unless most is general. The confidence is its share."""
    sizes: Counter[str] = Counter()
    for dimension in dimensions:
        sizes[dimension.type] += sum(passage.end - passage.start for passage in dimension.passages)
    name = max(sizes, key=lambda kind: sizes[kind] if kind != GENERAL or sizes[kind] * 2 > sizes.total() else 0)
    share = sizes[name] / sizes.total()
    count = sum(dimension.type == name for dimension in dimensions)
    others = ", ".join(kind for kind, _ in sizes.most_common() if kind != name)
    reason = f"{share:.0%} of the text, in {count} of {plural(len(dimensions), 'topic')}"
    reason += f"; the rest is {others}" if others else ""
    return Domain(name, round(share, 2), reason)


def choose(dimensions: Sequence[Dimension], agents: Iterable[Agent]) -> list[str]:
    """The agents that have something to read, so that every dimension reaches at least one."""
    chosen = [agent for agent in agents if agent.routed and any(map(agent.reason_to_read, dimensions))]
    names = [agent.name for agent in chosen]
    return [*names, FALLBACK] if unclaimed(dimensions, chosen) and FALLBACK not in names else names


def unclaimed(dimensions: Sequence[Dimension], agents: Sequence[Agent]) -> list[Dimension]:
    specialists = [agent for agent in agents if agent.is_specialist]
    return [each for each in dimensions if not any(agent.reason_to_read(each) for agent in specialists)]


def _claims(segment: Segment, agents: Iterable[Agent]) -> list[_Claim]:
    """Each specialist's claim, strongest first."""
    lower = segment.text.lower()
    is_dialogue = len(SPEAKER.findall(segment.text)) > 3
    claims = [_claim(agent, segment, lower, is_dialogue) for agent in agents if agent.is_specialist]
    return sorted(claims, key=lambda claim: -claim.strength)


def _claim(agent: Agent, segment: Segment, lower: str, is_dialogue: bool) -> _Claim:
    found = {keyword: min(3, uses) for keyword in agent.keywords if (uses := _uses(keyword, segment, lower))}
    matches = [(cue, _matches(cue, segment, lower)) for cue in agent.cues if cue.weight]
    signs = sum(count * ((is_dialogue and cue.weight_in_dialogue) or cue.weight) for cue, count in matches)
    # One word of a long list is chance: the "security deposit" of a lease, the "password" of the guest wifi.
    if signs or len(found) > 1 or len(agent.keywords) < 5:
        signs += sum(found.values())
    keyword = max(found, key=found.__getitem__, default=next(iter(agent.keywords), ""))
    decisive = any(count and cue.decisive for cue, count in matches)
    return _Claim(agent.domain, signs / (segment.terms.total() + 20), decisive, keyword)


def _uses(keyword: str, segment: Segment, lower: str) -> int:
    if stems := _stems(keyword):
        if not all(stem in segment.terms for stem in stems):
            return 0
        if len(stems) == 1:
            return segment.terms[stems[0]]
    keyword = keyword.lower()
    return len(re.findall(rf"(?<![a-z]){re.escape(keyword)}s?(?![a-z])", lower)) if keyword in lower else 0


@cache
def _stems(keyword: str) -> tuple[str, ...]:
    return tuple(terms(keyword))


def _matches(cue: Cue, segment: Segment, lower: str) -> int:
    count = sum(1 for _ in cue.match.finditer(lower)) if cue.match else 0
    if cue.section and cue.section.search(segment.passages[0].heading.lower()):
        count += 3 * len(segment.passages)
    if cue.rules:
        count += sum(passage.is_code and _is_settings(passage.text) for passage in segment.passages) * 3
        count += sum(len(rules.check(passage)) for passage in segment.passages)
    return count


def _is_settings(code: str) -> bool:
    """Tell a configuration from a program or a log."""
    return not re.search(r"\b(?:def|return|import|function|func|fn|class|select|traceback)\b|\w\(.*\);?$", code, re.I)
