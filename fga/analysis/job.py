"""One session while it is being worked on, from its draft in memory onwards."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from itertools import count
from pathlib import PurePath, PurePosixPath
from typing import TYPE_CHECKING, Self

from fga.analysis import fabric_sessions
from fga.analysis.request import Request
from fga.calls.gateway import CallPool, Gateway
from fga.calls.replies import looks_cut_off, loops
from fga.calls.usage import Usage
from fga.engines import fabric
from fga.engines.base import Call
from fga.masking import Masker
from fga.sources import Passage, Source
from fga.store import names
from fga.store.cache import Cache
from fga.store.session import Session, masked, serialization
from fga.store.session.schema import Record
from fga.store.store import Store
from fga.topics import Dimension

if TYPE_CHECKING:
    from fga.checks.checker import Checker
    from fga.report.contents import Report


class Job:
    def __init__(
        self, request: Request, session: Session, sources: Sequence[Source] = (), masker: Masker | None = None
    ) -> None:
        """`sources` spare reading the input back. They come with the `masker` that has masked them."""
        self.session = session
        self.masker = masker or request.masker()
        """It knows every value that this job has masked, and can put them back."""
        self.sources = list(sources) or serialization.load_sources(session, self.masker)
        self.request = request.masked_by(self.masker)
        self.worked: set[str] = set()
        """The steps that ran this time, as opposed to those that were up to date."""
        self.listeners: dict[str, Callable[[str], object]] = {}
        """By agent, what is to hear its output so far, still masked, where one call gives that."""
        self._note_masking()
        self.usage = Usage(masked=self.masker.count)

    @classmethod
    def draft(cls, request: Request, sources: Sequence[Source], fingerprint: str | None = None) -> Self:
        """In a new session, which stays in memory until nothing stands in its way."""
        settings, masker = request.settings, request.masker()
        sources = masker.sources(sources)
        label = masker.without_secrets(settings.name or PurePath(sources[0].name).stem)
        session = Session.draft(label, settings.remembered())
        session.info.workflow.fingerprint, session.info.workflow.fresh = fingerprint, settings.no_cache
        job = cls(request, session, sources, masker)
        job.keep_input()
        return job

    def keep_input(self) -> None:
        """With the agents of a workflow file, so that `fga run` needs nothing else."""
        session = self.session
        session.state.may_hold_secrets = self.request.settings.mask == "off"
        for source in self.sources:
            session.log(f"created from {source.name}")
            self.pool.notice(source.notice)
        self.note_pattern_files()
        own_agents = (each for each in self.request.catalogue.defined.values() if each.origin == "workflow")
        session.commit(serialization.agents_file(own_agents))
        serialization.save_sources(session, self.sources, are_masked=not session.state.may_hold_secrets)

    def note_pattern_files(self) -> None:
        root, files = self.request.store.root.resolve(), self.request.catalogue.pattern_files
        self.session.info.workflow.pattern_files |= {name: os.path.relpath(path, root) for name, path in files.items()}

    @contextmanager
    def stored(self, *, current: bool) -> Iterator[None]:
        """Move a draft into the store, if it is to be saved, and hold it for writing."""
        request, fingerprint = self.request, self.session.info.workflow.fingerprint
        if request.settings.no_save or request.settings.dry_run:
            yield
            return
        with request.store.add(self.session, "analyze") as self.session:
            self.pool.cache.announce(self.session, [fingerprint] if fingerprint else [])
            if current:
                request.store.make_current(self.session.name)
            yield

    @property
    def pool(self) -> CallPool:
        return self.request.pool

    def rehearsal(self) -> Self:
        """The same job as a silent dry run, on a copy of the session."""
        job = copy(self)
        job.request, job.session = self.request.as_rehearsal(), self.session.in_memory()
        job.usage, job.worked = Usage(), set()
        return job

    @cached_property
    def dimensions(self) -> list[Dimension]:
        return serialization.dimensions_of(self.session.state.dimensions, self.sources)

    def passages(self, dimensions: Collection[str]) -> list[Passage]:
        """In the order of the source, whatever their dimensions, so that a new grouping keeps the old parts."""
        order = {source: index for index, source in enumerate(self.sources)}
        wanted = set(dimensions)
        passages = [passage for each in self.dimensions if each.id in wanted for passage in each.passages]
        return sorted(passages, key=lambda passage: (order[passage.source], passage.start))

    @property
    def wants_check(self) -> bool:
        """Whether a model is to check the report. For a single pattern, that has to be asked for."""
        state = self.session.state
        return self.request.wants_check(by_default=bool(state.writer or state.foreign))

    @cached_property
    def checker(self) -> "Checker":
        from fga.checks.checker import Checker

        return Checker(self.sources)

    def report(self) -> "Report":
        """As it stands now, and as it may be shown."""
        from fga.report.contents import Report

        shown = masked.for_display(self.session, self.masker)
        is_same = shown is self.session
        dimensions = self.dimensions if is_same else serialization.dimensions_of(shown.state.dimensions, self.sources)
        return Report(shown, self.checker, dimensions)

    async def reply(self, call: Call) -> Record:
        return await Gateway(self.pool, self.session, self.masker, self.usage).reply(call)

    def doubt(self, call: Call, record: Record) -> tuple[str, bool]:
        """The warning given for a reply that loops or looks cut off, and whether it counts as not whole."""
        if call.model.quotes or record.key in self.pool.foreseen:
            return "", False
        original = call.input if call.rewrites else ""  # a faithful rewriting has its faults
        is_loop, is_cut = loops(record.reply) and not loops(original), looks_cut_off(record.reply, call.model, original)
        is_unconfirmed = record.key in self.pool.unconfirmed
        if not (is_loop or is_cut or is_unconfirmed):
            return "", False
        unsure = "may be cut off: fabric gave no sign that its stream was whole, so it is not cached"
        fault = "repeats itself" if is_loop else "looks cut off, so its end may be missing" if is_cut else unsure
        warning = f"A reply of {call.agent} {fault}."
        self.pool.notice(warning)
        return warning, is_cut and (is_loop or is_unconfirmed)

    def fabric_session(self, thread: str | None) -> str | None:
        """The fabric session that a call may now overwrite: the user's turns in it are taken in first."""
        if not self.session.tree.folder:
            return None
        fabric_sessions.adopt(self.session, thread, masker=self.masker)
        return fabric.session_name(self.session.name, thread)

    def commit(self, files: Mapping[str, str]) -> None:
        """Write to the session without ever discarding an edit that its user has accepted."""
        session, copies = self.session, {}
        for path in [each for each in session.state.edited if each in files]:
            session.state.edited.remove(path)
            spare = (names.output_path(f"{PurePosixPath(path).stem}.kept-{number}") for number in count(1))
            copy = next(each for each in spare if each not in session.info.files)
            if session.text(path) != files[path]:
                copies[copy] = session.text(path)
                self.pool.notice(f"{path} is written anew. Your edited version is kept in the session as {copy}.")
        session.commit({**copies, **files})

    def warn(self, message: str) -> None:
        if message not in self.session.state.warnings:
            self.session.state.warnings.append(message)
            self.session.log(message)
            self.pool.notice(message)

    def _note_masking(self) -> None:
        """One command's choice has lasting effects on what the session holds, and on what it must keep back."""
        settings, remembered = self.request.settings, self.session.info.workflow.settings
        self.session.state.may_hold_secrets |= settings.mask == "off"
        if variables := remembered.get("variables"):
            remembered["variables"] = self.masker.variables(variables)
        if settings.mask == "personal":
            remembered |= {key: value for key, value in settings.remembered().items() if key.startswith("mask")}
            for source in () if self.request.is_offline else self.sources:
                self.masker.places(source)  # so that the count is whole before the first call


@contextmanager
def adding(store: Store, draft: Session, task: str) -> Iterator[Session]:
    """Store a draft that already has content, and make it current."""
    # Fabric's folder serves all of a user's stores, so a name in use there is taken too.
    with store.add(draft, task, taken=fabric.session_files().__contains__) as session:
        cache = Cache(store)
        cache.announce(session, cache.keys(session.name))
        store.make_current(session.name)
        yield session
