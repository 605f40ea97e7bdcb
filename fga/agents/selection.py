"""The context selector: which topics and which earlier outputs an agent reads."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from fga.agents.agent import Agent
from fga.text import shorten
from fga.topics import Dimension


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
