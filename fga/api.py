"""The functions of the Python API. They print nothing, and leave the terminal's current session alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from fga import sources
from fga.agents import Agent
from fga.analysis import lifecycle
from fga.analysis.job import Job
from fga.analysis.request import Request, load_catalogue
from fga.analysis.results import Result, SessionRef
from fga.concurrency import wait
from fga.engines.base import Engine
from fga.errors import InputError
from fga.events import Progress
from fga.sessions import asking, viewing
from fga.sessions.asking import Answer
from fga.sessions.viewing import SessionView
from fga.settings import EngineName, Extractor, Strategy
from fga.store.listing import SessionSummary
from fga.store.store import Store


class CallOptions(TypedDict, total=False):
    engine: EngineName | Engine
    model: str
    vendor: str
    jobs: int
    context_tokens: int
    rpm: float
    tpm: int
    timeout: float
    retries: int
    no_cache: bool
    cache_dir: str | Path


class AnalyzeOptions(CallOptions, total=False):
    agents: Sequence[str]
    workflow: str | Path
    variables: Mapping[str, str]
    name: str
    strategy: Strategy
    extractor: Extractor
    outline: str
    outlines: Mapping[str, str]
    language: str
    full: bool
    every_line: bool
    encoding: str
    no_save: bool
    dry_run: bool
    output: str | Path


def analyze(
    path: str | Path | None = None,
    *,
    text: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[AnalyzeOptions],
) -> Result:
    """Analyze a file or a text in a new session. An output folder is written only if one is set."""
    request = Request.of(options)
    if text is not None and path is None:
        source = sources.from_text(text, request.settings.name or "input", every_line=request.settings.every_line)
    elif text is None and (file := path or request.input_file):
        source = sources.read(Path(file), request.settings.encoding, every_line=request.settings.every_line)
    else:
        raise InputError("analyze takes either a path or a text.", 'Call analyze("notes.txt") or analyze(text=...).')
    return wait(lifecycle.analyze(request, request.account(progress), source, request.settings.output, current=False))


def ask(
    question: str,
    *,
    session: str | SessionRef | None = None,
    agent: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[CallOptions],
) -> Answer:
    """Ask about a session, by default the current one, and record the turn."""
    with Store.at(options.get("cache_dir")).edit(_name(session), "ask") as opened:
        request = Request.of(options, opened)
        return wait(asking.ask(Job(request, request.account(progress), opened), question, agent))


def open_session(ref: str | SessionRef | None = None, *, cache_dir: str | Path | None = None) -> SessionView:
    """A session by its name, its id or a unique prefix of either. By default the current one."""
    return viewing.view(Store.at(cache_dir).open(_name(ref)))


def list_sessions(*, cache_dir: str | Path | None = None) -> list[SessionSummary]:
    """The store's sessions, latest work first."""
    return Store.at(cache_dir).summaries()


def get_agent(name: str) -> Agent:
    """A built-in agent, one from fga.toml, or an installed fabric pattern."""
    return load_catalogue({})[name]


def _name(ref: str | SessionRef | None) -> str | None:
    return ref.name if isinstance(ref, SessionRef) else ref
