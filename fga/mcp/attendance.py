"""The tools that start a chat's session, and say who is there."""

import getpass
import time
from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import Field

from fga.errors import FgaError
from fga.mcp import schemas
from fga.mcp.toolset import ChatId, Toolset, actions_in
from fga.settings import Settings
from fga.settings.loading import load
from fga.store.listing import last_work
from fga.store.session import Session

IDLE_LIMIT = 24 * 3600


class Attendance(Toolset):
    async def init(
        self,
        session_id: ChatId = None,
        task: Annotated[str | None, Field(description="What the chat is for, in a few words.")] = None,
    ) -> schemas.Initialized:
        """Start this chat's session, or resume one by its id."""
        known = self._find(session_id)
        is_live = bool(known and not self._is_expired(known))
        session = known or self._start("chat")
        with self._action(session, session_id=session_id, task=task):
            self._tasks[session.id] = task or self._tasks[session.id]
            if is_live:
                return schemas.Initialized(status="already_initialized", session_id=session.id)
            return schemas.Initialized(
                status="initialized", session_id=session.id, revived=bool(known), briefing=self._briefing(session)
            )

    async def status(self, session_id: ChatId = None) -> schemas.Status:
        """Say whether a session is active. One that was idle for 24 hours is expired, and init revives it."""
        session = self._find(session_id)
        if not session or self._is_expired(session):
            return schemas.Status(status="expired" if session_id else "not_initialized", session_id=session_id)
        with self._action(session):
            return schemas.Status(
                status="active",
                session_id=session.id,
                started=session.info.created,
                duration_seconds=int(time.time() - datetime.fromisoformat(session.info.created).timestamp()),
                action_count=len(actions_in(session)),
                user=_user_name(load(self._options()).settings),
            )

    async def who_am_i(self, session_id: ChatId = None) -> schemas.Identity:
        """This client's name and version, its session, project and task, and its other live sessions."""
        session = self._require(session_id) if session_id else self._chat()
        if not session:
            raise FgaError("This chat has no session yet.", "Call init.")
        with self._action(session):
            name, version = self._client
            live = self._online()
            running = (each.task for each in live if each.session_id == session.id and each.kind == "run")
            mine = {each.session_id for each in live if each.client == f"{name} {version}"}
            return schemas.Identity(
                client_name=name,
                client_version=version,
                session_id=session.id,
                started=session.info.created,
                project=str(self._project),
                current_task=next(running, self._tasks[session.id]),
                other_sessions=sorted(mine - {session.id}),
            )

    async def list_online(self, session_id: ChatId = None) -> schemas.Online:
        """Every client and run that is live on this store, in any process."""
        with self._action(self._chat(session_id)):
            return schemas.Online(online=self._online())

    def _is_expired(self, session: Session) -> bool:
        return time.time() - last_work(self._store.root / session.name) > IDLE_LIMIT

    def _online(self) -> list[schemas.Holder]:
        """A chat's session may have been cleaned under it."""
        live = self._store.locks.live()
        return [schemas.Holder(**each) for each in live if self._store.session_names(each["session_id"])]

    def _briefing(self, session: Session) -> schemas.Briefing:
        """What an assistant is told when a chat begins."""
        settings = load(self._options()).settings
        others = [each for each in self._store.summaries() if each.id != session.id and each.status != "empty"][:5]
        current = self._store.current_id()
        steps = [
            f"Session {each.id} is {each.status}: the user can finish it with `fga run --session {each.id}`."
            for each in others
            if each.status in ("created", "unfinished", "partial", "failed")
        ]
        steps += [f"The terminal is in session {current}: read or ask about it with that id."] if current else []
        steps.append(
            "Ask about this session's document."
            if session.state.sources
            else "Call analyze with a text or a file, or ask with paths."
        )
        shown = ("engine", "model", "vendor", "strategy", "extractor", "jobs", "context_tokens")
        return schemas.Briefing(
            user=_user_name(settings),
            project=str(self._project),
            settings={key: getattr(settings, key) for key in shown},
            current_session=current,
            recent_sessions=[schemas.Listed.of(each) for each in others],
            next_steps=steps,
        )


def _user_name(settings: Settings) -> str:
    with suppress(OSError, KeyError):
        return settings.user or getpass.getuser()
    return "unknown"
