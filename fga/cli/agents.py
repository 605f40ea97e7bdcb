"""fga agents."""

import shlex
from typing import Annotated

from typer import Argument, Option

from fga.agents import Agent, Catalogue, suggestions
from fga.analysis.request import load_catalogue
from fga.cli.app import Shared, agent_parameter, app, command, flags
from fga.cli.inputs import read_input
from fga.cli.terminal import columns, note, say, say_json, say_table
from fga.settings.loading import load
from fga.text import shorten


@command(app, flags("encoding"))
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
        return _suggest(shared, catalogue, input)
    found = suggestions.by_words(catalogue, search or words) if search or words else suggestions.readable(catalogue)
    if words and (words in catalogue or not found):
        return _show(shared, catalogue[words])
    if shared.json:
        say_json([agent.model_dump(mode="json", exclude={"cues", "pattern"}) for agent in found])
    elif found:
        _list(found[:20] if search or words else found)
    else:
        note(f"No agent matches '{search}'.")
    return None


def _list(found: list[Agent]) -> None:
    width = min(max(len(agent.name) for agent in found), 30)
    for agent in found:
        start = f"{agent.name:{width}}  "
        origin = "" if agent.origin == "fabric" else f"({agent.origin}) "
        say((start + shorten(origin + agent.description, max(columns() - len(start), 10))).rstrip())


def _show(shared: Shared, agent: Agent) -> None:
    details = agent.model_dump(mode="json", exclude={"cues"})
    if shared.json:
        say_json(details)
        return
    pattern = details.pop("pattern")
    rows = ((key, ", ".join(value) if isinstance(value, list) else value) for key, value in details.items() if value)
    say_table(("", ""), rows)
    say(f"\n{pattern.strip()}")


def _suggest(shared: Shared, catalogue: Catalogue, input: str) -> None:
    argument = "" if input == "-" else f" {shlex.quote(input)}"
    found = [
        vars(each) | {"command": f"fga -p {each.name}{argument}"}
        for each in suggestions.for_input(catalogue, read_input(input, load(shared.flags).settings))
    ]
    if shared.json:
        say_json(found)
        return
    for each in found:
        say(shorten(f"{each['name']}: {each['reason']}. {each['description']}", columns()))
        say(f"  {each['command']}")
    if not found:
        note(f"No installed pattern suits it; `fabric --setup` installs them. Or try: fga analyze{argument}")
