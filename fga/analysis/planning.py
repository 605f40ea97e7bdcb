"""Choose the agents, put them in order, and decide what each one reads."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from fga.agents import FALLBACK, FOLLOW_UP, SYNTHESIS, Agent, Catalogue, genres, router, rules
from fga.agents.catalogue import is_built_in
from fga.agents.router import select_context
from fga.analysis.job import Job
from fga.checks.verdicts import CHECKER, Review
from fga.errors import InputError
from fga.store.session import serialization
from fga.store.session.schema import Step

READ_WHOLE = 24_000
"""Tokens up to which a model reads a document well in one call."""
SHORT_SOURCE = 2_200
"""Words up to which the writer sees the source as well as the specialists' outputs."""
BACKGROUND = 8000
"""Characters of background that an agent gets whole. Beyond, it gets the topics with a risky setting."""


def plan(job: Job) -> None:
    """Route a new session, or add the agents that the user has named to a plan."""
    request, session, named = job.request, job.session, job.request.overrides.agents
    steps = {step.agent: step for step in session.state.steps}
    merged = [step for step in steps.values() if step.origin and step.agent not in named]
    wanted = [*(name for name, step in steps.items() if not step.origin), *named] or request.settings.agents
    if is_routed := not wanted and not merged:
        route = router.called_for if _is_one_subject(job) else router.choose
        wanted = route(job.dimensions, request.catalogue.defined.values())
    if session.state.since and session.state.since.items and not request.is_offline:
        wanted = [*wanted, FOLLOW_UP]
    agents = with_dependencies(request.catalogue, wanted, present=[step.agent for step in merged])
    if steps and not (session.state.writer or named or any(step.is_merged for step in merged)):  # `-p` or `check`
        agents = [agent for agent in agents if not agent.is_writer]
    graph = dependency_graph(agents, merged)
    for agent in agents:
        if agent.name not in steps or agent.name in named:
            if not agent.is_writer:
                assigned = _assigned(job, agent, agents)
            elif agent.name in steps:
                assigned = set(steps[agent.name].dimensions)
            else:
                is_alone = len(agents) == 1 and not merged
                reads = _writer_reads_source(job) if is_routed else is_alone or _has_room_for_source(job)
                assigned = {dimension.id for dimension in job.dimensions if reads}
            steps[agent.name] = _step(job, agent, graph[agent.name], assigned)

    workflow = session.info.workflow
    can_share = SYNTHESIS in steps and not merged  # merged outputs have no history in common
    workflow.strategy = "full" if request.settings.strategy == "full" and can_share else "selective"
    order = list(graph)
    for name in order:
        steps[name].depends_on = order[: order.index(name)] if workflow.strategy == "full" else graph[name]
    session.state.steps = [*merged, *(steps[name] for name in order)]
    session.state.status = "unfinished"
    if not all(step.finished for step in session.state.steps):
        session.state.engine = request.engine.name
    if job.wants_check and (request.settings.no_cache or not session.state.review):
        session.state.review = Review()  # so that `fga run` knows of it after any interruption
    workflow.fresh |= request.settings.no_cache
    session.log("domain {}, confidence {}: {}".format(*router.domain_of(job.dimensions)))
    session.log(f"plan: {', '.join(order)}; strategy {workflow.strategy}")
    session.commit(serialization.agents_file(agents))
    if request.settings.no_cache:
        session.retire({CHECKER, *(step.agent for step in session.state.steps if not step.finished)})


def fits_one_call(job: Job) -> bool:
    limit = job.pool.limits(job.request.model_for(job.request.catalogue[SYNTHESIS])).configured
    return sum(source.tokens for source in job.sources) <= min(limit, READ_WHOLE)


def _is_one_subject(job: Job) -> bool:
    """Whether the writer can do without specialists. Notes that only the fallback would read count too."""
    if job.request.settings.strategy != "hybrid":
        return False
    defined = job.request.catalogue.defined.values()
    return job.session.state.genres != [genres.MIXED] or router.choose(job.dimensions, defined) == [FALLBACK]


def _writer_reads_source(job: Job) -> bool:
    if job.request.is_offline or _is_one_subject(job):
        return True
    return _has_room_for_source(job) and sum(len(source.text.split()) for source in job.sources) <= SHORT_SOURCE


def _has_room_for_source(job: Job) -> bool:
    """A full history has the source already. Offline, outputs are regrouped, and their source is not quoted afresh."""
    return fits_one_call(job) and job.request.settings.strategy != "full" and not job.request.is_offline


def _step(job: Job, agent: Agent, earlier: Sequence[str], assigned: set[str]) -> Step:
    overrides = job.request.overrides
    chosen = select_context(agent, job.dimensions, earlier, assigned=assigned)
    step = Step(agent=agent.name, dimensions=list(chosen.dimensions), reasoning=chosen.reasoning)
    feeds_the_page = job.request.is_offline and any(cue.feeds for cue in agent.cues)
    is_own = not (agent.is_writer or is_built_in(agent.pattern) or feeds_the_page)
    step.named = is_own or agent.name in (*overrides.agents, *job.request.settings.agents)
    if agent.name in overrides.agents:
        step.model, step.vendor = overrides.model, overrides.vendor
    return step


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
    background = [each for each in job.dimensions if each.type in agent.also_reads]
    if sum(each.size for each in background) > BACKGROUND:
        background = [each for each in background if any(map(rules.check, each.passages))]
    return {dimension.id for dimension in (*extra, *background)}
