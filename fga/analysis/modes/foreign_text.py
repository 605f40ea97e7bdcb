"""Check a text that fga did not write, in a session whose one output is that text."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from textwrap import dedent
from typing import Any

from fga.analysis import lifecycle, preflight, publishing, topics
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.errors import InputError
from fga.readers import folders
from fga.replies.places import unwrapped
from fga.replies.writing import citation
from fga.report.output_files import wrote
from fga.sources import Source
from fga.store import names
from fga.store.session.schema import Step
from fga.text import regex

AGENT = "checked_text"
_BULLET = regex(r"(?m)^([ \t]*)[•◦▪‣·●○■–][ \t]*")
_LINE = regex(r"(?m)^([^|\n]*\S)[ \t]*\n(?![ \t]*(?:[a-z]|[-=]{3}|$)|.*\|)")
_TIME = regex(r"[\[(]((?:\d\d?:)?\d\d?:\d\d)[\])](?!\()")
_WRAPPED = range(60, 121)
"""The lengths at which editors and mail programs wrap lines."""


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
    say = request.pool.notice
    found = folders.find(paths, [request.store.root], lambda each: each.resolve() == own or wrote(each), say)
    preflight.spare_inputs(settings.report, (each.path for each in found))
    for path in (each.path for each in found if each.leads_outside):
        say(f"Left out {path}, a link to something outside the folder.")
    inside = [each for each in found if not each.leads_outside] or found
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


def as_markdown(text: str, sources: Sequence[Source]) -> str:
    text = _BULLET.sub(r"\1- ", dedent(unwrapped(text)))
    is_wrapped = max(map(len, text.split("\n"))) in _WRAPPED

    def parted(line: re.Match[str]) -> str:
        runs_on = is_wrapped and len(line[1]) in _WRAPPED and line[1][-1] not in ".!?:"
        return line[0] if runs_on else f"{line[1]}\n\n"

    text = _LINE.sub(parted, text)
    timed = [source for source in sources if source.mark(0)[1].count(":") == 2]
    return _TIME.sub(lambda time: _cited(time, timed[0]), text) if len(timed) == 1 else text


def _cited(time: re.Match[str], recording: Source) -> str:
    """A recap's `(4:38)` cites the turn that is being spoken then. After the last turn, it is a time of day."""
    labels = sorted(label for _, label in recording.marks)
    wanted = ":".join(part.zfill(2) for part in f"0:{time[1]}".split(":")[-3:])
    index = bisect_right(labels, wanted)
    return citation(f"{recording.name} {labels[index - 1]}") if index and wanted[:5] <= labels[-1][:5] else time[0]
