"""Decide from the content which agents a text needs, and which topics and earlier outputs each of them reads."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from fga.agents import rules
from fga.agents.agent import Agent, Cue
from fga.agents.catalogue import FALLBACK, is_built_in
from fga.sources import Passage
from fga.text import plural, shorten
from fga.text.sentences import SPEAKER
from fga.text.terms import searchable, subject_terms
from fga.topics import GENERAL, Dimension, Readership, Segment

_CLAIM = 0.02
"""Signs for each term of a segment at which an agent claims it."""
_SAMPLE = 4000
_SHARED_CLAIM = 0.6
"""A second agent reads a segment too when its signs are this strong beside the first one's."""


def classify(segment: Segment, agents: Sequence[Agent]) -> Readership:
    """Who should read a segment. Nothing else is consulted, so an edit elsewhere never changes that."""
    specialists = [(agent, _density(agent, segment)) for agent in agents if agent.is_specialist]
    specialists.sort(key=lambda each: -each[1])
    enough = max([_CLAIM, *(density * _SHARED_CLAIM for _, density in specialists)])
    claiming = [agent for agent, density in specialists if density >= enough]
    return confirm(segment, next((agent.domain for agent in claiming if agent.domain), GENERAL), agents, claiming)


def confirm(segment: Segment, kind: str, agents: Sequence[Agent], claiming: Sequence[Agent] = ()) -> Readership:
    """The readers of a segment of this type. A decisive sign such as a CVE id adds one, and replaces none."""

    def is_certain(agent: Agent) -> bool:
        """An agent with no cues has only its keywords to be found by, so enough of those are decisive."""
        return _has_evidence(agent, segment.passages) if agent.cues else _density(agent, segment) >= _CLAIM

    others = (agent for agent in agents if agent.keywords and agent.domain != kind)
    return Readership(kind, tuple(sorted(each.keywords[0] for each in others if each in claiming or is_certain(each))))


def domain_of(dimensions: Sequence[Dimension]) -> tuple[str, float, str]:
    """The specialist's type that holds the most text, unless most is general, with its share and the reason."""
    sizes: Counter[str] = Counter()
    for dimension in dimensions:
        sizes[dimension.type] += dimension.size
    name = max(sizes, key=lambda kind: sizes[kind] if kind != GENERAL or sizes[kind] * 2 > sizes.total() else 0)
    share = sizes[name] / sizes.total()
    count = sum(dimension.type == name for dimension in dimensions)
    others = ", ".join(kind for kind, _ in sizes.most_common() if kind != name)
    reason = f"{share:.0%} of the text, in {count} of {plural(len(dimensions), 'topic')}"
    reason += f"; the rest is {others}" if others else ""
    return name, round(share, 2), reason


def choose(dimensions: Sequence[Dimension], agents: Iterable[Agent]) -> list[str]:
    """The agents that have something to read, so that every dimension reaches at least one."""
    chosen = [agent for agent in agents if agent.routed and any(map(agent.reason_to_read, dimensions))]
    names = [agent.name for agent in chosen]
    return [*names, FALLBACK] if unclaimed(dimensions, chosen) and FALLBACK not in names else names


def called_for(dimensions: Sequence[Dimension], agents: Iterable[Agent]) -> list[str]:
    """The agents that join a writer who reads everything: the user's own that match, and those with hard evidence."""

    def is_called_for(agent: Agent) -> bool:
        read = [dimension for dimension in dimensions if agent.reason_to_read(dimension)]
        if not is_built_in(agent.pattern):
            return bool(read)
        return any(_has_evidence(agent, dimension.passages) for dimension in read)

    return [agent.name for agent in agents if agent.routed and is_called_for(agent)]


def unclaimed(dimensions: Sequence[Dimension], agents: Sequence[Agent]) -> list[Dimension]:
    """Those of a type that is no agent's. One that an agent reads for a keyword may be about much else."""
    domains = {agent.domain.casefold() for agent in agents if agent.domain}
    return [each for each in dimensions if each.type.casefold() not in domains]


def _has_evidence(agent: Agent, passages: Sequence[Passage]) -> bool:
    """Code that merely looks like settings, such as a program's output, is no evidence."""
    return any(
        (cue.match and cue.match.search(searchable(passage.text))) or (cue.rules and rules.check(passage))
        for cue in agent.cues
        if cue.decisive
        for passage in passages
    )


def _density(agent: Agent, segment: Segment) -> float:
    """The signs that point to a specialist, for each term."""
    lower = searchable(segment.text)
    is_dialogue = len(SPEAKER.findall(segment.text[:3000])) > 3
    matches = ((cue, _matches(cue, segment, lower)) for cue in agent.cues if cue.weight)
    weight = sum(count * ((is_dialogue and cue.weight_in_dialogue) or cue.weight) for cue, count in matches)
    keywords = [min(3, uses) for keyword in agent.keywords if (uses := _uses(keyword, segment, lower))]
    # One word of a long list is chance: the "security deposit" of a lease, the "password" of the guest wifi.
    if weight or len(keywords) > 1 or len(agent.keywords) < 5:
        weight += sum(keywords)
    return weight / (segment.terms.total() + 20)


def _uses(keyword: str, segment: Segment, lower: str) -> int:
    if stems := tuple(subject_terms(keyword.lower())):
        if not all(stem in segment.terms for stem in stems):
            return 0
        if len(stems) == 1:
            return segment.terms[stems[0]]
    keyword = keyword.lower()
    return len(re.findall(rf"(?<![a-z]){re.escape(keyword)}s?(?![a-z])", lower)) if keyword in lower else 0


def _matches(cue: Cue, segment: Segment, lower: str) -> float:
    count: float = 0
    if cue.match:
        # A cue that is not decisive counts by its density, which the start of a long segment shows well enough.
        sample = lower if cue.decisive else lower[:_SAMPLE]
        count = sum(1 for _ in cue.match.finditer(sample)) * len(lower) / len(sample)
    if cue.section and cue.section.search(segment.passages[0].heading.lower()):
        count += 3 * len(segment.passages)
    if cue.rules:
        count += sum(passage.is_code and _is_settings(passage.text) for passage in segment.passages) * 3
        count += len(rules.check(replace(segment.passages[0], end=segment.passages[-1].end)))
    return count


def _is_settings(code: str) -> bool:
    """Tell a configuration from a program or a log."""
    return not re.search(r"\b(?:def|return|import|function|func|fn|class|select|traceback)\b|\w\(.*\);?$", code, re.I)


@dataclass(frozen=True)
class Selection:
    """What one agent reads, and why."""

    dimensions: tuple[str, ...]
    previous_outputs: tuple[str, ...]
    reasoning: str


def select_context(
    agent: Agent, dimensions: Sequence[Dimension], outputs: Iterable[str] = (), *, assigned: Collection[str] = ()
) -> Selection:
    """Choose an agent's dimensions by type and keyword, and its earlier outputs by dependency.

    `outputs` names the agents whose outputs exist. `assigned` has the ids of further dimensions
    that the agent must read, because nothing else would.
    """
    chosen: list[str] = []
    by_reason: dict[str, list[str]] = {}
    for dimension in dimensions:
        if reason := agent.reason_to_read(dimension) or (dimension.id in assigned and "assigned by the router"):
            chosen.append(dimension.id)
            by_reason.setdefault(reason, []).append(dimension.id)
    reasons = [f"{shorten(', '.join(ids), 200)}: {reason}" for reason, ids in by_reason.items()]
    if not reasons:
        reasons = ["no dimension matches" if agent.reads_source else "the list of dimensions, not the source"]
    wanted = {*agent.depends_on, *agent.uses}
    earlier = tuple(name for name in outputs if name != agent.name and wanted & {name.partition("@")[0], "*"})
    if earlier:
        reasons.append(f"{shorten(', '.join(earlier), 200)}: by dependency")
    return Selection(tuple(chosen), earlier, "; ".join(reasons))
