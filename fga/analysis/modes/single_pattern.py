"""Run one pattern as fabric would, in a session that has that one step and no topics to speak of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fga.analysis import lifecycle, preflight, topics
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.errors import InputError
from fga.readers import from_bytes, verbatim
from fga.sources import Source
from fga.store.session.schema import Step
from fga.text import printable, tokens


def request_for(pattern: str, options: Mapping[str, Any], preamble: str = "") -> Request:
    request = Request.of({"dry_run": False, **options, "agents": [pattern]}, may_start_store=False)
    if request.is_offline:
        raise InputError(f"{pattern} needs a model, and fga is offline.", "See `fga doctor`, or try `fga analyze`.")
    agent = request.catalogue[request.settings.agents[0]]
    if preamble and agent.template() is not None:
        raise InputError(f"{agent.name} has plugins, so it takes no context or strategy here.", "Use fabric for that.")
    if preamble or agent.origin == "workflow":  # the session keeps this form of it
        plain = {"preamble": preamble, "origin": "workflow", "cites": agent.origin == "built-in"}
        request.catalogue.defined[agent.name] = agent.model_copy(update=plain)
    preflight.check(request)
    return request


def source_of(request: Request, data: bytes, name: str) -> Source:
    """Text goes as it is, as it would with fabric. Only a document, or text that is too long, meets fga's readers."""
    agent, settings = request.catalogue[request.settings.agents[0]], request.settings
    room = request.pool.limits(request.model_for(agent)).configured - tokens(agent.pattern)
    source = verbatim(data, name, settings.encoding)
    if source and (agent.parts == "join" or source.tokens <= room):
        return source
    return from_bytes(data, name, settings.encoding)


async def apply(
    request: Request, sources: Sequence[Source], show: Callable[[str], None] | None, *, cite: bool, with_findings: bool
) -> Result:
    """The result's `text` is the pattern's output, with masked values put back: it is the user's own text.

    `show` gets as much of it as has come, again and again, if one call gives it.
    """
    [name] = request.settings.agents
    subject = topics.title_of(request.masker().source(sources[0]))
    label, check = request.settings.name or f"{name} {subject}", request.settings.check if cite else None
    request = request.with_settings(name=label, check=check)
    job = Job.draft(request, sources)
    read = topics.one_for_each_source(job)
    job.session.state.steps = [Step(agent=name, named=True, dimensions=read, rewrote=request.rewrites(name))]
    job.session.commit()
    await lifecycle.require_affordable(job)
    with job.stored(current=True):
        if show:
            job.listeners[name] = lambda start: show(job.masker.restore_so_far(printable(start)).strip())
        result = await lifecycle.complete(job, None, with_report=with_findings or cite)
    if result.status == "planned":
        return result
    text = result.outputs.get(name, "")
    if cite:
        from fga.replies.writing import write
        from fga.report.markdown import linked

        text = linked(write(job.checker.read(text, name, review=job.session.state.review).blocks), job.sources)
    return replace(result, report=None, text=job.masker.restore(text, secrets=True))
