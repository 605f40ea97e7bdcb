"""Check a text that fga did not write, in a session whose one output is that text."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from fga.analysis import lifecycle, preflight, publishing, topics
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.errors import InputError
from fga.readers import folders
from fga.replies.foreign import as_markdown
from fga.report import output_files
from fga.sources import Source
from fga.store import names
from fga.store.session.schema import Step

AGENT = "checked_text"


def request_for(options: Mapping[str, Any]) -> Request:
    request = Request.of({**options, "agents": []}, may_start_store=False)
    preflight.check_checker(request)
    return request


def sources_at(request: Request, paths: Sequence[Path], summary: Path | None) -> list[Source]:
    """The files named, and those in the folders named other than the summary."""
    if not paths:
        return []
    settings, own = request.settings, summary and summary.resolve()
    if any(path.resolve() == own for path in paths):
        raise InputError(f"{summary} is no source for itself.", "Name the summary first, and then what it is about.")
    found = folders.find(paths, [request.store.root], lambda path: path.resolve() == own or output_files.wrote(path))
    preflight.spare_inputs(settings.report, (each.path for each in found.documents))
    outside = [
        f"Left out {each.path}, a link to something outside the folder."
        for each in found.documents
        if each.leads_outside
    ]
    for notice in filter(None, [found.notice, *outside]):
        request.pool.notice(notice)
    inside = [each for each in found.documents if not each.leads_outside] or found.documents
    return [each.read(settings.encoding, every_line=settings.every_line) for each in inside]


async def check(request: Request, summary: Source, sources: Sequence[Source], *, current: bool) -> Result:
    label = request.settings.name or f"check {PurePath(summary.name).stem}"
    request = request.with_settings(name=label)
    job = Job.draft(request, sources)
    summary, state = job.masker.source(summary), job.session.state
    topic_ids = topics.one_for_each_source(job)
    state.steps = [Step(agent=AGENT, status="done", dimensions=topic_ids, origin=summary.name, is_foreign=True)]
    state.engine = request.engine.name
    job.session.commit({names.output_path(AGENT): as_markdown(summary.text, job.sources) + "\n"})
    if not job.report().findings:
        raise InputError(f"{summary.name} has no statement to check.", "Headings and code are not claims.")
    if summary.notice:
        job.warn(summary.notice)
    publishing.prepare(request.settings, None)
    with job.stored(current=current):
        return await lifecycle.complete(job, None)
