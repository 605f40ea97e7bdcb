"""A new session: made in memory with its input, and stored only once nothing stands in its way."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath

from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.engines import fabric
from fga.sources import Source
from fga.store.cache import Cache
from fga.store.session import Session, serialization
from fga.store.store import Store


def drafted(request: Request, sources: Sequence[Source], fingerprint: str | None = None) -> Job:
    """A job in a new session, which is still only in memory."""
    settings, masker = request.settings, request.masker()
    sources = masker.sources(sources)
    label = masker.without_secrets(settings.name or PurePath(sources[0].name).stem)
    draft = Session.draft(label, settings.remembered())
    draft.info.workflow.fingerprint, draft.info.workflow.fresh = fingerprint, settings.no_cache
    job = Job(request, draft, sources, masker)
    give_input(job)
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


def give_input(job: Job) -> None:
    """Store the input, and the agents of a workflow file, so that `fga run` needs nothing else."""
    request, session = job.request, job.session
    session.state.may_hold_secrets = request.settings.mask == "off"
    for source in job.sources:
        session.log(f"created from {source.name}")
        if source.notice:
            job.pool.notice(source.notice)
    note_pattern_files(request, session)
    own_agents = (each for each in request.catalogue.defined.values() if each.origin == "workflow")
    session.commit(serialization.agents_file(own_agents))
    serialization.save_sources(session, job.sources, are_masked=not session.state.may_hold_secrets)


def note_pattern_files(request: Request, session: Session) -> None:
    root, files = request.store.root.resolve(), request.catalogue.pattern_files
    session.info.workflow.pattern_files |= {name: os.path.relpath(path, root) for name, path in files.items()}
