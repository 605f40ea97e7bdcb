"""The tools that read documents and call a model."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import anyio
from mcp.server.mcpserver import Context
from pydantic import Field

from fga import readers
from fga.analysis.modes import foreign_text, stored
from fga.analysis.request import Request
from fga.asking import conversations
from fga.asking.answering import Question
from fga.concurrency import aside
from fga.errors import InputError
from fga.events import Event, Progress
from fga.mcp import schemas
from fga.mcp.toolset import ChatId, LedgerPath, SessionId, Toolset, client_of
from fga.readers import folders
from fga.settings import CheckedBy, EngineName, Extractor, Strategy
from fga.sources import Source

Check = Annotated[CheckedBy | None, Field(description="model reads for meaning, in a call of its own. rules does not.")]
HEARTBEAT = 5
"""The most seconds between two reports."""

_T = TypeVar("_T")


class Work(Toolset):
    async def analyze(
        self,
        ctx: Context,
        session_id: ChatId = None,
        text: Annotated[str | None, Field(description="The document itself. Give this or path.")] = None,
        path: Annotated[str | None, Field(description="A file inside the project folder.")] = None,
        agents: Annotated[
            list[str] | None, Field(description="Agents or fabric patterns, if not fga's choice.")
        ] = None,
        strategy: Annotated[Strategy | None, Field(description="What each agent reads. hybrid suits most.")] = None,
        extractor: Annotated[Extractor | None, Field(description="What finds the topics. auto suits most.")] = None,
        engine: Annotated[EngineName | None, Field(description="offline quotes the input, with no model.")] = None,
        since: Annotated[
            str | None,
            Field(description="An earlier session's id. The report then says what became of its open items."),
        ] = None,
        check: Check = None,
        ledger: LedgerPath = None,
        date: Annotated[str | None, Field(description="The document's date, as YYYY-MM-DD, if it has none.")] = None,
    ) -> schemas.Analysis:
        """Analyze a text or a file into a report, whose findings are cited and checked against the source.

        A session takes one document. A second one gets a new session: use the session_id that comes back.
        """
        earlier = since and self._chats.require(since).name
        options = {"agents": agents, "strategy": strategy, "extractor": extractor, "engine": engine, "since": earlier}
        given = {"check": check, "date": date, "ledger": ledger and str(self._inside(ledger, may_be_new=True))}
        options |= {key: value for key, value in given.items() if value}

        async def work(progress: Progress) -> schemas.Analysis:
            request = Request.of(self._flags | options)
            source = await aside(partial(self._source, text, path, request))
            hidden = request.masker().without_secrets
            session = (
                self._chats.require(session_id) if session_id else self._chats.start(hidden(Path(source.name).stem))
            )
            with self._action(
                ctx, session, "analyze", path=path and hidden(path), characters=text and len(text), **options
            ):
                file = self._file(path) if path else None
                result = await stored.analyze_into(request.telling(progress), session.name, source, file)
                filled = self._attended(ctx, result.session.id if result.session else session.id)
                return schemas.Analysis.of(result, filled)

        return await reporting(ctx, work)

    async def check(
        self,
        ctx: Context,
        paths: Annotated[list[str], Field(description="The sources: files inside the project folder.", min_length=1)],
        text: Annotated[str | None, Field(description="The summary to check. Give this or path.")] = None,
        path: Annotated[str | None, Field(description="The summary, as a file inside the project folder.")] = None,
        session_id: ChatId = None,
        check: Check = None,
    ) -> schemas.Analysis:
        """Check a summary that fga did not write against its sources: what in it is wrong, and what is missing.

        The check gets a session of its own, whose id comes back.
        """

        async def work(progress: Progress) -> schemas.Analysis:
            options = self._flags | {"cache_dir": self._store.root.parent} | ({"check": check} if check else {})
            request = foreign_text.request_for(options)
            settings = request.settings
            whole = replace(request, settings=replace(settings, every_line=True))
            summary = await aside(partial(self._source, text, path, whole))
            found = folders.find([self._file(each) for each in paths], (), lambda _: False).documents
            read = await aside(
                lambda: [each.read(settings.encoding, every_line=settings.every_line, alone=True) for each in found]
            )
            with self._action(ctx, self._chat(session_id), "check", paths=len(paths), characters=len(summary.text)):
                result = await foreign_text.check(request.telling(progress), summary, read, current=False)
                return schemas.Analysis.of(result, self._attended(ctx, result.session.id if result.session else ""))

        return await reporting(ctx, work)

    async def ask(
        self,
        ctx: Context,
        session_id: SessionId,
        question: Annotated[str, Field(description="What you want to know. It may follow on from the last.")],
        agent: Annotated[str | None, Field(description="Keep to what this agent of the session read.")] = None,
        paths: Annotated[
            list[str] | None, Field(description="Files and folders in the project, in place of the session's document.")
        ] = None,
        all: Annotated[bool, Field(description="Read everything, in as many calls as it takes.")] = False,
        check: Check = None,
    ) -> schemas.Answered:
        """Ask about a session's document, or about files that need no analysis first. The answer is cited and checked.

        `read` says how much was read. Questions about paths get a session of their own: follow up with its id.
        """
        known = self._chats.require(session_id)
        # The question may hold a secret that only the document gives away. The session's turns have it, masked.
        with self._action(ctx, known, "ask", agent=agent, paths=paths and len(paths), all=all or None):
            inside = tuple(map(self._inside, paths or ()))
            subject = conversations.Subject(None if inside else known.name, inside, confined_to=self._readable)
            options = self._flags | {"cache_dir": self._store.root.parent} | ({"check": check} if check else {})
            answer = await reporting(ctx, partial(conversations.ask, Question(question, agent, all), subject, options))
            return schemas.Answered.model_validate(
                vars(answer) | {"session_id": self._attended(ctx, answer.session.id)}
            )

    def _attended(self, ctx: Context, session_id: str) -> str:
        self._chats.attend(self._chats.require(session_id), " ".join(client_of(ctx)))
        return session_id

    def _source(self, text: str | None, path: str | None, request: Request) -> Source:
        settings = request.settings
        if text is not None and path is None:
            return readers.from_text(text, "input", every_line=settings.every_line)
        if text is not None or path is None:
            raise InputError("The tool takes either text or path.", "Give exactly one.")
        return readers.read(self._file(path), settings.encoding, every_line=settings.every_line, alone=True)

    def _file(self, path: str) -> Path:
        if not (file := self._inside(path)).is_file():
            raise InputError(f"{path} is not a file inside the project folder.", "ask takes folders too.")
        return file


async def reporting(ctx: Context, work: Callable[[Progress], Coroutine[Any, Any, _T]]) -> _T:
    """Pass on the work's progress. If the client cancels, cancel the work once and let it stop its children."""
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    task = asyncio.create_task(work(events.put_nowait))
    task.add_done_callback(lambda _: events.put_nowait(None))
    sent = 0
    try:
        while event := await _next(events):
            if event.kind != "planned":
                sent += 1
                await ctx.report_progress(sent, message=event.message)
        return task.result()
    finally:
        task.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.gather(task, return_exceptions=True)


async def _next(events: asyncio.Queue[Event | None]) -> Event | None:
    with anyio.move_on_after(HEARTBEAT):
        return await events.get()
    return Event("waiting", "Still working.")
