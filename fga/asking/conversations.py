"""Find the session that a question belongs to. Questions about the same files share one, which has no copy of them."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote, unquote_to_bytes

import orjson

from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.asking import answering
from fga.asking.answering import Answer, Question
from fga.concurrency import aside
from fga.errors import InputError
from fga.events import Progress
from fga.folders import write_atomically
from fga.ledger.dates import dating
from fga.masking import Masker
from fga.readers import folders
from fga.report.output_files import wrote
from fga.sources import Source
from fga.store import ledger_path, names
from fga.store.cache import Cache
from fga.store.session import Session
from fga.store.store import Store
from fga.text import digest, plural, shorten


@dataclass(frozen=True)
class Followed:
    """The files that a session's questions are about. They are read afresh for each question."""

    paths: tuple[str, ...]
    encoding: str | None
    every_line: bool

    @classmethod
    def by(cls, session: Session) -> Self | None:
        """The list is signed, and stays out of archives, so a stranger's session cannot make fga read a file."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            kept = dict(orjson.loads(Path(session.tree.folder or "", names.FOLLOWED).read_bytes()))
            if session.signer.check(kept) == "verified" and kept["session"] == session.name:
                paths = tuple(os.fsdecode(unquote_to_bytes(each)) for each in kept["paths"])
                return cls(paths, kept["encoding"], kept["every_line"])
        return None

    def keep_in(self, session: Session) -> None:
        if session.tree.folder:
            paths = [quote(os.fsencode(each)) for each in self.paths]  # a path need not be Unicode
            kept = vars(self) | {"paths": paths, "session": session.name}
            write_atomically(session.tree.folder / names.FOLLOWED, session.signer.seal(kept))

    def read(self, store: Store, confined_to: Path | None, masker: Masker, say: Callable[[str], None]) -> list[Source]:
        """Oldest first. A secret that one file gives away is masked in all."""

        def is_outside(path: Path) -> bool:
            return confined_to is not None and not Path(os.path.realpath(path)).is_relative_to(confined_to)

        paths, sources, faults = list(map(Path, self.paths)), [], []
        if any(map(is_outside, paths)):
            raise InputError("Those files are not inside the project folder.", "Ask about them in a terminal.")
        for document in folders.find(paths, [store.root], lambda path: is_outside(path) or wrote(path), say):
            try:
                source = document.read(self.encoding, every_line=self.every_line, alone=bool(confined_to))
                sources.append(replace(source, date=dating(source, document.path, None)[0]))
            except InputError as error:
                faults.append(error)
        if not sources:
            raise faults[0]
        safe = masker.sources(sources)
        causes = shorten(" ".join(each.message for each in faults), 600)
        left_out = causes and f"Left out {plural(len(faults), 'file')}. {causes}"
        for notice in filter(None, [left_out, *(each.notice for each in sources[:3])]):
            say(masker.without_secrets(notice))
        return sorted(safe, key=lambda source: (source.date, source.name))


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
    request = _as_private_as_before({**options, "dry_run": False}, fingerprint).telling(progress)
    settings, masker = request.settings, request.masker()
    followed = Followed(paths, settings.encoding, settings.every_line)
    if missing := next((path for path in subject.paths if not os.path.exists(path)), None):
        raise InputError(f"There is no {missing}.", "Check the path, and put the question in quotes.")
    if source:
        files, job = [], Job.draft(request, [source], fingerprint)
    else:
        files = await aside(partial(followed.read, request.store, subject.confined_to, masker, request.pool.notice))
        label = masker.without_secrets(", ".join(Path(each).name for each in paths[:3]))
        job = Job(request, Session.draft(label, settings.remembered()), masker=masker)
        job.session.state.status, job.session.state.engine = "complete", request.engine.name
        job.session.info.workflow.fingerprint = fingerprint
    with ExitStack() as stack:
        if name := not settings.no_save and request.pool.cache.session(fingerprint):
            session = stack.enter_context(request.store.edit(name, "ask"))
            session.info.workflow.settings, session.state.engine = settings.remembered(), request.engine.name
            job = Job(request, session, masker=masker)
        else:
            stack.enter_context(job.stored(current=False))
        if subject.make_current and job.session.tree.folder:
            request.store.make_current(job.session.name)
        if files:
            followed.keep_in(job.session)
        elif not job.session.state.steps:
            job.session.state.status = "created"
        return await answering.answer(job, question, files, ledger)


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
            return await answering.answer(job, question, (), ledger)
        if not (followed := Followed.by(session)):
            raise InputError(f"Session {session.id} has no input.", 'Name some: fga ask "..." FILE')
        followed = replace(followed, every_line=followed.every_line or request.settings.every_line)
        files = await aside(partial(followed.read, store, subject.confined_to, job.masker, job.pool.notice))
        return await answering.answer(job, question, files, ledger)
