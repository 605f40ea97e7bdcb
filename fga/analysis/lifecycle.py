"""The main job: store the input, find its topics, plan, run the agents, check and write the report."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePath

from fga.agents import SYNTHESIS
from fga.analysis import fabric_sessions, follow_up, planning, preflight, publishing, results
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.analysis.steps import edits, freshness
from fga.analysis.steps.execution import Execution
from fga.analysis.steps.report_check import check_report
from fga.analysis.topics import find_topics
from fga.engines import fabric
from fga.errors import FgaError, InputError
from fga.report import markdown
from fga.settings import SHAPING
from fga.sources import Source
from fga.store import masked, names, serialization
from fga.store.cache import Cache
from fga.store.session import Session
from fga.store.store import Store
from fga.text import plural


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
        return await _repeat(request, source, output)
    await request.pool.give_way()
    draft = drafted(request, [source], fingerprint or follow_up.fingerprint(request, source))
    follow_up.prepare(draft, source, file)
    await require_affordable(draft)
    publishing.prepare(request.settings, output)
    with storing(draft, current=current) as job:
        return await complete(job, output)


async def complete(job: Job, output: Path | None, *, with_report: bool = True) -> Result:
    """Do whatever a session still lacks. A report that is left out is made when somebody looks at it."""
    with _recording_failure(job):
        if not job.session.state.dimensions:
            await find_topics(job)
        planning.plan(job)
        await Execution(job).run()
        await check_report(job)
    await job.pool.give_way()
    return results.planned(job) if job.request.settings.dry_run else _report(job, output, with_report)


async def require_affordable(job: Job) -> None:
    """Refuse a plan that is over --max-cost or --max-total-tokens, before any call."""
    if job.pool.budget.wants_forecast:
        job.pool.budget.approve((await complete(job.rehearsal(), None)).usage)


async def create(request: Request, source: Source) -> Session:
    """A session with its topics, and no agent run yet."""
    preflight.check(request)
    draft = drafted(request, [source])
    follow_up.prepare(draft, source, None)
    with storing(draft, current=True) as job, _recording_failure(job):
        await find_topics(job)
        job.session.state.status = "created"
        job.session.commit()
        return job.session


async def run(request: Request, session: Session, output: Path | None) -> Result:
    """Carry on in a session that is held for writing. A finished one that had no check gets one only if asked."""
    if not session.state.sources:
        raise InputError(f"Session {session.id} holds no document to analyze.", "Start with `fga analyze FILE`.")
    freshness.expire(request, session)
    pending = [step.agent for step in session.state.steps if not step.finished and not step.origin]
    preflight.check(request, [*request.overrides.agents, *pending] or ([SYNTHESIS] if session.state.steps else []))
    workflow, chosen = session.info.workflow, request.settings.remembered()
    if request.overrides.agents:  # the other flags were for those agents alone
        kept = {key: value for key, value in workflow.settings.items() if key not in SHAPING}
        chosen = kept | {key: chosen[key] for key in SHAPING & chosen.keys()}
    workflow.settings = chosen
    _note_pattern_files(request, session)
    if request.overrides.anything or pending:
        workflow.fingerprint = None
    if session.state.steps and not (pending or request.overrides.agents or session.state.review):
        request = replace(request, settings=replace(request.settings, check=request.settings.check or "rules"))
    job = Job(request, session)
    await require_affordable(job)
    publishing.prepare(request.settings, output)
    return await complete(job, output)


async def analyze_into(request: Request, name: str, source: Source, file: Path | None) -> Result:
    """Analyze a document in a session that has no input yet, or has not finished this one. Else in a new one."""
    preflight.check(request, source=source)
    if follow_up.has_taken(request, source, file):
        return await _repeat(request, source, None)
    with request.store.edit(name, "analyze") as session:
        held = [each.text for each in serialization.verbatim_sources(session)]
        if not held or (held[0] == source.text and session.state.status != "complete"):
            freshness.expire(request, session)
            session.info.workflow.settings = request.settings.remembered()
            job = Job(request, session, () if held else [source])
            if not held:
                _give_input(job)
                follow_up.prepare(job, source, file)
            await require_affordable(job)
            return await complete(job, None)
    return await analyze(request, source, None, file=file, current=False)


async def reopen(request: Request, name: str, output: Path | None) -> Result:
    """Give again the result of a session that is known to fit, finishing it first if need be."""
    with request.store.edit(name, "analyze") as session:
        return await complete(Job(request, session), output)


async def _repeat(request: Request, source: Source, output: Path | None) -> Result:
    """For a document that the ledger has already: its report, if the session is still there."""
    said = f"{source.name} is in {request.settings.ledger} already, so nothing was sent or changed."
    request.pool.notice(f"{said} --no-cache reads it again.")
    name = request.pool.cache.session(follow_up.fingerprint(request, source) or "")
    if not name or request.settings.dry_run:
        return results.nothing_done(request, said)
    return await reopen(replace(request, settings=replace(request.settings, check="rules")), name, output)


def drafted(request: Request, sources: Sequence[Source], fingerprint: str | None = None) -> Job:
    """A job in a new session, which is still only in memory."""
    settings, masker = request.settings, request.masker()
    sources = masker.sources(sources)
    label = masker.without_secrets(settings.name or PurePath(sources[0].name).stem)
    draft = Session.draft(label, settings.remembered())
    draft.info.workflow.fingerprint, draft.info.workflow.fresh = fingerprint, settings.no_cache
    job = Job(request, draft, sources, masker)
    _give_input(job)
    return job


@contextmanager
def storing(job: Job, *, current: bool) -> Iterator[Job]:
    request, fingerprint = job.request, job.session.info.workflow.fingerprint
    if request.settings.no_save or request.settings.dry_run:
        yield job
        return
    with request.store.add(job.session, "analyze") as job.session:
        job.pool.cache.announce(job.session, [fingerprint] if fingerprint else [])
        if current:
            request.store.make_current(job.session.name)
        yield job


@contextmanager
def adding(store: Store, draft: Session, task: str) -> Iterator[Session]:
    """Store a draft that already has content, and make it current."""
    # Fabric's folder serves all of a user's stores, so a name in use there is taken too.
    with store.add(draft, task, taken=fabric.session_files().__contains__) as session:
        Cache(store).announce_all(session)
        store.make_current(session.name)
        yield session


def _give_input(job: Job) -> None:
    """Store the input, and the agents of a workflow file, so that `fga run` needs nothing else."""
    request, session = job.request, job.session
    session.state.may_hold_secrets = request.settings.mask == "off"
    for source in job.sources:
        session.log(f"created from {source.name}")
        if source.notice:
            job.pool.notice(source.notice)
    _note_pattern_files(request, session)
    own_agents = (each for each in request.catalogue.defined.values() if each.origin == "workflow")
    session.commit(serialization.agents_file(own_agents))
    serialization.save_sources(session, job.sources, are_masked=not session.state.may_hold_secrets)


def _note_pattern_files(request: Request, session: Session) -> None:
    root, files = request.store.root.resolve(), request.catalogue.pattern_files
    session.info.workflow.pattern_files |= {name: os.path.relpath(path, root) for name, path in files.items()}


@contextmanager
def _recording_failure(job: Job) -> Iterator[None]:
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


def _conclude(job: Job) -> None:
    state = job.session.state
    for step in state.steps:
        if step.warning and step.agent not in job.worked:
            job.pool.notice(step.warning)
        elif doubts := [job.doubts[key] for key in step.calls if key in job.doubts]:
            step.warning = f"{step.warning} {doubts[0]}".strip()
        if job.runaways.intersection(step.calls):
            step.error = f"{step.error} A reply loops and looks cut off. --no-cache asks again.".strip()
    is_whole = all(step.finished and not step.error for step in state.steps)  # a finished step may lack a part
    state.status = "complete" if is_whole else "partial" if any(step.finished for step in state.steps) else "failed"
    job.session.info.workflow.fresh &= not is_whole
    job.session.log(f"{state.status}: {plural(job.usage.calls, 'call')} sent, {job.usage.cached} reused")


def _report(job: Job, output: Path | None, is_wanted: bool) -> Result:
    _conclude(job)
    if output or job.session.tree.folder:  # or else the page is the only place for a rewritten text
        for step in (each for each in job.session.state.steps if each.agent in job.worked):
            step.rewrote = job.request.rewrites(step.agent)
    shown = masked.for_display(job.session, job.masker)
    if not is_wanted:
        job.session.commit()
        fabric_sessions.derive(job.session, job.masker)
        return results.finished(job, shown)
    report = job.report()
    text = markdown.page(report)
    has_result = job.session.state.status != "failed"  # or else every earlier report stays as it is
    edits.commit(job, {names.REPORT: text} if has_result or names.REPORT not in job.session.info.files else {})
    fabric_sessions.derive(job.session, job.masker)
    path = publishing.publish(job, shown, report, text, output) if has_result else None
    follow_up.conclude(job, report)
    return replace(results.finished(job, shown), report=path, text=text, **report.checked)
