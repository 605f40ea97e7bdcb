"""fga doctor and mcp."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from fga.cli.app import MODEL, Shared, app, command
from fga.cli.terminal import say_json, say_table
from fga.doctor import examine
from fga.errors import missing_extra


@command(app, MODEL)
def doctor(shared: Shared) -> int:
    """Check fabric, its model and the store, and say how to mend each.

    It shows every vendor in force. It asks Ollama about its models, and makes no call to any model.
    """
    checks = examine(shared.flags)
    healthy = all(check.state != "problem" for check in checks)
    if shared.json:
        say_json({"ok": healthy, "checks": checks})
    else:
        say_table(
            ("", "", ""),
            ((each.name, each.state, ". ".join(filter(None, [each.detail.rstrip("."), each.mend]))) for each in checks),
        )
    return 0 if healthy else 1


@command(app)
def mcp(
    shared: Shared,
    project: Annotated[
        Path | None, Option(metavar="DIR", help="The folder that tools may read. By default this one.")
    ] = None,
) -> None:
    """Serve fga to a chat assistant, over stdio."""
    try:
        from fga.mcp.server import serve
    except ImportError as error:
        raise missing_extra("mcp", "fga mcp") from error
    flags = {key: value.absolute() for key, value in shared.flags.items()}
    if project:
        os.chdir(project)
    serve(flags)
