"""The one place that decides whether a finished step must run again."""

from collections.abc import Mapping

from fga.agents import Agent
from fga.agents.catalogue import is_built_in
from fga.analysis.request import Request
from fga.readers.decoding import tidy
from fga.settings import SHAPING, Settings
from fga.store.session import Session, serialization
from fga.store.session.schema import Step
from fga.text import digest


def is_up_to_date(step: Step, inputs: Mapping[str, str]) -> bool:
    """Asked when the step's turn comes, since only then are the outputs that it reads known."""
    return step.finished and not step.error and step.basis == digest(inputs)


def record(step: Step, request: Request, inputs: Mapping[str, str]) -> None:
    step.basis, step.recipe = digest(inputs), _recipe(request.catalogue[step.agent], request.settings)


def expire(request: Request, session: Session) -> None:
    """Mark the steps that the user has asked for again, and those whose pattern or variables have changed.

    A model or --no-cache applies to the agents named, else to those that are unfinished, else to all.
    """
    overrides = request.overrides
    own = [step for step in session.state.steps if not step.origin]
    targets = [] if overrides.agents else [step for step in own if not step.finished] or own
    stored = {agent.name: agent for agent in serialization.load_agents(session)}
    for step in own:
        if step in targets and overrides.names_model:
            step.model = step.vendor = None
        is_asked_for = step.agent in overrides.agents or (step in targets and _wants_another_reply(request, step))
        if is_asked_for or _has_changed(request, step, stored.get(step.agent)):
            step.status, step.calls = "planned", []


def _wants_another_reply(request: Request, step: Step) -> bool:
    if request.settings.no_cache or (request.overrides.engine == "fabric" and step.answered_by == "offline"):
        return True
    agent = request.catalogue[step.agent]
    return request.overrides.names_model and request.answerer(request.model_for(agent)) != step.answered_by


def _has_changed(request: Request, step: Step, stored: Agent | None) -> bool:
    # Release 0.1.0 recorded no recipe, but it kept a copy of every agent that was not built in.
    then = step.recipe or _recipe(stored, Settings())
    return step.finished and then != _recipe(request.catalogue[step.agent], request.settings)


def _recipe(agent: Agent | None, settings: Settings) -> str:
    """All that the user controls of a prompt. fga's own wording is left out, so an upgrade reruns nothing."""
    own = [tidy(agent.instructions()), agent.cites] if agent and not is_built_in(agent.pattern) else None
    chosen = settings.remembered()
    return digest(own, {key: chosen[key] for key in (SHAPING - {"variables"}) & chosen.keys()})
