"""fga analyze, run and check."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument

from fga import readers
from fga.analysis import lifecycle, preflight
from fga.analysis.modes import batch, foreign_text, stored
from fga.analysis.request import Request
from fga.analysis.results import MaskedValue, Result
from fga.calls.usage import Usage
from fga.cli import render
from fga.cli.app import CALLS, CHECK, INPUT, PLAN, SessionOption, Shared, agent_parameter, app, command
from fga.cli.inputs import STDIN, Page, Video, fetch, read_bytes, read_input, refuse_address
from fga.cli.terminal import Display, note, say, say_json
from fga.concurrency import wait
from fga.errors import InputError
from fga.readers import folders
from fga.readers.folders import InputFile
from fga.report.output_files import is_report, wrote
from fga.text import plural

DEFAULT_OUTPUT = Path("analysis-output")
FLAGGED = 4
_OWN = ("report", "ledger", "since", "date", "agents", "combine", "no_save", "dry_run", "workflow", "output")


@command(app, *_OWN, *INPUT, *PLAN, *CHECK, *CALLS, "quiet")
def analyze(
    shared: Shared,
    inputs: Annotated[list[str] | None, Argument(metavar="INPUT", help="Files, folders, or - for stdin.")] = None,
    video: Video = None,
    page: Page = None,
) -> int:
    """Analyze documents and print the report.

    The report and each agent's result also go to ./analysis-output, or to the folder given with -o.
    """
    request = Request.of(shared.flags)
    inputs = inputs or ([str(request.input_file)] if request.input_file else [])
    settings = request.settings
    output = settings.output or (None if settings.no_save or settings.report else DEFAULT_OUTPUT)
    if bool(inputs) + bool(video) + bool(page) > 1:
        raise InputError("-y and -u each stand for the one input.", "Analyze each apart, then `fga session merge`.")
    _vet(inputs or ["-"], settings.report)
    if len(inputs) > 1 or any(map(os.path.isdir, inputs)):
        return _analyze_many(shared, request, inputs, output)
    [source] = fetch(video, page, settings) or [read_input(inputs[0] if inputs else None, settings)]
    with Display(shared.quiet) as display:
        file = Path(inputs[0]) if inputs and inputs != ["-"] else None
        result = wait(lifecycle.analyze(request.telling(display), source, output, file=file))
    return render.result(shared, result)


@command(app, "output", *PLAN, *CHECK, *CALLS, "quiet")
def run(
    shared: Shared,
    agents: Annotated[
        list[str] | None, agent_parameter(Argument, metavar="AGENT", help="Agents to run again, or to add.")
    ] = None,
    session: SessionOption = None,
) -> int:
    """Run agents in an existing session, or finish it.

    Their dependants and the report are brought up to date. --model and --no-cache apply to the agents named,
    else to those that are unfinished, else to all.
    """
    with shared.store.edit(session, "run") as opened, Display(shared.quiet) as display:
        request = Request.of(shared.flags, opened, agents or ())
        result = wait(stored.run(request.telling(display), opened, shared.flags.get("output")))
    return render.result(shared, result)


@command(app, "report", "every_line", "encoding", "name", "no_save", "dry_run", *CHECK, *CALLS, "quiet")
def check(
    shared: Shared,
    summary: Annotated[str, Argument(metavar="SUMMARY", help="The text to check, or - for stdin.")],
    inputs: Annotated[list[str], Argument(metavar="SOURCE", help="The files or folders that it is about.")],
) -> int:
    """Check someone else's summary against its sources.

    It says what is wrong and what is missing. The exit code is 4 if anything is flagged.
    """
    request = foreign_text.request_for(shared.flags)
    settings, names = request.settings, [summary, *inputs]
    if names.count("-") > 1:
        raise InputError("Stdin can be only one of the inputs.", "Save the other to a file, or use <(command).")
    _vet(names, settings.report)
    text = readers.from_bytes(*read_bytes(summary), settings.encoding, every_line=True)
    with Display(shared.quiet) as display:
        request = request.telling(display)
        read = foreign_text.sources_at(request, [Path(name) for name in inputs if name != "-"], Path(summary))
        read += [read_input("-", settings)] if "-" in inputs else []
        result = wait(foreign_text.check(request, text, read, current=True))
    render.result(shared, result)
    return FLAGGED if any(finding.check == "flagged" for finding in result.findings) else 0


def _vet(inputs: list[str], report: Path | None) -> None:
    for name in inputs:
        refuse_address(name)
        preflight.spare_inputs(report, [STDIN if name == "-" else Path(name)])


def _documents(inputs: list[str], excluded: list[Path]) -> list[InputFile]:
    """fga's own reports are read only if they are named, or are all that there is."""
    found = folders.find(list(map(Path, inputs)), excluded, wrote, note)
    named = {Path(name).resolve() for name in inputs}
    documents = [each for each in found if each.path.resolve() in named or not is_report(each.path)]
    if documents and (reports := len(found) - len(documents)):
        note(f"Passed over {plural(reports, 'report')} that fga wrote.")
    return documents or found


def _analyze_many(shared: Shared, request: Request, inputs: list[str], output: Path | None) -> int:
    if "-" in inputs:
        raise InputError("Stdin cannot be one of several inputs.", "Save it to a file, or use <(command).")
    documents, used = _documents(inputs, [request.store.root, output or DEFAULT_OUTPUT]), Usage()
    masked: list[MaskedValue] = []
    statuses: Counter[str] = Counter()
    combined: list[str] = []

    def report(document: InputFile | None, result: Result | InputError) -> None:
        if isinstance(result, InputError):
            statuses["skipped"] += 1
            note(f"fga: skipped. {result}")
            if shared.json and document:
                say_json({"session": None, "status": "failed", "input": document.path, "error": str(result)})
            return
        if document:
            statuses[result.status] += 1
        else:
            combined.append(result.status)
        used.add(result.usage)
        if shared.json:
            render.result_json(result, input=document and document.path)
        elif result.status == "planned":
            masked.extend(result.masked)
        elif not document or not (output or request.settings.report):
            display.make_way()
            render.report(result)
        else:
            say(f"{result.status:8}  {render.nearby(result.report) if result.report else document.name}")

    with Display(shared.quiet, documents=len(documents)) as display:
        wait(batch.analyze_all(request.telling(display), documents, output, report))
    used.masked = len(request.placeholders)  # a value that several documents have counts once
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
    counts += "".join(f"; the combined report: {status}" for status in combined if status != "complete")
    if not request.settings.dry_run:
        note(f"\n{plural(len(documents), 'document')}: {counts}; {render.usage(used, request.engine.name)}.")
    elif not shared.json:
        used.add(batch.combining(request, statuses["planned"] if used.planned else 0))
        say(f"{render.NOTHING_DONE}\n{plural(len(documents), 'document')}: {counts}.")
        render.forecast(used, request.engine.name, masked)
    if output and not statuses.keys() <= {"skipped", "planned"}:
        note(f"Index: {output / batch.INDEX}")
    if statuses.keys() <= {"skipped", "failed"}:
        return 1 if statuses["failed"] else 2
    return 0 if {*statuses, *combined} <= {"complete", "planned"} else 3
