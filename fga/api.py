"""The functions of the Python API. They print nothing, and leave the terminal's current session alone."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TypedDict, Unpack

from fga import readers
from fga.agents import Agent
from fga.analysis import lifecycle, preflight
from fga.analysis.modes import foreign_text
from fga.analysis.request import Request, load_catalogue
from fga.analysis.results import Result, SessionRef
from fga.asking import conversations, searching
from fga.asking.answering import Answer, Question
from fga.asking.conversations import Subject
from fga.asking.searching import Hit
from fga.concurrency import wait
from fga.engines.base import Engine
from fga.errors import InputError
from fga.events import Progress
from fga.ledger import tasks
from fga.ledger.items import Item
from fga.replies.finding import Finding, Kind
from fga.report import tables
from fga.sessions import viewing
from fga.sessions.viewing import SessionView
from fga.settings import CheckedBy, EngineName, Extractor, Masking, Parts, Strategy
from fga.store import ledger_path
from fga.store.listing import SessionSummary
from fga.store.store import Store


class CallOptions(TypedDict, total=False):
    engine: EngineName | Engine
    model: str
    vendor: str
    check: CheckedBy
    check_model: str
    jobs: int
    context_tokens: int
    rpm: float
    tpm: int
    timeout: float
    retries: int
    no_cache: bool
    cache_dir: str | Path
    mask: Masking
    mask_terms: Sequence[str]
    max_cost: float
    max_total_tokens: int
    prices: Mapping[str, Mapping[str, float]]
    every_line: bool
    encoding: str


class AskOptions(CallOptions, total=False):
    ledger: str | Path
    language: str


class CheckOptions(CallOptions, total=False):
    name: str
    no_save: bool
    dry_run: bool
    report: str | Path


class AnalyzeOptions(AskOptions, CheckOptions, total=False):
    agents: Sequence[str]
    workflow: str | Path
    variables: Mapping[str, str]
    strategy: Strategy
    extractor: Extractor
    outline: str
    outlines: Mapping[str, str]
    full: bool
    output: str | Path
    parts: Parts
    since: str | SessionRef
    date: str | date


def analyze(
    path: str | Path | None = None,
    *,
    text: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[AnalyzeOptions],
) -> Result:
    """Analyze a file or a text in a new session. An output folder is written only if one is set."""
    request = Request.of({**options, "since": _name(options.get("since"))})
    file = None
    if text is not None and path is None:
        source = readers.from_text(text, request.settings.name or "input", every_line=request.settings.every_line)
    elif text is None and (file := path or request.input_file):
        preflight.spare_inputs(request.settings.report, [Path(file)])
        source = readers.read(Path(file), request.settings.encoding, every_line=request.settings.every_line)
    else:
        raise InputError("analyze takes either a path or a text.", 'Call analyze("notes.txt") or analyze(text=...).')
    request, output = request.telling(progress), request.settings.output
    return wait(lifecycle.analyze(request, source, output, file=Path(file) if file else None, current=False))


def check(
    summary: str | Path | None = None,
    inputs: str | Path | Sequence[str | Path] = (),
    *,
    text: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[CheckOptions],
) -> Result:
    """Check a file, or a `text`, that fga did not write against the files and folders that it is about."""
    request = foreign_text.request_for(options)
    request, file = request.telling(progress), None if summary is None else Path(summary)
    if not inputs or (text is None) == (file is None):
        raise InputError("check takes a summary or a text, and its sources.", 'Call check("recap.md", "talk.vtt").')
    preflight.spare_inputs(request.settings.report, [file] if file else [])
    if file:
        checked = readers.read(file, request.settings.encoding, every_line=True)
    else:
        checked = readers.from_text(text or "", "summary", every_line=True)
    read = foreign_text.sources_at(request, _paths(inputs), file)
    return wait(foreign_text.check(request, checked, read, current=False))


def ask(
    question: str,
    inputs: str | Path | Sequence[str | Path] = (),
    *,
    text: str | None = None,
    session: str | SessionRef | None = None,
    agent: str | None = None,
    all: bool = False,
    progress: Progress | None = None,
    **options: Unpack[AskOptions],
) -> Answer:
    """Ask about files and folders, or a text, or else a session: by default the current one. The turn is recorded."""
    source = None if text is None else readers.from_text(text, "input", every_line=options.get("every_line", False))
    subject = Subject(_name(session), _paths(inputs), source)
    return wait(conversations.ask(Question(question, agent, all), subject, options, progress))


def list_findings(
    ref: str | SessionRef | None = None,
    *,
    kind: Kind | None = None,
    owner: str | None = None,
    open: bool = False,
    flagged: bool = False,
    cache_dir: str | Path | None = None,
) -> list[Finding]:
    """The findings of a session's report that pass every filter."""
    found = open_session(ref, cache_dir=cache_dir).findings
    return tables.select(found, kind=kind, owner=owner, open=open, flagged=flagged)


def list_tasks(
    ledger: str | Path | None = None, *, owner: str | None = None, overdue: bool = False, all: bool = False
) -> list[Item]:
    """A ledger's open tasks, soonest first, and its open questions. With `all`, also decisions and what is closed."""
    return tasks.select(ledger_path.find({"ledger": ledger}), owner=owner, overdue=overdue, all=all)


def close_task(id: str, ledger: str | Path | None = None, *, drop: bool = False) -> Item:
    """Tick an item of a ledger, or strike it out."""
    return tasks.change(ledger_path.find({"ledger": ledger}), id, "dropped" if drop else "done")


def search_sessions(
    words: str, *, everywhere: bool = False, limit: int = searching.LIMIT, cache_dir: str | Path | None = None
) -> list[Hit]:
    """The lines of sessions' inputs and findings that have these words, best first."""
    return searching.search(Store.nearest(cache_dir), words, everywhere=everywhere, limit=limit)


def open_session(ref: str | SessionRef | None = None, *, cache_dir: str | Path | None = None) -> SessionView:
    """A session by its name, its id or a unique prefix of either. By default the current one."""
    return viewing.view(Store.nearest(cache_dir).open(_name(ref)))


def list_sessions(*, cache_dir: str | Path | None = None, everywhere: bool = False) -> list[SessionSummary]:
    """The store's sessions, or those of all the user's stores, latest work first."""
    return Store.nearest(cache_dir).summaries(everywhere=everywhere)


def pin_session(
    ref: str | SessionRef | None = None, *, pinned: bool = True, cache_dir: str | Path | None = None
) -> SessionSummary:
    """Keep a session from being cleaned for its age, or with `pinned=False` let it be again."""
    return Store.nearest(cache_dir).pin(_name(ref), pinned=pinned)


def get_agent(name: str) -> Agent:
    """A built-in agent, one from fga.toml, or an installed fabric pattern."""
    return load_catalogue({})[name]


def _paths(inputs: str | Path | Sequence[str | Path]) -> tuple[Path, ...]:
    return tuple(map(Path, [inputs] if isinstance(inputs, str | Path) else inputs))


def _name(ref: str | SessionRef | None) -> str | None:
    return ref.name if isinstance(ref, SessionRef) else ref
