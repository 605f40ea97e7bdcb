"""The one message type of every transcript, and the conversations that hold it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol, Self


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """The arguments as JSON text."""

    def __post_init__(self) -> None:
        if not isinstance(self.arguments, str):
            raise TypeError("A tool call's arguments are JSON text. Pass json.dumps(arguments).")


@dataclass(frozen=True)
class Message:
    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.content, str):
            raise TypeError("A message's content is text.")
        # A list kept from the caller would be a way to alter the history.
        object.__setattr__(self, "tool_calls", tuple(self.tool_calls or ()))
        object.__setattr__(self, "role", Role(self.role))

    def to_dict(self) -> dict[str, Any]:
        """The message as JSON values, without the optional fields that it does not use."""
        data: dict[str, Any] = {"role": self.role.value, "content": self.content}
        if self.tool_calls:
            data["tool_calls"] = [dict(vars(call)) for call in self.tool_calls]
        if self.tool_call_id is not None:
            data["tool_call_id"] = self.tool_call_id
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        calls = tuple(ToolCall(**call) for call in data.get("tool_calls") or ())
        return cls(data["role"], data.get("content") or "", calls, data.get("tool_call_id"))


class Conversation(Protocol):
    """An ordered history that threads can share. What it returns cannot alter it."""

    @property
    def id(self) -> str: ...

    def add(self, *messages: Message) -> None:
        """Append the messages, all or none, with no other thread's between them."""

    def messages(self) -> tuple[Message, ...]: ...

    def clear(self) -> None: ...


class MemoryConversation:
    """A conversation that ends with the process. Each method is one operation on a list, which needs no lock."""

    def __init__(self, id: str) -> None:
        self.id = id
        self._messages: list[Message] = []

    def add(self, *messages: Message) -> None:
        self._messages.extend(messages)

    def messages(self) -> tuple[Message, ...]:
        return tuple(self._messages)

    def clear(self) -> None:
        self._messages.clear()
