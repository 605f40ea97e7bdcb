"""fga agents, doctor and mcp."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fga.cli.app import MODEL, Shared, agent_parameter, app, command
from fga.cli.terminal import note, say, say_json, say_table
from fga.errors import missing_extra


@command(app)
def agents(
    shared: Shared,
    name: Annotated[
        str | None, agent_parameter(Argument, metavar="[NAME]", help="An agent to show, or a word to search for.")
    ] = None,
    search: Annotated[str | None, Option(metavar="WORD", help="Search names, descriptions and keywords.")] = None,
) -> None:
    """List, search or show agents: built in, your own, and fabric's patterns."""
    from fga.analysis.request import load_catalogue

    catalogue = load_catalogue(shared.flags)
    if name and (name in catalogue or not catalogue.search(name)):
        details = catalogue[name].model_dump(mode="json", exclude={"cues"})
        if shared.json:
            say_json(details)
            return
        pattern = details.pop("pattern")
        rows = (
            (key, ", ".join(value) if isinstance(value, list) else value) for key, value in details.items() if value
        )
        say_table(("", ""), rows)
        say(f"\n{pattern}")
        return
    found = catalogue.search(search or name or "")
    if shared.json:
        say_json([agent.model_dump(mode="json", exclude={"cues", "pattern"}) for agent in found])
    elif found:
        say_table(("AGENT", "ORIGIN", "WHAT IT DOES"), ((each.name, each.origin, each.description) for each in found))
    else:
        note(f"No agent matches '{search}'.")


@command(app, MODEL)
def doctor(shared: Shared) -> int:
    """Check fabric, its model and the store, and say how to mend each."""
    from fga.doctor import examine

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
