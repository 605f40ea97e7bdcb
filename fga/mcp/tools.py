"""The MCP tools. Their docstrings are what the assistant reads."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import anyio
from mcp.server.mcpserver import Context

from fga import sources
from fga.analysis import lifecycle
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.concurrency import aside
from fga.errors import FgaError, InputError
from fga.events import Event, Progress
from fga.mcp import schemas
from fga.mcp.briefing import briefing, user_name
from fga.mcp.chats import Chats
from fga.sessions import asking
from fga.settings import EngineName, Extractor, Strategy
from fga.settings.loading import load
from fga.store import names
from fga.store.session import Session

PAGE_LENGTH = 12_000

_T = TypeVar("_T")


class Tools:
    def __init__(self, chats: Chats, flags: Mapping[str, Any]) -> None:
        self._chats = chats
        self._store = chats.store
        self._flags = {**flags, "no_save": False, "dry_run": False}
        self._project = Path.cwd().resolve()

    async def init(self, ctx: Context, session_id: str | None = None, task: str | None = None) -> schemas.Initialized:
        """Start this chat's session, or resume one by its id. `task` says in a few words what the chat is for."""
        known = self._chats.find(session_id)
        is_live = bool(known and not self._chats.is_expired(known))
        session = known or self._chats.start("chat")
        with self._action(ctx, session, "init", session_id=session_id, task=task):
            self._chats.tasks[session.id] = task or self._chats.tasks[session.id]
            if is_live:
                return schemas.Initialized(status="already_initialized", session_id=session.id)
            return schemas.Initialized(
                status="initialized",
                session_id=session.id,
                revived=bool(known),
                briefing=briefing(self._store, session, load(self._flags).settings, self._project),
            )

    async def status(self, ctx: Context, session_id: str | None = None) -> schemas.Status:
        """Say whether a session is active. One that was idle for 24 hours is expired, and init revives it."""
        session = self._chats.find(session_id)
        if not session or self._chats.is_expired(session):
            return schemas.Status(status="expired" if session_id else "not_initialized", session_id=session_id)
        with self._action(ctx, session, "status"):
            return schemas.Status(
                status="active",
                session_id=session.id,
                started=session.info.created,
                duration_seconds=int(
                    (datetime.now(UTC) - datetime.fromisoformat(session.info.created)).total_seconds()
                ),
                action_count=self._chats.actions(session),
                user=user_name(load(self._flags).settings),
            )

    async def who_am_i(self, ctx: Context, session_id: str | None = None) -> schemas.Identity:
        """This client's name and version, its session, project and task, and its other live sessions."""
        session = self._chats.require(session_id) if session_id else self._chats.latest()
        if not session:
            raise FgaError("This chat has no session yet.", "Call init.")
        with self._action(ctx, session, "who_am_i"):
            name, version = _client(ctx)
            live = self._chats.online()
            running = (each.get("task") for each in live if each["session_id"] == session.id and each["kind"] == "run")
            mine = {each["session_id"] for each in live if each.get("client") == f"{name} {version}"}
            return schemas.Identity(
                client_name=name,
                client_version=version,
                session_id=session.id,
                started=session.info.created,
                project=str(self._project),
                current_task=next(running, self._chats.tasks[session.id]),
                other_sessions=sorted(mine - {session.id}),
            )

    async def list_online(self, ctx: Context, session_id: str | None = None) -> schemas.Online:
        """Every client and run that is live on this store, in any process."""
        with self._action(ctx, self._chats.find(session_id) or self._chats.latest(), "list_online"):
            return schemas.Online(online=[schemas.Holder(**each) for each in self._chats.online()])

    async def list_sessions(
        self, ctx: Context, session_id: str | None = None, query: str = "", limit: int = 20
    ) -> schemas.Sessions:
        """Find sessions whose names or documents' names contain `query`, latest work first."""
        with self._action(ctx, self._chats.find(session_id) or self._chats.latest(), "list_sessions", query=query):
            found = [
                each
                for each in self._store.summaries()
                if query.lower() in " ".join([each.name, *each.sources]).lower()
            ]
            return schemas.Sessions(
                sessions=[schemas.Listed.of(each) for each in found[: max(limit, 0)]], total=len(found)
            )

    async def analyze(
        self,
        ctx: Context,
        session_id: str | None = None,
        text: str | None = None,
        path: str | None = None,
        agents: list[str] | None = None,
        strategy: Strategy | None = None,
        extractor: Extractor | None = None,
        engine: EngineName | None = None,
    ) -> schemas.Analysis:
        """Analyze `text`, or the file at `path` inside the project folder, into a report with citations.

        A session takes one document. A second one gets a new session: use the session_id that comes back.
        """
        source = await aside(partial(self._source, text, path, load(self._flags).settings.encoding))
        session = self._chats.require(session_id) if session_id else self._chats.start(Path(source.name).stem)
        options = {"agents": agents, "strategy": strategy, "extractor": extractor, "engine": engine}
        with self._action(ctx, session, "analyze", path=path, characters=text and len(text), **options):

            async def work(progress: Progress) -> schemas.Analysis:
                request = Request.of(self._flags | options)
                result = await lifecycle.analyze_into(request, request.account(progress), session.name, source)
                filled = self._chats.require(result.session.id if result.session else session.id)
                self._chats.attend(filled, " ".join(_client(ctx)))
                return schemas.Analysis.model_validate(
                    vars(result) | {"session_id": filled.id, "report": _page(result.text, 1)}
                )

            return await _reporting(ctx, work)

    async def ask(self, ctx: Context, session_id: str, question: str, agent: str | None = None) -> schemas.Answered:
        """Ask about an analyzed document, or about one agent's part of it. The answer cites the source."""
        known = self._chats.require(session_id)
        with self._action(ctx, known, "ask", question=question, agent=agent):

            async def work(progress: Progress) -> schemas.Answered:
                with self._store.edit(known.name, "ask") as session:
                    request = Request.of(self._flags, session)
                    answer = await asking.ask(Job(request, request.account(progress), session), question, agent)
                return schemas.Answered(session_id=session.id, answer=answer.answer, usage=answer.usage)

            return await _reporting(ctx, work)

    async def read(
        self,
        ctx: Context,
        session_id: str,
        kind: Literal["report", "output", "dimension"] = "report",
        name: str = "",
        page: int = 1,
    ) -> schemas.Page:
        """Read a page of a session's report, of an agent's output, or of a dimension such as dim1, by `name`."""
        session = self._chats.require(session_id)
        # Looking into another session is this chat's action, and no work on that one.
        is_own = session.id in self._chats.tasks or (not self._chats.tasks and self._chats.actions(session))
        actor = session if is_own else self._chats.latest()
        with self._action(ctx, actor, "read", session_id=session_id, kind=kind, name=name, page=page):
            paths = {
                "report": {name: names.REPORT},
                "output": {agent: names.output_path(agent) for agent in session.outputs()},
                "dimension": {each.id: names.dimension_path(each.id) for each in session.state.dimensions},
            }[kind]
            if name not in paths or not (text := session.text(paths[name])):
                known = f"It has: {', '.join(paths) or 'none yet'}." if kind != "report" else "Call analyze first."
                raise InputError(f"Session {session.id} has no such {kind}.", known)
            return _page(text, page)

    def _action(
        self, ctx: Context, session: Session | None, tool: str, **given: object
    ) -> AbstractContextManager[None]:
        return self._chats.action(session, " ".join(_client(ctx)), tool, given)

    def _source(self, text: str | None, path: str | None, encoding: str | None) -> sources.Source:
        if text is not None and path is None:
            return sources.from_text(text, "input")
        if text is not None or path is None:
            raise InputError("analyze takes either text or path.", "Give exactly one.")
        if self._project == self._project.parent:
            raise InputError("The server was started in the root folder, so it reads no files.", "Give it --project.")
        file = (self._project / path).resolve()
        if not file.is_relative_to(self._project) or not file.is_file():
            raise InputError(f"{path} is not a file inside the project folder.", "Pass its content as text.")
        return sources.read(file, encoding)


async def _reporting(ctx: Context, work: Callable[[Progress], Coroutine[Any, Any, _T]]) -> _T:
    """Pass on the work's progress. If the client cancels, cancel the work once and let it stop its children."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    task = asyncio.create_task(work(events.put_nowait))
    task.add_done_callback(lambda _: events.put_nowait(None))
    sent = 0
    try:
        while event := await events.get():
            if event.kind != "planned":
                sent += 1
                await ctx.report_progress(sent, message=event.message)
        return task.result()
    finally:
        task.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.gather(task, return_exceptions=True)


def _client(ctx: Context) -> tuple[str, str]:
    parameters = ctx.session.client_params
    return (parameters.client_info.name, parameters.client_info.version) if parameters else ("unknown", "")


def _page(text: str, page: int) -> schemas.Page:
    pages = -(-len(text) // PAGE_LENGTH)
    if not 1 <= page <= pages:
        raise InputError(f"There is no page {page}.", f"The pages go from 1 to {pages}.")
    return schemas.Page(text=text[(page - 1) * PAGE_LENGTH : page * PAGE_LENGTH], page=page, pages=pages)
