"""Turn a long, messy text into a report that can be checked. docs/api.md describes these names.

They are imported on first use, so that the `fga` command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fga.version import __version__

if TYPE_CHECKING:
    from fga.agents import Agent
    from fga.agents.selection import Selection, select_context
    from fga.analysis.results import DimensionResult, Result, SessionRef, StepResult
    from fga.api import (
        analyze,
        ask,
        check,
        close_task,
        get_agent,
        list_findings,
        list_sessions,
        list_tasks,
        open_session,
        pin_session,
        search_sessions,
    )
    from fga.asking.answering import Answer
    from fga.asking.coverage import Coverage
    from fga.asking.searching import Hit
    from fga.calls.usage import Usage
    from fga.engines.base import Call, CallError, Engine, Model, TooLongError, TransientError
    from fga.errors import FgaError, InputError
    from fga.events import Event
    from fga.ledger.items import Item, Mention
    from fga.messages import Conversation, MemoryConversation, Message, Role, ToolCall
    from fga.replies import Evidence, Finding
    from fga.sessions.viewing import SessionView
    from fga.store.listing import SessionSummary
    from fga.store.trees import FileConversation
    from fga.topics import Dimension

__all__ = [
    "Agent",
    "Answer",
    "Call",
    "CallError",
    "Conversation",
    "Coverage",
    "Dimension",
    "DimensionResult",
    "Engine",
    "Event",
    "Evidence",
    "FgaError",
    "FileConversation",
    "Finding",
    "Hit",
    "InputError",
    "Item",
    "MemoryConversation",
    "Mention",
    "Message",
    "Model",
    "Result",
    "Role",
    "Selection",
    "SessionRef",
    "SessionSummary",
    "SessionView",
    "StepResult",
    "TooLongError",
    "ToolCall",
    "TransientError",
    "Usage",
    "__version__",
    "analyze",
    "ask",
    "check",
    "close_task",
    "get_agent",
    "list_findings",
    "list_sessions",
    "list_tasks",
    "open_session",
    "pin_session",
    "search_sessions",
    "select_context",
]
_MODULES = (
    "fga.errors",
    "fga.messages",
    "fga.events",
    "fga.agents.selection",
    "fga.engines.base",
    "fga.store.trees",
    "fga.analysis.results",
    "fga.replies",
    "fga.ledger.items",
    "fga.asking.answering",
    "fga.api",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in __all__:
            for module in map(import_module, _MODULES):
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module 'fga' has no attribute '{name}'")
