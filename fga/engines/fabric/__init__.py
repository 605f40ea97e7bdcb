"""Everything that knows how fabric behaves. The rest of fga may import this module, and none below it.

The engine is imported late, because cleaning needs only the session files and must start quickly.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from fga.engines.fabric.fetching import PAGE_SERVICE, VIDEO_SERVICE, fetch_page, fetch_video
from fga.engines.fabric.home import INSTALL_HINT, FabricHome, find_binary, folder, patterns, preamble
from fga.engines.fabric.sessions import continued, session_files, session_name, users_turns, write_session

if TYPE_CHECKING:
    from fga.engines.fabric.engine import FabricEngine

NAME = "fabric"


def connect(program: str | None, options: Mapping[str, object] | None = None) -> "FabricEngine | None":
    """The engine, or None if fabric is not installed. One that is there but broken is an error."""
    from fga.engines.fabric.engine import FabricEngine

    binary = find_binary(program)
    return FabricEngine(binary, FabricHome(), options or {}) if binary else None
