"""Find the session that a question belongs to. Questions about the same files share one, which has no copy of them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from fga.analysis import drafts
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.asking import answering, coverage
from fga.asking.answering import Answer, Question
from fga.asking.coverage import Readable
from fga.asking.followed_files import Followed
from fga.concurrency import aside
from fga.errors import InputError
from fga.events import Progress
from fga.masking import Masker
from fga.sources import Source
from fga.store import ledger_path
from fga.store.cache import Cache
from fga.store.session import Session
from fga.store.store import Store
from fga.text import digest


@dataclass(frozen=True)
class Subject:
    """What a question is about: one of the first three, or with none of them the current session."""

    ref: str | None = None
    paths: tuple[Path, ...] = ()
    source: Source | None = None
    """Text that cannot be read a second time, as from a pipe."""
    make_current: bool = False
    confined_to: Path | None = None
    """No file outside this folder is read, by any link or on any session's word."""


async def ask(question: Question, subject: Subject, options: Mapping[str, Any], progress: Progress | None) -> Answer:
    if sum(map(bool, (subject.ref, subject.paths, subject.source))) > 1:
        raise InputError("A question is about files, a piped text or a session, and not several of them.", "Give one.")
    if not (subject.paths or subject.source):
        ledger = ledger_path.known(options)
        if not ledger or subject.ref or Store.nearest(options.get("cache_dir")).session_names():
            return await _about_session(question, subject, options, progress, ledger)
        subject = replace(subject, paths=(ledger,))  # it has outlived every session
    ledger = Path(options["ledger"]) if options.get("ledger") else None
    if question.agent:
        raise InputError("An agent can be asked only about an analyzed session.", "Leave out the agent or the input.")
    source, paths = subject.source, tuple(map(os.path.abspath, subject.paths))
    fingerprint = digest("ask", source.name, source.text) if source else digest("ask", sorted(map(ascii, set(paths))))
    request = _as_private_as_before({**options, "dry_run": False}, fingerprint)
    request = request.telling(progress)
    if source:
        new = drafts.storing(drafts.drafted(request, [source], fingerprint), current=False)
        with _continued(request, request.masker(), fingerprint, new, subject.make_current) as job:
            if not job.session.state.steps:
                job.session.state.status = "created"
            return await answering.answer(job, question, coverage.of_session(job, None), ledger)

    settings, masker = request.settings, request.masker()
    if missing := next((path for path in subject.paths if not os.path.exists(path)), None):
        raise InputError(f"There is no {missing}.", "Check the path, and put the question in quotes.")
    followed = Followed(paths, settings.encoding, settings.every_line)
    sources = await aside(partial(followed.read, request.store, subject.confined_to, masker, request.pool.notice))
    label = masker.without_secrets(", ".join(Path(each).name for each in followed.paths[:3]))
    draft = Session.draft(label, settings.remembered())
    draft.state.status, draft.state.engine = "complete", request.engine.name
    draft.info.workflow.fingerprint = fingerprint
    new = drafts.storing(Job(request, draft, masker=masker), current=False)
    with _continued(request, masker, fingerprint, new, subject.make_current) as job:
        followed.keep_in(job.session)
        return await answering.answer(job, question, list(map(Readable, sources)), ledger)


def _as_private_as_before(options: Mapping[str, Any], fingerprint: str) -> Request:
    """A session keeps --mask personal, also when it is found by its files: its earlier turns are sent again."""
    request = Request.of(options)
    if options.get("mask") or not (name := Cache(request.store).session(fingerprint)):
        return request
    kept = request.store.open(name).info.workflow.settings
    if kept.get("mask") != "personal":
        return request
    terms = dict.fromkeys([*kept.get("mask_terms", ()), *request.settings.mask_terms])
    return Request.of({**options, "mask": "personal", "mask_terms": list(terms)})


async def _about_session(
    question: Question, subject: Subject, options: Mapping[str, Any], progress: Progress | None, ledger: Path | None
) -> Answer:
    store = Store.nearest(options.get("cache_dir"))
    with store.edit(subject.ref, "ask") as session:
        request = Request.of({**options, "cache_dir": store.root.parent}, session)
        job = Job(request.telling(progress), session)
        if job.sources:
            if options.get("every_line") and any(source.is_digest for source in job.sources):
                job.pool.notice("This session has only the log's digest. To read every line, name the file.")
            items = coverage.of_session(job, answering.step_named(job, question.agent))
        elif followed := Followed.by(session):
            followed = replace(followed, every_line=followed.every_line or request.settings.every_line)
            sources = await aside(partial(followed.read, store, subject.confined_to, job.masker, job.pool.notice))
            items = list(map(Readable, sources))
        else:
            raise InputError(f"Session {session.id} has no input.", 'Name some: fga ask "..." FILE')
        return await answering.answer(job, question, items, ledger)


@contextmanager
def _continued(
    request: Request, masker: Masker, fingerprint: str, new: AbstractContextManager[Job], use: bool
) -> Iterator[Job]:
    """A job in the session that has this fingerprint, which takes on the request's settings, else the new one."""
    with ExitStack() as stack:
        if name := not request.settings.no_save and request.pool.cache.session(fingerprint):
            session = stack.enter_context(request.store.edit(name, "ask"))
            session.info.workflow.settings, session.state.engine = request.settings.remembered(), request.engine.name
            job = Job(request, session, masker=masker)
        else:
            job = stack.enter_context(new)
        if use and job.session.tree.folder:
            request.store.make_current(job.session.name)
        yield job
