"""Serve the tools over stdio."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from fga.errors import FgaError
from fga.mcp.chats import Chats
from fga.mcp.tools import Tools
from fga.store.store import Store
from fga.version import __version__

_T = TypeVar("_T")
_P = ParamSpec("_P")


def serve(flags: Mapping[str, Any]) -> None:
    instructions = "Call init once for each chat, and pass its session_id to the other tools."
    server = MCPServer("fga", version=__version__, instructions=instructions, log_level="WARNING")
    with closing(Chats(Store.at(flags.get("cache_dir")))) as chats:
        tools = Tools(chats, flags)
        for name in ("init", "status", "who_am_i", "list_online", "analyze", "ask", "list_sessions", "read"):
            server.add_tool(_explaining(getattr(tools, name)))
        server.run()


def _explaining(tool: Callable[_P, Awaitable[_T]]) -> Callable[_P, Awaitable[_T]]:
    @wraps(tool)
    async def call(*arguments: _P.args, **keywords: _P.kwargs) -> _T:
        try:
            return await tool(*arguments, **keywords)
        except (FgaError, OSError) as error:
            raise ToolError(str(error)) from error

    return call
