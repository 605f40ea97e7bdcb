"""The main job: create, populate, route, select, execute, cache, synthesize."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from fga.agents import SYNTHESIS
from fga.analysis import fabric_sessions, planning, preflight, summary
from fga.analysis.execution import Execution
from fga.analysis.job import Job
from fga.analysis.request import Runtime
from fga.analysis.results import Result
from fga.analysis.topics import populate
from fga.errors import FgaError, InputError
from fga.report import markdown, output_folder
from fga.sources import Source
from fga.store import names, serialization
from fga.store.session import Session


async def analyze(
    runtime: Runtime, source: Source, output: Path | None, *, current: bool = True, fingerprint: str | None = None
) -> Result:
    """Analyze one document in a new session."""
    preflight.check(runtime, source=source)
    if output and not runtime.settings.dry_run:
        output_folder.prepare(output)
    with _new_session(runtime, source, current=current, fingerprint=fingerprint) as session:
        return await complete(Job(runtime, session, [source]), output)


async def complete(job: Job, output: Path | None, named: Sequence[str] = ()) -> Result:
    """Do whatever a session still lacks, and run the `named` agents again."""
    with _recording_failure(job.session):
        if not job.session.state.dimensions:
            await populate(job)
        planning.plan(job, named)
        await Execution(job).run()
    if job.runtime.settings.dry_run:
        return summary.planned(job)
    report = _write_report(job)
    fabric_sessions.derive(job.session)
    return summary.finished(job, report, _publish(job, report, output))


async def create(runtime: Runtime, source: Source) -> Session:
    """A session with its dimensions, and no agent run yet."""
    preflight.check(runtime)
    with _new_session(runtime, source, current=True) as session, _recording_failure(session):
        await populate(Job(runtime, session, [source]))
        session.state.status = "created"
        session.commit()
        return session


async def run(runtime: Runtime, session: Session, named: Sequence[str], output: Path | None) -> Result:
    """Carry on in a session that is held for writing."""
    if not session.state.sources:
        raise InputError(f"Session {session.id} has no input yet.", "Start with `fga analyze FILE`.")
    if not named:
        planning.reconsider(runtime, session.state.steps)
        session.info.workflow.settings = runtime.settings.remembered()
    pending = [step.agent for step in session.state.steps if not step.finished and not step.origin]
    preflight.check(runtime, [*named, *pending] or ([SYNTHESIS] if session.state.steps else []))
    if output:
        output_folder.prepare(output)
    if named or runtime.flags.keys() - {"cache_dir", "output"}:
        session.info.workflow.fingerprint = None
    return await complete(Job(runtime, session), output, named)


async def fill(runtime: Runtime, name: str, source: Source) -> Result:
    """Analyze a document in a session that has no input yet, or has not finished this one. Else in a new one."""
    preflight.check(runtime, source=source)
    with runtime.store.edit(name, "analyze") as session:
        held = [each.text for each in serialization.load_sources(session)]
        if not held or (held == [source.text] and session.state.status != "complete"):
            session.info.workflow.settings = runtime.settings.remembered()
            if not held:
                _give_input(runtime, session, source)
            return await complete(Job(runtime, session), None)
    return await analyze(runtime, source, None, current=False)


async def reopen(runtime: Runtime, name: str, output: Path | None) -> Result:
    """Give again the result of a session that is known to fit, finishing it first if need be."""
    with runtime.store.edit(name, "analyze") as session:
        return await complete(Job(runtime, session), output)


@contextmanager
def _new_session(
    runtime: Runtime, source: Source, *, current: bool, fingerprint: str | None = None
) -> Iterator[Session]:
    settings = runtime.settings
    draft = Session.draft(settings.name or PurePath(source.name).stem, settings.remembered())
    draft.info.workflow.fingerprint, draft.info.workflow.fresh = fingerprint, settings.no_cache
    _give_input(runtime, draft, source)
    if settings.no_save or settings.dry_run:
        yield draft
        return
    with runtime.store.add(draft, "analyze") as session:
        runtime.cache.announce(session, [fingerprint] if fingerprint else [])
        if current:
            runtime.store.make_current(session.name)
        yield session


def _give_input(runtime: Runtime, session: Session, source: Source) -> None:
    """Store the input, and the agents of a workflow file, so that `fga run` needs nothing else."""
    if source.notice:
        runtime.notice(source.notice)
    session.log(f"created from {source.name}")
    session.commit(
        serialization.agents_file(each for each in runtime.catalogue.defined.values() if each.origin == "workflow")
    )
    serialization.save_sources(session, [source])


@contextmanager
def _recording_failure(session: Session) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        with suppress(OSError):  # the disk may be what failed
            if isinstance(error, FgaError):
                session.log(f"stopped: {error}")
                session.state.status = "failed"
                session.commit()
            fabric_sessions.derive(session)
        raise


def _write_report(job: Job) -> str:
    state = job.session.state
    finished = [step.finished for step in state.steps]
    state.status = "complete" if all(finished) else "partial" if any(finished) else "failed"
    job.session.info.workflow.fresh &= not all(finished)
    report = markdown.render(job.session, job.sources, job.dimensions)
    job.session.log(f"{state.status}: {job.usage.calls} calls sent, {job.usage.cached} reused")
    job.session.commit({names.REPORT: report})
    return report


def _publish(job: Job, report: str, output: Path | None) -> Path | None:
    """Write the output folder, if there is one. Returns where the report is."""
    if not output:
        return job.session.tree.folder and job.session.tree.folder / names.REPORT
    for moved in output_folder.publish(output, summary.files(report, job.session.outputs())):
        job.runtime.notice(f"A file that fga did not write was in the way. It is now {moved}.")
    return output.absolute() / names.REPORT
