"""The sessions that one client is attending, and the record of its tool calls in them."""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import orjson

from fga.errors import FgaError
from fga.messages import Message, Role, ToolCall
from fga.store import names
from fga.store.listing import last_work, note_work
from fga.store.session import Session
from fga.store.store import Store

IDLE_LIMIT = 24 * 3600


class Chats:
    def __init__(self, store: Store, lifetime: ExitStack) -> None:
        self.store = store
        self.tasks: dict[str, str | None] = {}
        """What each attended session is for, latest last. Being attended ends with the process."""
        self._lifetime = lifetime

    def start(self, label: str) -> Session:
        """An ordinary session with no input yet. The terminal's current session stays as it is."""
        with self.store.add(Session.draft(label), "init") as session:
            return session

    def find(self, session_id: str | None) -> Session | None:
        """Unlike in the terminal, no id never means the current session, and a prefix is not enough."""
        known = self.store.session_names(session_id) if session_id and len(session_id) >= 7 else []
        return self.store.open(known[0]) if known else None

    def require(self, session_id: str) -> Session:
        if session := self.find(session_id):
            return session
        raise FgaError(f"There is no session '{session_id}'.", "Call init, or list_sessions.")

    def latest(self) -> Session | None:
        with suppress(FgaError):  # a damaged session must not stop the tools that do not need it
            return self.find(next(reversed(self.tasks), None))
        return None

    def is_expired(self, session: Session) -> bool:
        return time.time() - last_work(self.store.root / session.name) > IDLE_LIMIT

    def attend(self, session: Session, client: str) -> None:
        if session.id not in self.tasks:
            self.store.prepare()
            self._lifetime.enter_context(self.store.locks.attending(session.id, client))
            given = (orjson.loads(call.arguments).get("task") for call in reversed(_calls(session)))
            self.tasks[session.id] = next(filter(None, given), None)
        self.tasks[session.id] = self.tasks.pop(session.id)

    def online(self) -> list[dict[str, Any]]:
        """A chat's session may have been cleaned under it."""
        return [each for each in self.store.locks.live() if self.store.session_names(each["session_id"])]

    def actions(self, session: Session) -> int:
        return len(_calls(session))

    @contextmanager
    def action(self, session: Session | None, client: str, tool: str, arguments: Mapping[str, Any]) -> Iterator[None]:
        """Record a tool call and how it ended. Documents and reports stay out: they belong to their own sessions."""
        if not session:
            yield
            return
        self.attend(session, client)
        given = {key: value for key, value in arguments.items() if value is not None}
        call = ToolCall(secrets.token_hex(6), tool, orjson.dumps(given).decode())
        transcript = session.tree.conversation(names.TOOL_CALLS)
        transcript.add(Message(Role.ASSISTANT, "", (call,)))
        note_work(self.store.root / session.name)
        outcome = "cancelled"
        try:
            yield
            outcome = "ok"
        except Exception:
            outcome = "error"
            raise
        finally:
            if self.store.session_names(session.name):  # else it was cleaned meanwhile, and must stay so
                transcript.add(Message(Role.TOOL, outcome, tool_call_id=call.id))


def _calls(session: Session) -> list[ToolCall]:
    return [call for message in session.tree.conversation(names.TOOL_CALLS).messages() for call in message.tool_calls]
