"""Choose the agents, put them in order, and decide what each one reads."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from fga.agents import FALLBACK, SYNTHESIS, Agent, Catalogue, router
from fga.agents.selection import select_context
from fga.analysis.job import Job
from fga.errors import InputError
from fga.store import serialization
from fga.store.schema import Step
from fga.text import plural, tokens

SMALL_INPUT = 3000
"""Tokens up to which one agent and the synthesis share a history under the hybrid strategy."""


def plan(job: Job) -> None:
    """Route a new session, or add the agents that the user has named to a plan."""
    request, session, named = job.request, job.session, job.request.overrides.agents
    steps = {step.agent: step for step in session.state.steps}
    merged = [step for step in steps.values() if step.origin and step.agent not in named]
    wanted = [*(name for name, step in steps.items() if not step.origin), *named] or request.settings.agents
    if not wanted and not merged:
        wanted = router.choose(job.dimensions, request.catalogue.defined.values())
    agents = with_dependencies(request.catalogue, wanted, present=[step.agent for step in merged])
    graph = dependency_graph(agents, merged)
    for agent in agents:
        if agent.name not in steps or agent.name in named:
            assigned = _assigned(job, agent, agents)
            chosen = select_context(agent, job.dimensions, graph[agent.name], assigned=assigned)
            step = Step(agent=agent.name, dimensions=list(chosen.dimensions), reasoning=chosen.reasoning)
            step.named = agent.name in (*named, *request.settings.agents)
            if agent.name in named:
                step.model, step.vendor = request.overrides.model, request.overrides.vendor
            steps[agent.name] = step

    workflow = session.info.workflow
    workflow.strategy, workflow.strategy_reason = _strategy(job, agents, bool(merged))
    order = list(graph)
    for name in order:
        steps[name].depends_on = order[: order.index(name)] if workflow.strategy == "full" else graph[name]
    session.state.steps = [*merged, *(steps[name] for name in order)]
    session.state.status = "unfinished"
    if not all(step.finished for step in session.state.steps):
        session.state.engine = request.engine.name
    workflow.fresh |= request.settings.no_cache
    domain = router.domain_of(job.dimensions)
    session.log(f"domain {domain.name}, confidence {domain.confidence}: {domain.reason}")
    session.log(f"plan: {', '.join(order)}; strategy {workflow.strategy}: {workflow.strategy_reason}")
    session.commit(serialization.agents_file(agents))
    if request.settings.no_cache:
        session.retire({step.agent for step in session.state.steps if not step.finished})


def with_dependencies(catalogue: Catalogue, names: Iterable[str], present: Sequence[str] = ()) -> list[Agent]:
    agents: dict[str, Agent] = {}
    waiting = [*(name for name in names if name != SYNTHESIS), SYNTHESIS]
    for name in waiting:
        if name not in agents and name not in (*present, "*"):
            agents[name] = catalogue[name]
            waiting += agents[name].depends_on
    # The same order however they were named, or the synthesis would get a new prompt for the same outputs.
    return [agents[name] for name in catalogue.names() if name in agents]


def dependency_graph(agents: Sequence[Agent], merged: Sequence[Step]) -> dict[str, list[str]]:
    """Each agent's dependencies in the plan, in an order that can be run."""

    def reads(agent: Agent, other: Agent) -> bool:
        if other.name in (*agent.depends_on, *agent.uses):
            return True
        comes_later = other.is_writer or {"*", agent.name} & {*other.depends_on, *other.uses}
        return other is not agent and (agent.is_writer or ("*" in agent.depends_on and not comes_later))

    graph = {agent.name: [other.name for other in agents if reads(agent, other)] for agent in agents}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))
        raise InputError(f"These agents depend on each other in a cycle: {cycle}.", "Remove one dependency.") from None
    kept = [step.agent for step in merged]
    by_name = {agent.name: agent for agent in agents}
    return {name: [*select_context(by_name[name], (), kept).previous_outputs, *graph[name]] for name in order}


def _assigned(job: Job, agent: Agent, agents: Sequence[Agent]) -> set[str]:
    """What an agent reads beyond its own selection."""
    extra = router.unclaimed(job.dimensions, agents) if agent.name == FALLBACK else []
    if agent.reads_source and not extra and not any(map(agent.reason_to_read, job.dimensions)):
        extra = job.dimensions  # it was asked for by name, and an empty reading would help nobody
    return {dimension.id for dimension in extra}


def _strategy(job: Job, agents: Sequence[Agent], is_merged: bool) -> tuple[str, str]:
    if is_merged:
        return "selective", "merged outputs have no history in common"
    if job.request.settings.strategy != "hybrid":
        return job.request.settings.strategy, "it was asked for"
    size = sum(tokens(source.text) for source in job.sources)
    readers = len(agents) - 1
    reason = f"{plural(readers, 'agent')} before the synthesis, and about {size:,} tokens"
    return "full" if readers == 1 and size <= SMALL_INPUT else "selective", reason
