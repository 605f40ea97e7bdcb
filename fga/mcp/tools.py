"""The tools on documents: those that call a model, then those that find, read and keep what is stored."""

from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from fga import readers
from fga.analysis.modes import foreign_text, stored
from fga.analysis.request import Request
from fga.asking import conversations, searching
from fga.asking.answering import Question
from fga.concurrency import aside
from fga.errors import InputError
from fga.ledger import tasks
from fga.ledger.items import Item
from fga.masking import Masker
from fga.mcp import schemas
from fga.mcp.chat import Chat, ChatId, actions_in
from fga.readers import folders
from fga.replies.finding import Kind
from fga.report import tables
from fga.sessions import viewing
from fga.settings import CheckedBy, EngineName, Extractor, Settings, Strategy
from fga.sources import Source
from fga.store import ledger_path, names
from fga.store.session import Session, masked

LedgerPath = Annotated[
    str | None, Field(description="The Markdown file in the project that keeps tasks. By default the project's own.")
]
SessionId = Annotated[str, Field(description="A session's whole id, as another tool returned it.")]
Check = Annotated[CheckedBy | None, Field(description="model reads for meaning, in a call of its own. rules does not.")]
Limit = Annotated[int, Field(description="The most to return.")]


class Tools(Chat):
    async def analyze(
        self,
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
        earlier = since and self._require(since).name
        file = None if path is None else self._file(path)
        chosen = {"agents": agents, "strategy": strategy, "extractor": extractor, "engine": engine, "since": earlier}
        chosen |= {"check": check, "date": date, "ledger": ledger and str(self._inside(ledger, may_be_new=True))}
        request = Request.of(self._options(**chosen))
        source = await aside(partial(_source, text, file, request.settings))
        hidden = request.masker().without_secrets
        session = self._require(session_id) if session_id else self._start(hidden(Path(source.name).stem))
        with self._action(session, path=path and hidden(path), characters=text and len(text), **chosen):
            result = await stored.analyze_into(request.telling(self._progress), session.name, source, file)
            return schemas.Analysis.of(result, self._attended((result.session or session).id))

    async def check(
        self,
        paths: Annotated[list[str], Field(description="The sources: files inside the project folder.", min_length=1)],
        text: Annotated[str | None, Field(description="The summary to check. Give this or path.")] = None,
        path: Annotated[str | None, Field(description="The summary, as a file inside the project folder.")] = None,
        session_id: ChatId = None,
        check: Check = None,
    ) -> schemas.Analysis:
        """Check a summary that fga did not write against its sources: what in it is wrong, and what is missing.

        The check gets a session of its own, whose id comes back.
        """
        request = foreign_text.request_for(self._options(check=check))
        settings, file = request.settings, None if path is None else self._file(path)
        summary = await aside(partial(_source, text, file, replace(settings, every_line=True)))
        found = folders.find([self._file(each) for each in paths], (), lambda _: False, request.pool.notice)
        read = await aside(
            lambda: [each.read(settings.encoding, every_line=settings.every_line, alone=True) for each in found]
        )
        with self._action(self._chat(session_id), paths=len(paths), characters=len(summary.text)):
            result = await foreign_text.check(request.telling(self._progress), summary, read, current=False)
            return schemas.Analysis.of(result, self._attended(result.session.id if result.session else ""))

    async def ask(
        self,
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
        known = self._require(session_id)
        # The question may hold a secret that only the document gives away. The session's turns have it, masked.
        with self._action(known, agent=agent, paths=paths and len(paths), all=all or None):
            inside = tuple(map(self._inside, paths or ()))
            subject = conversations.Subject(None if inside else known.name, inside, confined_to=self._readable)
            asked = Question(question, agent, all)
            answer = await conversations.ask(asked, subject, self._options(check=check), self._progress)
            return schemas.Answered.model_validate(vars(answer) | {"session_id": self._attended(answer.session.id)})

    async def list_sessions(
        self,
        session_id: ChatId = None,
        query: Annotated[str, Field(description="Part of a session's name, or of its document's name or title.")] = "",
        limit: Limit = 20,
    ) -> schemas.Sessions:
        """List this project's sessions, latest work first."""
        with self._action(self._chat(session_id)):
            found = [
                each
                for each in self._store.summaries()
                if query.casefold() in " ".join([each.name, each.title, *each.sources]).casefold()
            ]
            return schemas.Sessions(sessions=list(map(schemas.Listed.of, found[: max(limit, 0)])), total=len(found))

    async def search(
        self,
        words: Annotated[str, Field(description="What to look for, in the words that the document would use.")],
        session_id: ChatId = None,
        limit: Limit = 20,
    ) -> schemas.Hits:
        """Find the lines that have these words in the input and findings of all this project's sessions, best first."""
        with self._action(self._chat(session_id)):
            hits = await aside(partial(searching.search, self._store, words, limit=limit))
            return schemas.Hits(hits=[schemas.Hit(session_id=each.session.id, **vars(each)) for each in hits])

    async def read(
        self,
        session_id: SessionId,
        kind: Annotated[Literal["report", "output", "dimension"], Field(description="What to read.")] = "report",
        name: Annotated[str, Field(description="For an output its agent, and for a dimension its id: dim1.")] = "",
        page: Annotated[int, Field(description="Which page, from 1.")] = 1,
    ) -> schemas.Page:
        """Read a page of a session's report, of an agent's output, or of a dimension: a topic's source text."""
        stored = self._require(session_id)
        with self._looking(stored, kind=kind, name=name, page=page):
            session = masked.for_display(stored)
            if kind == "report":
                text, known = viewing.page(session), "Call analyze first."
            else:
                outputs = {agent: names.output_path(agent) for agent in session.outputs()}
                topics = {each.id: names.dimension_path(each.id) for each in session.state.dimensions}
                paths = outputs if kind == "output" else topics
                text = session.text(paths[name]) if name in paths else ""
                known = f"It has: {', '.join(paths) or 'none yet'}."
            if not text:
                raise InputError(f"Session {session.id} has no such {kind}.", known)
            return schemas.Page.of(text, page)

    async def findings(
        self,
        session_id: SessionId,
        kind: Annotated[Kind | None, Field(description="Only findings of this kind.")] = None,
        owner: Annotated[str | None, Field(description="Only this person's.")] = None,
        open: Annotated[bool, Field(description="Only those that are still open.")] = False,
        flagged: Annotated[bool, Field(description="Only those that failed their check against the source.")] = False,
        limit: Limit = 50,
        offset: Annotated[int, Field(description="How many to pass over.", ge=0)] = 0,
    ) -> schemas.Findings:
        """List a session's tasks, decisions, questions, risks, events and points, each with its evidence and check."""
        session = self._require(session_id)
        with self._looking(session, kind=kind):
            view = await aside(partial(viewing.view, session))
            found = tables.select(view.findings, kind=kind, owner=owner, open=open, flagged=flagged)
            shown = found[offset : offset + max(limit, 0)]
            return schemas.Findings(findings=shown, total=len(found), checked_by=view.checked_by, tally=view.tally)

    async def list_tasks(
        self,
        session_id: ChatId = None,
        ledger: LedgerPath = None,
        owner: Annotated[str | None, Field(description="Only this person's.")] = None,
        overdue: Annotated[bool, Field(description="Only those whose day has passed.")] = False,
        all: Annotated[bool, Field(description="Also the decisions, and what is closed.")] = False,
        limit: Limit = 50,
    ) -> schemas.Tasks:
        """List the ledger's open tasks, soonest first, and its open questions, each with its id and evidence."""
        with self._action(self._chat(session_id)):
            found = tasks.select(self._ledger(ledger), owner=owner, overdue=overdue, all=all)
            shown = [each.through(Masker().without_secrets) for each in found[: max(limit, 0)]]
            return schemas.Tasks(tasks=shown, total=len(found))

    async def close_task(
        self,
        id: Annotated[str, Field(description="As list_tasks returned it.")],
        session_id: ChatId = None,
        ledger: LedgerPath = None,
        drop: Annotated[bool, Field(description="It was cancelled, and not done.")] = False,
    ) -> Item:
        """Tick an item of the user's ledger, or strike it out."""
        with self._action(self._chat(session_id), id=id):
            closed = tasks.change(self._ledger(ledger), id, "dropped" if drop else "done")
            return closed.through(Masker().without_secrets)

    async def pin(
        self,
        session_id: SessionId,
        pinned: Annotated[bool, Field(description="False lets it be cleaned again.")] = True,
    ) -> schemas.Listed:
        """Keep a session from being cleaned for its age."""
        session = self._require(session_id)
        with self._looking(session, pinned=pinned):
            return schemas.Listed.of(self._store.pin(session.name, pinned=pinned))

    def _looking(self, session: Session, **given: object) -> AbstractContextManager[None]:
        """Looking into another session is this chat's action, and no work on that one."""
        is_own = session.id in self._tasks or (not self._tasks and actions_in(session))
        return self._action(session if is_own else self._chat(), session_id=session.id, **given)

    def _ledger(self, path: str | None) -> Path:
        return ledger_path.find(self._options(ledger=path and self._inside(path)))

    @property
    def _readable(self) -> Path:
        """Desktop clients start servers in the root folder, which is nobody's project."""
        return self._store.root if self._project == self._project.parent else self._project

    def _inside(self, path: str, *, may_be_new: bool = False) -> Path:
        if self._readable != self._project:
            raise InputError("The server was started in the root folder, so it reads no files.", "Give it --project.")
        with suppress(ValueError, RuntimeError):  # a null byte, or links in a circle
            found = (self._project / path).resolve()
            if found.is_relative_to(self._project) and (may_be_new or found.is_file() or found.is_dir()):
                return found
        raise InputError(f"{path} is not a file inside the project folder.", "Pass its content as text.")

    def _attended(self, session_id: str) -> str:
        self._attend(self._require(session_id))
        return session_id

    def _file(self, path: str) -> Path:
        if not (file := self._inside(path)).is_file():
            raise InputError(f"{path} is not a file inside the project folder.", "ask takes folders too.")
        return file


def _source(text: str | None, file: Path | None, settings: Settings) -> Source:
    if text is not None and not file:
        return readers.from_text(text, "input", every_line=settings.every_line)
    if text is None and file:
        return readers.read(file, settings.encoding, every_line=settings.every_line, alone=True)
    raise InputError("The tool takes either text or path.", "Give exactly one.")
