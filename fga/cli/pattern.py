"""fga -p: one fabric pattern in a pipe."""

import os
import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fga.cli import render
from fga.cli.app import CALLS, CHECK, Shared, agent_parameter, app, command
from fga.cli.inputs import Page, Video, fetch, read_bytes, read_several
from fga.cli.terminal import Display, note, say, say_json
from fga.concurrency import wait
from fga.engines import fabric
from fga.errors import InputError
from fga.settings import MODEL_OPTIONS
from fga.text import shorten

_OWN = ("variables", "language", "parts", "name", "encoding", "no_save", "dry_run", *MODEL_OPTIONS)
_LIKE_A_PATH = re.compile(r"\.\w+$|^\S*/")
"""Any other argument that names no file is meant as text, as fabric would take it."""


@command(app, *_OWN, *CHECK, *CALLS, "quiet", ignore_unknown_options=True)
def pattern(
    shared: Shared,
    inputs: Annotated[list[str] | None, Argument(metavar="INPUT", help="Files. By default stdin.")] = None,
    name_or_path: Annotated[
        str | None, agent_parameter(Option, "--pattern", "-p", metavar="PATTERN", help="A name, or a file's path.")
    ] = None,
    cite: Annotated[bool, Option("--cite", help="Add citations, and check each finding.")] = False,
    variable: Annotated[
        list[str] | None, Option("--variable", "-v", metavar="NAME:VALUE", help="A variable for the pattern.")
    ] = None,
    context: Annotated[str | None, Option("--context", "-C", metavar="NAME", help="One of fabric's contexts.")] = None,
    strategy: Annotated[str | None, Option(metavar="NAME", help="One of fabric's strategies, such as cot.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write the result there too.")] = None,
    video: Video = None,
    page: Page = None,
    stream: Annotated[bool, Option("--stream", "-s", help="Print the reply as it comes.")] = False,
) -> int:
    """Run one fabric pattern, at any length. Also: fga -p PATTERN

    It reads stdin or files, and prints only the pattern's result. The flags mean what they mean in fabric.
    """
    from fga.analysis.modes import single_pattern

    files = list(inputs or ())
    if unknown := next((each for each in files if each.startswith("-") and each != "-"), None):
        flag = unknown.partition("=")[0]
        raise InputError(f"fga -p does not take {flag}.", "If it is one of fabric's flags, use fabric for this call.")
    if not (name_or_path := name_or_path or (files.pop(0) if files else None)):
        raise InputError("No pattern is named.", "Try `fga -p summarize`, or see `fga agents`.")
    absent = (each for each in files if each != "-" and not os.path.lexists(each))
    if message := next((each for each in absent if not _LIKE_A_PATH.search(each)), None):
        raise InputError(
            f"There is no file '{shorten(message, 60)}', and the arguments of fga -p are files.",
            f'Pipe text in: echo "..." | fga -p {name_or_path}',
        )
    if output and (output.exists() or not output.parent.is_dir()):  # fabric never overwrites either
        problem = "is there already" if output.exists() else "is in no folder"
        raise InputError(f"{output} {problem}.", "Give -o another name.")

    if not cite and (shared.flags.get("check") == "model" or "check_model" in shared.flags):
        raise InputError("A pattern's result is checked only with --cite.", "Add --cite.")
    options = shared.flags | {"variables": [*shared.flags.get("variables", ()), *_variables(variable or [])]}
    request = single_pattern.request_for(name_or_path, options, fabric.preamble(strategy, context))
    sources = fetch(video, page, request.settings)
    read = read_several(files) if files or sources else [read_bytes(None)]
    sources += [single_pattern.source_of(request, *each) for each in read]
    with Display(shared.quiet, transient=True) as display:
        show = display.stream if stream and not (cite or shared.json) else None
        result = wait(
            single_pattern.apply(request.telling(display), sources, show, cite=cite, with_findings=bool(shared.json))
        )

    if result.status == "planned":
        return render.result(shared, result)
    if output and result.text:
        with output.open("x", encoding="utf-8") as file:
            file.write(result.text + "\n")
    if shared.json:
        say_json(result)
    elif display.streamed and not result.text.startswith(display.streamed):
        say()
        if result.text and result.usage.failed:
            note("fga: The text above is incomplete. A second reply is whole: the same command prints it at no cost.")
            return render.EXIT_CODES["partial"]
        if result.text:
            note("fga: The text above has turned out to be the model's thinking. Its reply follows.")
            say(result.text)
    elif result.text:
        say(result.text.removeprefix(display.streamed))
        if cite and not shared.quiet:
            note(result.tally)
    for problem in filter(None, (*result.warnings, *(step.error for step in result.steps))):
        if problem not in display.said:
            note(f"fga: {problem}")
    return render.EXIT_CODES[result.status]


def _variables(assignments: list[str]) -> list[str]:
    """As --var takes them. Fabric's help writes a name with a # before it, and its patterns mostly without."""
    if wrong := next((each for each in assignments if ":" not in each), None):
        raise InputError(f"-v cannot be '{wrong}'.", "Write it as NAME:VALUE.")
    pairs = (each.split(":", 1) for each in assignments)
    return [f"{spelling}={value}" for name, value in pairs for spelling in (name, name.removeprefix("#"))]
