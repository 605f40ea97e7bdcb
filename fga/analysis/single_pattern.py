"""Run one pattern as fabric would, in a session that has that one step and no topics to speak of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from fga.analysis import lifecycle, preflight
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.calls.account import Account
from fga.calls.limits import Limits
from fga.checks.checker import Checker
from fga.dimensions import GENERAL, Dimension
from fga.errors import InputError
from fga.replies.writing import write
from fga.report.markdown import linked
from fga.sources import Source, cut, from_bytes
from fga.sources.loading import verbatim
from fga.store import location, serialization
from fga.store.schema import Step
from fga.store.store import Store
from fga.text import shorten, tokens


def request_for(pattern: str, options: Mapping[str, Any], preamble: str = "") -> Request:
    """The session goes to a store that exists, else to the user's own: never to a new one in this folder."""
    request = Request.of({"dry_run": False, **options, "agents": [pattern]})
    if request.is_offline:
        raise InputError(f"{pattern} needs a model, and fga is offline.", "See `fga doctor`, or try `fga analyze`.")
    agent = request.catalogue[request.settings.agents[0]]
    if preamble and agent.template() is not None:
        raise InputError(f"{agent.name} has plugins, so it takes no context or strategy here.", "Use fabric for that.")
    if preamble or agent.origin == "workflow":  # the session keeps this form of it
        plain = {"preamble": preamble, "origin": "workflow", "cites": agent.origin == "built-in"}
        request.catalogue.defined[agent.name] = agent.model_copy(update=plain)
    preflight.check(request)
    return replace(request, store=Store(location.nearest(request.settings.cache_dir)))


def source_of(request: Request, data: bytes, name: str) -> Source:
    """Text goes as it is, as it would with fabric. Only a document, or text that is too long, meets fga's readers."""
    agent, settings = request.catalogue[request.settings.agents[0]], request.settings
    room = Limits(settings.tpm).configured(request.model_for(agent)) - tokens(agent.pattern)
    source = verbatim(data, name, settings.encoding)
    if source and (agent.parts == "join" or source.tokens <= room):
        return source
    return from_bytes(data, name, settings.encoding)


async def apply(
    request: Request, account: Account, sources: Sequence[Source], *, cite: bool, with_findings: bool
) -> Result:
    """The result's `text` is the pattern's output, with masked values put back: it is the user's own text."""
    [name] = request.settings.agents
    subject = _title(request.masker().source(sources[0]))
    request = replace(request, settings=replace(request.settings, name=request.settings.name or f"{name} {subject}"))
    draft = lifecycle.drafted(request, account, sources)
    _plan(draft, name)
    await lifecycle.require_affordable(draft)
    with lifecycle.storing(draft, current=True) as job:
        result = await lifecycle.complete(job, None, with_report=with_findings)
    if result.status == "planned":
        return result
    text = result.outputs.get(name, "")
    if cite:
        text = linked(write(Checker(job.sources).read(text, name).blocks), job.sources)
    return replace(result, report=None, text=job.masker.restore(text, secrets=True))


def _plan(job: Job, agent: str) -> None:
    job.dimensions = [
        Dimension(f"dim{number}", _title(source), GENERAL, passages=tuple(cut(source)))
        for number, source in enumerate(job.sources, 1)
    ]
    state = job.session.state
    state.extractor = "lexical"
    read = [each.id for each in job.dimensions]
    state.steps = [Step(agent=agent, named=True, dimensions=read, rewrote=job.request.rewrites(agent))]
    serialization.save_dimensions(job.session, job.dimensions)


def _title(source: Source) -> str:
    """What a person would know it by. Piped text has no name, so its first words stand in."""
    if source.title or source.name != "stdin":
        return source.title or PurePath(source.name).stem
    return shorten(source.text[:500].lstrip("#*->\n "), 50)
