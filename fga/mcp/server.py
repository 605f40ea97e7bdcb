"""Serve the tools over stdio."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial, wraps
from inspect import signature
from typing import Any

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations

from fga.errors import FgaError
from fga.events import Event
from fga.mcp import schemas
from fga.mcp.chat import Connection
from fga.mcp.tools import Tools
from fga.version import __version__

HEARTBEAT = 5
"""The most seconds between two reports of progress."""

# That a chat's own log gets a line does not count as a change.
_LOOKS = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_SETS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)
_CALLS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=True)
_TOOLS = [
    ("init", "Start or resume a session", _ADDS),
    ("status", "Check a session", _LOOKS),
    ("who_am_i", "Describe this chat", _LOOKS),
    ("list_online", "List live clients and runs", _LOOKS),
    ("analyze", "Analyze a document", _CALLS),
    ("check", "Check a text against its sources", _CALLS),
    ("ask", "Ask about documents", _CALLS),
    ("list_sessions", "List sessions", _LOOKS),
    ("read", "Read a report", _LOOKS),
    ("findings", "List findings", _LOOKS),
    ("search", "Search sessions", _LOOKS),
    ("list_tasks", "List the ledger's tasks", _LOOKS),
    ("close_task", "Close a task in the ledger", _SETS),
    ("pin", "Pin a session", _SETS),
]


def serve(flags: Mapping[str, Any]) -> None:
    instructions = "Call init once for each chat, and pass its session_id to the other tools."
    server = MCPServer("fga", version=__version__, instructions=instructions, log_level="WARNING")
    with Connection(flags) as connection:
        for name, title, hints in _TOOLS:
            server.add_tool(_tool(connection, name), title=title, annotations=hints)
        server.run()


def _tool(connection: Connection, name: str) -> Callable[..., Awaitable[object]]:
    """A method of `Tools` as the SDK wants it: a function that takes the call's context in place of `self`."""
    method = getattr(Tools, name)

    @wraps(method)
    async def call(ctx: Context, **arguments: object) -> object:
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        work = asyncio.create_task(method(Tools(connection, name, ctx, events.put_nowait), **arguments))
        work.add_done_callback(lambda _: events.put_nowait(None))
        try:
            await _report(ctx, events)
            result = work.result()
        except (FgaError, OSError) as error:
            raise ToolError(str(error)) from error
        finally:  # if the client cancels, cancel the work once and let it stop its children
            work.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.gather(work, return_exceptions=True)
        return _failure(result) if isinstance(result, schemas.Analysis) and result.status == "failed" else result

    call.__dict__["__signature__"] = signature(partial(method, None))
    call.__annotations__ = method.__annotations__ | {"ctx": Context}
    return call


async def _report(ctx: Context, events: asyncio.Queue[Event | None]) -> None:
    """Pass on the work's progress, until None ends it."""
    sent = 0
    while True:
        event: Event | None = Event("waiting", "Still working.")
        with anyio.move_on_after(HEARTBEAT):
            event = await events.get()
        if not event:
            return
        if event.kind != "planned":
            sent += 1
            await ctx.report_progress(sent, message=event.message)


def _failure(analysis: schemas.Analysis) -> CallToolResult:
    """An error, which still has the whole result for a client that reads it."""
    cause = next((step.error for step in analysis.steps if step.status == "failed"), "")
    text = f"The analysis failed. {cause} To try again, call analyze with the session_id {analysis.session_id}."
    result = analysis.model_dump(mode="json")
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=result, is_error=True)
