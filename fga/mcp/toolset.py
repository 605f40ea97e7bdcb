"""What all tools share. A tool's docstring and the descriptions of its parameters are what the assistant reads."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import orjson
from mcp.server.mcpserver import Context
from pydantic import Field

from fga.errors import FgaError, InputError
from fga.events import Progress
from fga.messages import Message, Role, ToolCall
from fga.store import names
from fga.store.listing import note_work
from fga.store.session import Session
from fga.store.store import Store

ChatId = Annotated[str | None, Field(description="This chat's session, as init returned it.")]
SessionId = Annotated[str, Field(description="A session's whole id, as another tool returned it.")]
LedgerPath = Annotated[
    str | None, Field(description="The Markdown file in the project that keeps tasks. By default the project's own.")
]


class Connection(ExitStack):
    """What lasts from one call to the next. Closing it ends the client's attendance of its sessions."""

    def __init__(self, flags: Mapping[str, Any]) -> None:
        super().__init__()
        self.store = Store.at(flags.get("cache_dir"))
        self.flags = {**flags, "cache_dir": self.store.root.parent, "no_save": False, "dry_run": False}
        self.tasks: dict[str, str | None] = {}
        """What each attended session is for, latest last."""


class Toolset:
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


def actions_in(session: Session) -> list[ToolCall]:
    return [call for message in session.tree.conversation(names.TOOL_CALLS).messages() for call in message.tool_calls]
