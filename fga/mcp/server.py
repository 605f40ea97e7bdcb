"""Serve the tools over stdio."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from fga.errors import FgaError
from fga.mcp import schemas
from fga.mcp.attendance import Attendance
from fga.mcp.chats import Chats
from fga.mcp.lookup import Lookup
from fga.mcp.work import Work
from fga.store.store import Store
from fga.version import __version__

_Tool = Callable[..., Awaitable[object]]

# That a chat's own log gets a line does not count as a change.
_LOOKS = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_SETS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)
_CALLS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=True)


def serve(flags: Mapping[str, Any]) -> None:
    instructions = "Call init once for each chat, and pass its session_id to the other tools."
    server = MCPServer("fga", version=__version__, instructions=instructions, log_level="WARNING")
    with ExitStack() as lifetime:
        chats = Chats(Store.at(flags.get("cache_dir")), lifetime)
        attendance, work, lookup = Attendance(chats, flags), Work(chats, flags), Lookup(chats, flags)
        tools: list[tuple[_Tool, str, ToolAnnotations]] = [
            (attendance.init, "Start or resume a session", _ADDS),
            (attendance.status, "Check a session", _LOOKS),
            (attendance.who_am_i, "Describe this chat", _LOOKS),
            (attendance.list_online, "List live clients and runs", _LOOKS),
            (work.analyze, "Analyze a document", _CALLS),
            (work.check, "Check a text against its sources", _CALLS),
            (work.ask, "Ask about documents", _CALLS),
            (lookup.list_sessions, "List sessions", _LOOKS),
            (lookup.read, "Read a report", _LOOKS),
            (lookup.findings, "List findings", _LOOKS),
            (lookup.search, "Search sessions", _LOOKS),
            (lookup.list_tasks, "List the ledger's tasks", _LOOKS),
            (lookup.close_task, "Close a task in the ledger", _SETS),
            (lookup.pin, "Pin a session", _SETS),
        ]
        for tool, title, hints in tools:
            server.add_tool(_explaining(tool), title=title, annotations=hints)
        server.run()


def _explaining(tool: _Tool) -> _Tool:
    @wraps(tool)
    async def call(**arguments: object) -> object:
        try:
            result = await tool(**arguments)
        except (FgaError, OSError) as error:
            raise ToolError(str(error)) from error
        return _failure(result) if isinstance(result, schemas.Analysis) and result.status == "failed" else result

    return call


def _failure(analysis: schemas.Analysis) -> CallToolResult:
    """An error, which still has the whole result for a client that reads it."""
    cause = next((step.error for step in analysis.steps if step.status == "failed"), "")
    text = f"The analysis failed. {cause} To try again, call analyze with the session_id {analysis.session_id}."
    result = analysis.model_dump(mode="json")
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=result, is_error=True)
