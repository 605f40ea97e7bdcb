"""fga check."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from fga.cli import plans, render
from fga.cli.app import CALLS, CHECK, QUIET, Shared, app, command, flags
from fga.cli.inputs import STDIN, read_bytes, read_input, refuse_address
from fga.errors import InputError

FLAGGED = 4


@command(app, flags("report", "every_line", "encoding", "name", "no_save", "dry_run"), CHECK, CALLS, QUIET)
def check(
    shared: Shared,
    summary: Annotated[str, Argument(metavar="SUMMARY", help="The text to check, or - for stdin.")],
    inputs: Annotated[list[str], Argument(metavar="SOURCE", help="The files or folders that it is about.")],
) -> int:
    """Check someone else's summary against its sources.

    It says what is wrong and what is missing. The exit code is 4 if anything is flagged.
    """
    from fga import readers
    from fga.analysis import preflight
    from fga.analysis.modes import foreign_text
    from fga.cli.progress import Display
    from fga.concurrency import wait

    request = foreign_text.request_for(shared.flags)
    settings, names = request.settings, [summary, *inputs]
    if names.count("-") > 1:
        raise InputError("Stdin can be only one of the inputs.", "Save the other to a file, or use <(command).")
    for name in inputs:
        refuse_address(name)
    preflight.spare_inputs(settings.report, (STDIN if name == "-" else Path(name) for name in names))
    text = readers.from_bytes(*read_bytes(summary), settings.encoding, every_line=True)
    with Display(shared.quiet) as display:
        request = request.telling(display)
        read = foreign_text.sources_at(request, [Path(name) for name in inputs if name != "-"], Path(summary))
        read += [read_input("-", settings)] if "-" in inputs else []
        result = wait(foreign_text.check(request, text, read, current=True))
    if result.status == "planned":
        shared.show(result, plans.show_cost)
        return 0
    render.result(result, json=shared.json, quiet=shared.quiet)
    return FLAGGED if any(finding.check == "flagged" for finding in result.findings) else 0
