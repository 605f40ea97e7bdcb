"""The main job: create a session, fill it with topics, run the agents through the cache, check and report."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fga.analysis import fabric_sessions, follow_up, planning, preflight, publishing, results
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.analysis.steps.execution import Execution
from fga.analysis.topics import find_topics
from fga.checks.verdicts import Review
from fga.errors import FgaError
from fga.sources import Source


async def analyze(
    request: Request,
    source: Source,
    output: Path | None,
    *,
    file: Path | None = None,
    current: bool = True,
    fingerprint: str | None = None,
) -> Result:
    """Analyze one document in a new session."""
    preflight.check(request, source=source)
    if follow_up.has_taken(request, source, file):
        return await repeat(request, source, output)
    job = Job.draft(request, [source], fingerprint or follow_up.fingerprint(request, source))
    follow_up.prepare(job, source, file)
    await require_affordable(job)
    publishing.prepare(request.settings, output)
    with job.stored(current=current):
        return await complete(job, output)


async def complete(job: Job, output: Path | None, *, with_report: bool = True) -> Result:
    """Do whatever a session still lacks. A report that is left out is made when somebody looks at it."""
    with recording_failure(job):
        if not job.session.state.dimensions:
            await find_topics(job)
        planning.plan(job)
        await Execution(job).run()
        await _check(job)
    return results.planned(job) if job.request.settings.dry_run else publishing.finish(job, output, with_report)


async def require_affordable(job: Job) -> None:
    """Refuse a plan that is over --max-cost or --max-total-tokens, before any call."""
    if job.pool.budget.wants_forecast:
        job.pool.budget.approve((await complete(job.rehearsal(), None)).usage)


async def reopen(request: Request, name: str, output: Path | None) -> Result:
    """Give again the result of a session that is known to fit, finishing it first if need be."""
    with request.store.edit(name, "analyze") as session:
        return await complete(Job(request, session), output)


async def repeat(request: Request, source: Source, output: Path | None) -> Result:
    """For a document that the ledger has already: its report, if the session is still there."""
    said = f"{source.name} is in {request.settings.ledger} already, so nothing was sent or changed."
    request.pool.notice(f"{said} --no-cache reads it again.")
    name = request.pool.cache.session(follow_up.fingerprint(request, source) or "")
    if not name or request.settings.dry_run:
        return results.nothing_done(request, said)
    return await reopen(request.with_settings(check="rules"), name, output)


async def _check(job: Job) -> None:
    state = job.session.state
    if job.wants_check:
        from fga.analysis.steps.checking import check_report  # late, as a plain pipe needs none of it

        await check_report(job)
    elif job.worked or not state.review:
        is_denied = job.request.is_offline and (job.request.settings.check == "model" or state.foreign)
        problem = "Meaning was not checked: that takes a model, and fga is offline."
        state.review = Review(problem=problem) if is_denied else None


@contextmanager
def recording_failure(job: Job) -> Iterator[None]:
    session = job.session
    try:
        yield
    except BaseException as error:
        with suppress(OSError):  # the disk may be what failed
            if isinstance(error, FgaError):
                session.log(f"stopped: {error}")
                session.state.status = "failed"
                session.commit()
            fabric_sessions.derive(session, job.masker)
        raise
