"""A chat's session: the tools that start it and say who is there, and the record of every tool's calls.

A tool's docstring and the descriptions of its parameters are what the assistant reads.
"""

import getpass
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import orjson
from mcp.server.mcpserver import Context
from pydantic import Field

from fga.errors import FgaError
from fga.events import Progress
from fga.mcp import schemas
from fga.messages import Message, Role, ToolCall
from fga.settings import Settings
from fga.settings.loading import load
from fga.store import names
from fga.store.listing import last_work, note_work
from fga.store.session import Session
from fga.store.store import Store

ChatId = Annotated[str | None, Field(description="This chat's session, as init returned it.")]
IDLE_LIMIT = 24 * 3600


class Connection(ExitStack):
    """What lasts from one call to the next. Closing it ends the client's attendance of its sessions."""

    def __init__(self, flags: Mapping[str, Any]) -> None:
        super().__init__()
        self.store = Store.at(flags.get("cache_dir"))
        self.flags = {**flags, "cache_dir": self.store.root.parent, "no_save": False, "dry_run": False}
        self.tasks: dict[str, str | None] = {}
        """What each attended session is for, latest last."""


class Chat:
    """Its public methods are tools, and an instance serves one call of one of them."""

    def __init__(self, connection: Connection, tool: str, ctx: Context, progress: Progress) -> None:
        self._connection = connection
        self._store = connection.store
        self._tasks = connection.tasks
        self._tool = tool
        self._progress = progress
        self._project = Path.cwd().resolve()
        given = ctx.session.client_params
        self._client = (given.client_info.name, given.client_info.version) if given else ("unknown", "")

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

    def _options(self, **given: object) -> dict[str, Any]:
        return self._connection.flags | {key: value for key, value in given.items() if value not in (None, "")}

    def _start(self, label: str) -> Session:
        """An ordinary session with no input yet. The terminal's current session stays as it is."""
        with self._store.add(Session.draft(label), "init") as session:
            return session

    def _find(self, session_id: str | None) -> Session | None:
        """Unlike in the terminal, no id never means the current session, and a prefix is not enough."""
        known = self._store.session_names(session_id) if session_id and len(session_id) >= 7 else []
        return self._store.open(known[0]) if known else None

    def _require(self, session_id: str) -> Session:
        if session := self._find(session_id):
            return session
        raise FgaError(f"There is no session '{session_id}'.", "Call init, or list_sessions.")

    def _chat(self, session_id: str | None = None) -> Session | None:
        """The session named, else the latest that this client has attended."""
        if session := self._find(session_id):
            return session
        with suppress(FgaError):  # a damaged session must not stop the tools that do not need it
            return self._find(next(reversed(self._tasks), None))
        return None

    def _attend(self, session: Session) -> None:
        if session.id not in self._tasks:
            self._store.prepare()
            self._connection.enter_context(self._store.locks.attending(session.id, " ".join(self._client)))
            given = (orjson.loads(call.arguments).get("task") for call in reversed(actions_in(session)))
            self._tasks[session.id] = next(filter(None, given), None)
        self._tasks[session.id] = self._tasks.pop(session.id)

    @contextmanager
    def _action(self, session: Session | None, **arguments: object) -> Iterator[None]:
        """Record this call and how it ended. Documents and reports stay out: they belong to their own sessions."""
        if not session:
            yield
            return
        self._attend(session)
        given = {key: value for key, value in arguments.items() if value is not None}
        call = ToolCall(secrets.token_hex(6), self._tool, orjson.dumps(given).decode())
        transcript = session.tree.conversation(names.TOOL_CALLS)
        transcript.add(Message(Role.ASSISTANT, "", (call,)))
        note_work(self._store.root / session.name)
        outcome = "cancelled"
        try:
            yield
            outcome = "ok"
        except Exception:
            outcome = "error"
            raise
        finally:
            if self._store.session_names(session.name):  # else it was cleaned meanwhile, and must stay so
                transcript.add(Message(Role.TOOL, outcome, tool_call_id=call.id))


def actions_in(session: Session) -> list[ToolCall]:
    return [call for message in session.tree.conversation(names.TOOL_CALLS).messages() for call in message.tool_calls]


def _user_name(settings: Settings) -> str:
    with suppress(OSError, KeyError):
        return settings.user or getpass.getuser()
    return "unknown"
