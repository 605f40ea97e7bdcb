"""Work in a session that is made first and run later: `session create`, `fga run` and an MCP chat."""

from pathlib import Path

from fga.agents import SYNTHESIS
from fga.analysis import follow_up, preflight, publishing
from fga.analysis.job import Job
from fga.analysis.lifecycle import analyze, complete, recording_failure, repeat, require_affordable
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.analysis.steps import execution
from fga.analysis.topics import find_topics
from fga.errors import InputError
from fga.settings import SHAPING
from fga.sources import Source
from fga.store.session import Session, serialization


async def create(request: Request, source: Source) -> Session:
    """A session with its topics, and no agent run yet."""
    preflight.check(request)
    job = Job.draft(request, [source])
    follow_up.prepare(job, source, None)
    with job.stored(current=True), recording_failure(job):
        await find_topics(job)
        job.session.state.status = "created"
        job.session.commit()
        return job.session


async def run(request: Request, session: Session, output: Path | None) -> Result:
    """Carry on in a session that is held for writing. A finished one that had no check gets one only if asked."""
    if not session.state.sources:
        raise InputError(f"Session {session.id} holds no document to analyze.", "Start with `fga analyze FILE`.")
    execution.expire(request, session)
    pending = [step.agent for step in session.state.steps if not step.finished and not step.origin]
    preflight.check(request, [*request.overrides.agents, *pending] or ([SYNTHESIS] if session.state.steps else []))
    workflow, chosen = session.info.workflow, request.settings.remembered()
    if request.overrides.agents:  # the other flags were for those agents alone
        kept = {key: value for key, value in workflow.settings.items() if key not in SHAPING}
        chosen = kept | {key: chosen[key] for key in SHAPING & chosen.keys()}
    workflow.settings = chosen
    if request.overrides.anything or pending:
        workflow.fingerprint = None
    if session.state.steps and not (pending or request.overrides.agents or session.state.review):
        request = request.with_settings(check=request.settings.check or "rules")
    job = Job(request, session)
    job.note_pattern_files()
    await require_affordable(job)
    publishing.prepare(request.settings, output)
    return await complete(job, output)


async def analyze_into(request: Request, name: str, source: Source, file: Path | None) -> Result:
    """Analyze a document in a session that has no input yet, or has not finished this one. Else in a new one."""
    preflight.check(request, source=source)
    if follow_up.has_taken(request, source, file):
        return await repeat(request, source, None)
    with request.store.edit(name, "analyze") as session:
        held = [each.text for each in serialization.verbatim_sources(session)]
        if not held or (held[0] == source.text and session.state.status != "complete"):
            execution.expire(request, session)
            session.info.workflow.settings = request.settings.remembered()
            masker = request.masker()
            job = Job(request, session, () if held else masker.sources([source]), masker)
            if not held:
                job.keep_input()
                follow_up.prepare(job, source, file)
            await require_affordable(job)
            return await complete(job, None)
    return await analyze(request, source, None, file=file, current=False)
