"""What all tools share. A tool's docstring and the descriptions of its parameters are what the assistant reads."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from fga.errors import InputError
from fga.mcp.chats import Chats
from fga.store.session import Session

ChatId = Annotated[str | None, Field(description="This chat's session, as init returned it.")]
SessionId = Annotated[str, Field(description="A session's whole id, as another tool returned it.")]
LedgerPath = Annotated[
    str | None, Field(description="The Markdown file in the project that keeps tasks. By default the project's own.")
]
Limit = Annotated[int, Field(description="The most to return.")]


class Toolset:
    def __init__(self, chats: Chats, flags: Mapping[str, Any]) -> None:
        self._chats = chats
        self._store = chats.store
        self._flags = {**flags, "no_save": False, "dry_run": False}
        self._project = Path.cwd().resolve()

    def _action(
        self, ctx: Context, session: Session | None, tool: str, **given: object
    ) -> AbstractContextManager[None]:
        return self._chats.action(session, " ".join(client_of(ctx)), tool, given)

    def _chat(self, session_id: str | None) -> Session | None:
        return self._chats.find(session_id) or self._chats.latest()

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


def client_of(ctx: Context) -> tuple[str, str]:
    parameters = ctx.session.client_params
    return (parameters.client_info.name, parameters.client_info.version) if parameters else ("unknown", "")
