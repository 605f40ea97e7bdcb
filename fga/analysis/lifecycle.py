"""The main job: store the input, find its topics, plan, run the agents and write the report."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from fga.agents import SYNTHESIS
from fga.analysis import fabric_sessions, freshness, planning, preflight, results
from fga.analysis.execution import Execution
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.analysis.topics import find_topics
from fga.calls.account import Account
from fga.engines import fabric
from fga.errors import FgaError, InputError
from fga.report import markdown, output_folder
from fga.settings import SHAPING
from fga.sources import Source
from fga.store import names, serialization
from fga.store.cache import Cache
from fga.store.session import Session
from fga.store.store import Store


async def analyze(
    request: Request,
    account: Account,
    source: Source,
    output: Path | None,
    *,
    current: bool = True,
    fingerprint: str | None = None,
) -> Result:
    """Analyze one document in a new session."""
    preflight.check(request, source=source)
    if output and not request.settings.dry_run:
        output_folder.prepare(output)
    with new_session(request, account, source, current=current, fingerprint=fingerprint) as job:
        return await complete(job, output)


async def complete(job: Job, output: Path | None) -> Result:
    """Do whatever a session still lacks."""
    with _recording_failure(job.session):
        if not job.session.state.dimensions:
            await find_topics(job)
        planning.plan(job)
        await Execution(job).run()
    if job.request.settings.dry_run:
        return results.planned(job)
    report = _write_report(job)
    fabric_sessions.derive(job.session)
    return results.finished(job, report, _publish(job, report, output))


async def create(request: Request, account: Account, source: Source) -> Session:
    """A session with its topics, and no agent run yet."""
    preflight.check(request)
    with new_session(request, account, source, current=True) as job, _recording_failure(job.session):
        await find_topics(job)
        job.session.state.status = "created"
        job.session.commit()
        return job.session


async def run(request: Request, account: Account, session: Session, output: Path | None) -> Result:
    """Carry on in a session that is held for writing."""
    if not session.state.sources:
        raise InputError(f"Session {session.id} has no input yet.", "Start with `fga analyze FILE`.")
    freshness.expire(request, session)
    pending = [step.agent for step in session.state.steps if not step.finished and not step.origin]
    preflight.check(request, [*request.overrides.agents, *pending] or ([SYNTHESIS] if session.state.steps else []))
    if output:
        output_folder.prepare(output)
    workflow, chosen = session.info.workflow, request.settings.remembered()
    if request.overrides.agents:  # the other flags were for those agents alone
        kept = {key: value for key, value in workflow.settings.items() if key not in SHAPING}
        chosen = kept | {key: chosen[key] for key in SHAPING & chosen.keys()}
    workflow.settings = chosen
    if request.overrides.anything or pending:
        workflow.fingerprint = None
    return await complete(Job(request, account, session), output)


async def analyze_into(request: Request, account: Account, name: str, source: Source) -> Result:
    """Analyze a document in a session that has no input yet, or has not finished this one. Else in a new one."""
    preflight.check(request, source=source)
    with request.store.edit(name, "analyze") as session:
        held = [each.text for each in serialization.load_sources(session)]
        if not held or (held == [source.text] and session.state.status != "complete"):
            freshness.expire(request, session)
            session.info.workflow.settings = request.settings.remembered()
            if not held:
                _give_input(request, account, session, source)
            return await complete(Job(request, account, session), None)
    return await analyze(request, account, source, None, current=False)


async def reopen(request: Request, account: Account, name: str, output: Path | None) -> Result:
    """Give again the result of a session that is known to fit, finishing it first if need be."""
    with request.store.edit(name, "analyze") as session:
        return await complete(Job(request, account, session), output)


@contextmanager
def new_session(
    request: Request, account: Account, source: Source, *, current: bool, fingerprint: str | None = None
) -> Iterator[Job]:
    settings = request.settings
    draft = Session.draft(settings.name or PurePath(source.name).stem, settings.remembered())
    draft.info.workflow.fingerprint, draft.info.workflow.fresh = fingerprint, settings.no_cache
    _give_input(request, account, draft, source)
    if settings.no_save or settings.dry_run:
        yield Job(request, account, draft, source)
        return
    with request.store.add(draft, "analyze") as session:
        account.cache.announce(session, [fingerprint] if fingerprint else [])
        if current:
            request.store.make_current(session.name)
        yield Job(request, account, session, source)


@contextmanager
def adding(store: Store, draft: Session, task: str) -> Iterator[Session]:
    """Store a draft that already has content, and make it current."""
    # Fabric's folder serves all of a user's stores, so a name in use there is taken too.
    with store.add(draft, task, taken=fabric.session_files().__contains__) as session:
        Cache(store).announce_all(session)
        store.make_current(session.name)
        yield session


def _give_input(request: Request, account: Account, session: Session, source: Source) -> None:
    """Store the input, and the agents of a workflow file, so that `fga run` needs nothing else."""
    if source.notice:
        account.notice(source.notice)
    session.log(f"created from {source.name}")
    catalogue, root = request.catalogue, request.store.root.resolve()
    session.info.workflow.pattern_files = {
        name: os.path.relpath(path, root) for name, path in catalogue.pattern_files.items()
    }
    session.commit(serialization.agents_file(each for each in catalogue.defined.values() if each.origin == "workflow"))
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
    outputs = {f"results/{agent}.md": f"{text}\n" for agent, text in job.session.outputs().items()}
    for moved in output_folder.publish(output, {names.REPORT: report} | outputs):
        job.account.notice(f"A file that fga did not write was in the way. It is now {moved}.")
    return output.absolute() / names.REPORT
