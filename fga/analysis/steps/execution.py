"""Run a session's plan. Like make, it leaves alone each step that is finished and whose inputs are unchanged."""

import asyncio
import re
from contextlib import suppress
from zlib import crc32

from fga.agents import FOLLOW_UP, Agent, genres, pattern_text
from fga.agents.catalogue import is_built_in
from fga.agents.prompts import Brief, Note, report_length, topic_list, unseen_topics
from fga.agents.router import select_context
from fga.analysis import follow_up
from fga.analysis.job import Job
from fga.analysis.preflight import IN_PARTS
from fga.analysis.request import Request
from fga.analysis.steps.reading import Reading
from fga.calls.splitting import size
from fga.concurrency import together
from fga.engines.base import CallError, TooLongError
from fga.errors import FgaError
from fga.events import Event
from fga.readers.decoding import tidy
from fga.settings import SHAPING, Settings
from fga.store import names
from fga.store.session import Session, serialization
from fga.store.session.schema import Step
from fga.text import digest, plural
from fga.topics import Dimension

_RUNAWAY = "A reply looks cut off, and loops or was streamed with no sign of its end. --no-cache asks again."
_CARRIED_SECTION = re.compile(r"^## (Decisions|Tasks|Open questions|Follow-ups)$", re.MULTILINE)


class Execution:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._session = job.session
        self._progress = job.pool.progress
        self._steps = {step.agent: step for step in job.session.state.steps}
        self._titles = job.session.state.titles()
        self._over = {name: asyncio.Event() for name in self._steps}

    async def run(self) -> None:
        """Every step starts at once, and waits only where it needs another's output."""
        for step in self._steps.values():
            if not step.origin:
                self._progress(Event("planned", step.agent, step.agent))
        # The workers go first to the longest chains: steps that others wait for, and those that need parts.
        awaited = {name for step in self._session.state.readers for name in step.depends_on}
        steps = sorted(self._steps.values(), key=lambda step: (step.agent not in awaited, -self._size(step)))
        await together(map(self._step, steps))

    async def _step(self, step: Step) -> None:
        if not step.origin:
            if step.finished and step.basis == digest(await self._inputs(step)) and not step.error:
                self._job.usage.cached += len(step.calls)
                outcome = "up to date"
            elif step.finished and names.output_path(step.agent) in self._session.state.edited:
                outcome = "left as you edited it"
                self._job.pool.notice(
                    f"What {step.agent} read has changed, but your edit of its output stays. "
                    f"`fga run {step.agent}` writes it anew."
                )
            else:
                outcome = await self._work(step)
            self._progress(Event("finished", f"{step.agent}: {outcome}", step.agent))
        self._over[step.agent].set()

    async def _inputs(self, step: Step) -> dict[str, str]:
        """The outputs that a step depends on, once they are all in. A failed agent has none."""
        for name in step.depends_on:
            await self._over[name].wait()
        return {name: self._session.output(name) for name in step.depends_on if self._steps[name].finished}

    async def _work(self, step: Step) -> str:
        job = self._job
        agent = job.request.catalogue[step.agent]
        model = job.request.model_of(step)
        reading = Reading(job, agent, model, self._brief(agent))
        output, error, step.shared_output = None, "", ""
        if not step.dimensions and not await self._inputs(step):
            error = "No agent gave it anything to read."
        else:
            self._progress(Event("started", step.agent, step.agent))
            try:
                output, error = await self._read(step, reading), reading.gap
            except FgaError as failure:
                if step.model or step.vendor:
                    failure.hint = f"{failure.hint} To go back from {model}: `fga run {step.agent}`.".strip()
                if not isinstance(failure, CallError):
                    raise
                error = str(failure)
        inputs = await self._inputs(step)

        if output is not None:
            transcript = self._session.transcript(step.agent)
            transcript.clear()
            transcript.add(*reading.exchange)
            step.status = "done" if reading.paid else "cached"
        else:
            step.status = "failed" if step.dimensions or inputs else "skipped"
        selection = select_context(agent, self._dimensions(step), inputs, assigned=step.dimensions)
        step.previous_outputs = list(inputs)
        step.reasoning = selection.reasoning + ("; in the shared history" if step.shared_output else "")
        step.calls, step.answered_by = reading.calls, job.request.answerer(model)
        step.basis, step.recipe = digest(inputs), _recipe(agent, job.request.settings)
        step.removed_citations, step.warning = reading.removed_citations, f"{reading.warning} {reading.doubt}".strip()
        step.error = f"{error} {_RUNAWAY}".strip() if reading.has_run_away else error
        job.worked.add(step.agent)
        self._session.log_selection(step)
        # After a failure, the file of an earlier output stays: it may hold the user's own edits.
        job.commit({} if output is None else {names.output_path(step.agent): output + "\n"})

        parts = f" in {plural(len(step.calls), 'call')}" if len(step.calls) > 1 else ""
        outcome = f"{step.status}. {error}" if error else f"{'done' if reading.paid else 'reused'}{parts}"
        self._session.log(f"{step.agent}: {outcome}")
        return outcome

    async def _read(self, step: Step, reading: Reading) -> str:
        job, agent = self._job, reading.agent
        read = set(step.dimensions)
        unseen = [dimension for dimension in job.dimensions if dimension.id not in read]
        is_mixed = self._session.state.genres == [genres.MIXED]
        topics: list[Note] = [topic_list(job.dimensions)] if not agent.reads_source and (unseen or is_mixed) else []
        others = [unseen_topics(unseen)] if unseen and agent.reads_source and agent.cites else []

        async def earlier() -> list[Note]:
            inputs = await self._inputs(step)
            chosen = select_context(agent, (), inputs).previous_outputs
            return [*(Note(self._title(name), inputs[name], crc32(name.encode())) for name in chosen), *topics, *others]

        if self._session.info.workflow.strategy == "full" and not reading.model.quotes:
            inputs = await self._inputs(step)
            before = [each for each in self._steps.values() if each.agent in inputs]
            # A history is no use once an output in it has been edited, or was written outside it.
            if all(each.shared_output == digest(inputs[each.agent]) for each in before):
                with suppress(TooLongError):
                    output = await reading.after(before, step, topics)
                    step.shared_output = digest(output.strip())
                    return output
                raise CallError("The one history of --strategy full has outgrown the context limit.", IN_PARTS)
        return await reading.alone(job.passages(step.dimensions), earlier)

    def _brief(self, agent: Agent) -> Brief:
        """A writer whose pattern is the user's own gets no outline."""
        settings, since = self._job.request.settings, self._session.state.since
        if since and agent.name == FOLLOW_UP:
            return Brief(settings.language, carried=follow_up.listed(since, self._job.sources[0]))
        if not (agent.is_writer and is_built_in(agent.pattern)):
            return Brief(settings.language, topics=self._job.dimensions)
        chosen = [settings.outline] if settings.outline else self._session.state.genres or genres.PROSE
        words = report_length(sum(source.text.count(" ") for source in self._job.sources))
        outlines = [genres.outline(name, settings.outlines) for name in chosen]
        if since:
            outlines = [_CARRIED_SECTION.sub(lambda title: f"## New {title[1].lower()}", each) for each in outlines]
        carried = pattern_text("carried") if FOLLOW_UP in self._steps else ""
        shown = tuple(self._title(name) for name, step in self._steps.items() if step.named)
        return Brief(settings.language, tuple(outlines), words, carried, self._job.dimensions, shown)

    def _dimensions(self, step: Step) -> list[Dimension]:
        wanted = set(step.dimensions)
        return [dimension for dimension in self._job.dimensions if dimension.id in wanted]

    def _size(self, step: Step) -> int:
        return 0 if step.finished else sum(size(dimension.passages) for dimension in self._dimensions(step))

    def _title(self, name: str) -> str:
        return f"output of {self._titles[name] if self._steps[name].origin else name}"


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
