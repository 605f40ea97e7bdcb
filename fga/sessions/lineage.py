"""Sessions that come from other sessions: branches and merges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, get_args

from fga.agents import SYNTHESIS
from fga.analysis import fabric_sessions, lifecycle, preflight
from fga.analysis.job import Job, adding
from fga.analysis.modes import merging
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.errors import InputError
from fga.events import Progress
from fga.masking import Masker
from fga.settings import Masking
from fga.store import names
from fga.store.session import Session, resealed
from fga.store.session.schema import now
from fga.store.store import Store
from fga.text import printable


@contextmanager
def branch(store: Store, ref: str | None, label: str | None = None) -> Iterator[Session]:
    """An independent copy, made current and held for writing. The parent does not change."""
    with store.edit(ref, "session branch") as parent:
        parent.disown_choices()
        draft = parent.in_memory()
    for path in (each for each in draft.tree.paths() if each.startswith("calls/")):
        draft.tree.write(path, resealed(draft.tree.read(path), draft.signer, reused=True))
    info, workflow = draft.info, draft.info.workflow
    label = Masker().without_secrets(label) if label else workflow.label
    info.session_name, info.created, workflow.label = names.new_name(label), now(), printable(label)
    info.origin, info.parents = "branch", [parent.name]
    workflow.fingerprint, info.state.failures = None, []
    with adding(store, draft, "session branch") as session:
        session.log(f"branched from {parent.name}")
        fabric_sessions.adopt_all(session, parent.name)
        fabric_sessions.derive(session)
        yield session


async def merge(flags: Mapping[str, Any], refs: Sequence[str], progress: Progress) -> Result:
    """A new session with everything that several have found, under one synthesis."""
    store = Store.nearest(flags.get("cache_dir"))
    chosen = list(dict.fromkeys(map(store.resolve, refs)))
    if len(chosen) < 2:
        raise InputError("A merge takes two or more different sessions.", "`fga session list` shows them.")
    request = _agreed_request(flags, map(store.open, chosen))
    preflight.check(request, [SYNTHESIS])
    draft = merging.merged(
        store, chosen, request.masker().without_secrets(request.settings.name or "merge"), reports_only=False
    )
    return await merging.synthesize(request.telling(progress), draft, flags.get("output"))


def _agreed_request(flags: Mapping[str, Any], sessions: Iterable[Session]) -> Request:
    """A merge sends every session's text to one vendor. If they have not all used it, the user must choose."""
    destinations: dict[str, tuple[str, Request]] = {}
    levels: set[Masking] = set()
    terms: dict[str, None] = {}
    for session in sessions:
        stays_offline = session.state.is_offline and not flags.keys() & {"engine", "model", "vendor"}
        request = Request.of({**flags, "engine": "offline"} if stays_offline else flags, session)
        vendor = request.model_for(request.catalogue[SYNTHESIS]).vendor
        destinations.setdefault(vendor or request.engine.name, (session.id, request))
        levels.add(request.settings.mask)
        terms |= dict.fromkeys(request.settings.mask_terms)
    if len(destinations) > 1:
        differing = " and ".join(f"{id} ({destination})" for destination, (id, _) in destinations.items())
        raise InputError(
            f"Sessions {differing} were not sent to the same place, and a merge sends all their text to one.",
            "Choose with --engine offline, or with --engine fabric and --model.",
        )
    request, strictest = next(iter(destinations.values()))[1], max(levels, key=get_args(Masking).index)
    return replace(request, settings=replace(request.settings, mask=strictest, mask_terms=tuple(terms)))


async def replay_live(flags: Mapping[str, Any], recorded: Session, progress: Progress) -> tuple[Result, Session]:
    """Send a recorded plan again, in a branch. The dimensions and what each agent reads stay as they were."""
    if not recorded.state.steps:
        raise InputError(f"Session {recorded.id} has no run to replay.", "Start one with `fga run`.")
    request = Request.of({**flags, "no_cache": True}, recorded)
    preflight.check(request, [step.agent for step in recorded.state.steps if not step.origin])
    request = request.telling(progress)

    def job_in(session: Session) -> Job:
        for step in session.state.steps:
            if not step.origin:
                step.status, step.calls = "planned", []
                if request.overrides.names_model:
                    step.model, step.vendor = request.overrides.model, request.overrides.vendor
        return Job(request, session)

    if request.pool.budget.wants_forecast:
        await lifecycle.require_affordable(job_in(recorded.in_memory()))
    with branch(request.store, recorded.name) as session:
        return await lifecycle.complete(job_in(session), None), session
