"""Sessions that come from other sessions: branches and merges."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fga.agents import SYNTHESIS
from fga.analysis import fabric_sessions, lifecycle, preflight
from fga.analysis.job import Job
from fga.analysis.merging import merged
from fga.analysis.request import Runtime
from fga.analysis.results import Result
from fga.engines.fabric import session_files
from fga.errors import InputError
from fga.store import names
from fga.store.cache import Cache
from fga.store.session import Session, resealed
from fga.store.store import Store
from fga.text import digest, printable


@contextmanager
def branch(store: Store, ref: str | None, label: str | None = None) -> Iterator[Session]:
    """An independent copy, made current and held for writing. The parent does not change."""
    with store.edit(ref, "session branch") as parent:
        draft = Session.draft(label or parent.info.workflow.label)
        for path in parent.tree.paths():
            data = parent.tree.read(path)
            draft.tree.write(path, resealed(data, draft.signer, reused=True) if path.startswith("calls/") else data)
    workflow = parent.info.workflow.model_copy(update={"label": draft.info.workflow.label, "fingerprint": None})
    inherited = {
        "workflow": workflow,
        "state": parent.state,
        "files": parent.info.files,
        "pending": parent.info.pending,
    }
    info = draft.info.model_copy(update=inherited | {"origin": "branch", "parents": [parent.name]})
    with adding(store, Session(draft.tree, draft.signer, info), "session branch") as session:
        session.log(f"branched from {parent.name}")
        fabric_sessions.adopt_all(session, parent.name)
        fabric_sessions.derive(session)
        yield session


async def merge(runtime: Runtime, refs: Sequence[str], output: Path | None) -> Result:
    """A new session with everything that several have found, under one synthesis."""
    chosen = list(dict.fromkeys(map(runtime.store.resolve, refs)))
    if len(chosen) < 2:
        raise InputError("A merge takes two or more different sessions.", "`fga session list` shows them.")
    preflight.check(runtime, [SYNTHESIS])
    draft = merged(_sound(runtime.store, chosen), runtime.settings.name or "merge", reports_only=False)
    return await _synthesize(runtime, draft, output)


async def combine(runtime: Runtime, chosen: Sequence[str], gaps: Sequence[str]) -> Result:
    """One report across a batch, from each document's synthesis. `gaps` says which documents it lacks."""
    states = [(session.name, session.info.files.get(names.REPORT)) for session in map(runtime.store.open, chosen)]
    fingerprint = digest("combine", states, gaps)
    if not runtime.settings.no_cache and (name := runtime.cache.session(fingerprint)):
        runtime.store.make_current(name)
        return await lifecycle.reopen(runtime, name, None)
    draft = merged(_sound(runtime.store, chosen), runtime.settings.name or "combined", reports_only=True)
    draft.info.workflow.fingerprint = fingerprint
    draft.state.warnings += map(printable, gaps)
    return await _synthesize(runtime, draft, None)


async def replay_live(runtime: Runtime, recorded: Session) -> tuple[Result, Session]:
    """Send a recorded plan again, in a branch. The dimensions and what each agent reads stay as they were."""
    if not recorded.state.steps:
        raise InputError(f"Session {recorded.id} has no run to replay.", "Start one with `fga run`.")
    preflight.check(runtime, [step.agent for step in recorded.state.steps if not step.origin])
    with branch(runtime.store, recorded.name) as session:
        for step in session.state.steps:
            if not step.origin:
                step.status, step.calls = "planned", []
                if runtime.flags.keys() & {"model", "vendor"}:
                    step.model, step.vendor = runtime.flags.get("model"), runtime.flags.get("vendor")
        return await lifecycle.complete(Job(runtime, session), None), session


async def _synthesize(runtime: Runtime, draft: Session, output: Path | None) -> Result:
    draft.info.workflow.settings = runtime.settings.remembered() | {"agents": []}
    with adding(runtime.store, draft, "session merge") as session:
        return await lifecycle.complete(Job(runtime, session), output)


def _sound(store: Store, chosen: Iterable[str]) -> Iterator[Session]:
    """One at a time, so that a thousand need no more locks or memory than two."""
    for name in chosen:
        with store.edit(name, "session merge") as session:
            if not session.outputs():
                raise InputError(f"Session {session.id} has no outputs to merge.", f"Run `fga run -s {session.id}`.")
            fabric_sessions.adopt_all(session)
            yield session


@contextmanager
def adding(store: Store, draft: Session, task: str) -> Iterator[Session]:
    """Store a draft that already has content, and make it current."""
    # Fabric's folder serves all of a user's stores, so a name in use there is taken too.
    with store.add(draft, task, taken=session_files.by_session().__contains__) as session:
        Cache(store).announce_all(session)
        store.make_current(session.name)
        yield session
