"""fga agents, doctor and mcp: what fga has to work with."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fga.agents import Agent, Catalogue, suggestions
from fga.analysis.request import load_catalogue
from fga.cli.app import Shared, agent_parameter, app, command
from fga.cli.inputs import read_input
from fga.cli.terminal import columns, note, say, say_table
from fga.doctor import examine
from fga.errors import missing_extra
from fga.settings.loading import load
from fga.text import shorten


@command(app, "encoding")
def agents(
    shared: Shared,
    name: Annotated[
        list[str] | None, agent_parameter(Argument, metavar="WORD", help="A name to show, or words to rank by.")
    ] = None,
    search: Annotated[str | None, Option(metavar="WORDS", help="Search, even if an agent has that name.")] = None,
    input: Annotated[
        str | None, Option("--for", metavar="INPUT", help="Suggest patterns for a file, or - for stdin.")
    ] = None,
) -> None:
    """Find an agent: built in, your own, or a fabric pattern."""
    catalogue, words = load_catalogue(shared.flags), " ".join(name or ())
    if input:
        _suggest(shared, catalogue, input)
        return
    found = suggestions.by_words(catalogue, search or words) if search or words else suggestions.readable(catalogue)
    if words and (words in catalogue or not found):
        _show(shared, catalogue[words])
        return
    shared.exit_if_json([agent.model_dump(mode="json", exclude={"cues", "pattern"}) for agent in found])
    shown = found[:20] if search or words else found
    width = min(max((len(agent.name) for agent in shown), default=0), 30)
    for agent in shown:
        start = f"{agent.name:{width}}  "
        origin = "" if agent.origin == "fabric" else f"({agent.origin}) "
        say((start + shorten(origin + agent.description, max(columns() - len(start), 10))).rstrip())
    if not found:
        note(f"No agent matches '{search}'.")


def _show(shared: Shared, agent: Agent) -> None:
    details = agent.model_dump(mode="json", exclude={"cues"})
    shared.exit_if_json(details)
    pattern = details.pop("pattern")
    say_table((key, ", ".join(value) if isinstance(value, list) else value) for key, value in details.items() if value)
    say(f"\n{pattern.strip()}")


def _suggest(shared: Shared, catalogue: Catalogue, input: str) -> None:
    argument = "" if input == "-" else f" {shlex.quote(input)}"
    found = [
        {"name": name, "reason": why, "description": catalogue[name].description, "command": f"fga -p {name}{argument}"}
        for name, why in suggestions.for_input(catalogue, read_input(input, load(shared.flags).settings)).items()
    ]
    shared.exit_if_json(found)
    for each in found:
        say(shorten(f"{each['name']}: {each['reason']}. {each['description']}", columns()))
        say(f"  {each['command']}")
    if not found:
        note(f"No installed pattern suits it; `fabric --setup` installs them. Or try: fga analyze{argument}")


@command(app, "model", "vendor")
def doctor(shared: Shared) -> int:
    """Check fabric, its model and the store, and say how to mend each.

    It shows every vendor in force. It asks Ollama about its models, and makes no call to any model.
    """
    checks = examine(shared.flags)
    code = 1 if any(check.state == "problem" for check in checks) else 0
    shared.exit_if_json({"ok": not code, "checks": checks}, code)
    say_table((each.name, each.state, ". ".join(filter(None, [each.detail.rstrip("."), each.mend]))) for each in checks)
    return code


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
