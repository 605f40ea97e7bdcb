"""The tools that find, read and keep what sessions and the ledger hold. None calls a model."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from fga.asking import searching
from fga.concurrency import aside
from fga.errors import InputError
from fga.ledger import tasks
from fga.ledger.items import Item
from fga.masking import Masker
from fga.mcp import schemas
from fga.mcp.toolset import ChatId, LedgerPath, SessionId, Toolset, actions_in
from fga.replies.finding import Kind
from fga.report import tables
from fga.sessions import viewing
from fga.store import ledger_path, names
from fga.store.session import Session, masked

Limit = Annotated[int, Field(description="The most to return.")]


class Lookup(Toolset):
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

    def _ledger(self, path: str | None) -> Path:
        return ledger_path.find(self._options(ledger=path and self._inside(path)))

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
