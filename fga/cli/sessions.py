"""The session commands that open a session: to look into it, make another from it, or take it elsewhere."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from fga.analysis import results
from fga.analysis.modes import stored
from fga.analysis.request import Request
from fga.calls.usage import dollars
from fga.cli import render
from fga.cli.app import CALLS, INPUT, Ref, Shared, command, ref_argument, session_app
from fga.cli.inputs import read_input
from fga.cli.terminal import Display, file_size, note, say, say_table
from fga.concurrency import wait
from fga.errors import InputError
from fga.folders import write_atomically
from fga.report import output_files
from fga.sessions import lineage, sharing, viewing
from fga.settings import Masking
from fga.store.names import SESSION_NAME, label_of
from fga.store.session import Session
from fga.store.store import Store
from fga.text import plural, shorten

_LONGEST_LABEL = 14
"""What the figures leave of 80 columns."""
_SUFFIXES = {"archive": ".tar.gz", "markdown": ".md", "html": ".html"}
_FORMATS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
_MASK_HELP = "Whether a page shows secrets as placeholders. secrets by default."


@command(session_app)
def view(shared: Shared, ref: Ref = None) -> None:
    """Show a session: its topics, who read what, its outputs and its log."""
    session = viewing.view(shared.store.open(ref))
    shared.exit_if_json(session)
    facts = {
        "Session": session.name,
        "Created": session.created,
        "Status": session.status,
        "Check": "verified" if session.verified else f"UNVERIFIED. {session.problems[0]}",
        "From": render.ancestry(session.origin, session.parents),
        "Input": shorten(", ".join(session.sources), 300),
        "Engine": session.engine and session.engine + (session.strategy and f", {session.strategy} strategy"),
        "Folder": render.nearby(session.path),
    }
    say_table((key, value) for key, value in facts.items() if value)
    if session.dimensions:
        say("\nTopics")
        render.topics(session.dimensions, session.steps)
    if session.steps:
        say("\nAgents")
        steps = ((each.agent, each.status, each.error or each.reasoning) for each in session.steps)
        say_table([("AGENT", "STATUS", "READ"), *steps])
    if session.outputs:
        say("\nOutputs, in agent-outputs/")
        say_table((f"{name}.md", shorten(re.sub(r"(?m)^#.*", "", text), 150)) for name, text in session.outputs.items())
    say(f"\nLog{', the last 20 lines of logs/execution.log' if len(session.log) > 20 else ''}")
    say_table((line[11:19], line.partition(" ")[2]) for line in session.log[-20:])


@command(session_app)
def verify(
    shared: Shared,
    ref: Ref = None,
    accept: Annotated[bool, Option("--accept", help="Sign the session as it is, after a deliberate edit.")] = False,
) -> int:
    """Check a session's signatures, and name what has changed."""
    store = shared.store
    with (store.edit if accept else store.inspect)(ref, "session verify", verified=False) as session:
        problems = session.problems()
        if accept and problems:
            session.accept()
    code = 1 if problems and not accept else 0
    shared.exit_if_json(vars(results.reference_to(session)) | {"verified": not code, "problems": problems}, code)
    say("\n".join(problems) or f"{session.name} is verified.")
    if code:
        note(f"If you trust it as it is: fga session verify {session.id} --accept")
    elif problems:
        note("Accepted and signed. `fga run` writes the report afresh, from the input and the outputs.")
    return code


@command(session_app)
def diff(
    shared: Shared, a: Annotated[str, ref_argument("One session.")], b: Annotated[str, ref_argument("Another.")]
) -> None:
    """Show how two sessions differ in settings, topics, outputs and cost."""
    found = viewing.diff(shared.store.open(a), shared.store.open(b))
    shared.exit_if_json(found)
    _show_difference(found)


@command(session_app, *CALLS)
def replay(
    shared: Shared,
    ref: Ref = None,
    live: Annotated[bool, Option("--live", help="Send the plan again in a new branch, and show the diff.")] = False,
) -> int:
    """Step through a recorded run: each context, prompt, reply and time."""
    recorded = shared.store.open(ref)
    if live:
        with Display() as display:
            result, session = wait(lineage.replay_live(shared.flags, recorded, display))
        found, code = viewing.diff(recorded, session), render.EXIT_CODES[result.status]
        shared.exit_if_json({"session": result.session, "status": result.status, "diff": found}, code)
        _show_difference(found)
        note(f"\n{result.status.capitalize()}. Now in {session.name}")
        return code
    if shared.flags.keys() & CALLS:
        raise InputError("A replay makes no call, so it takes no model settings.", "Add --live to send it again.")
    if recorded.state.may_hold_secrets and recorded.state.engine != "offline":
        note("Some of these calls were sent with no masking, whatever placeholders are shown here.")
    steps = viewing.replay(recorded)
    shared.exit_if_json(vars(results.reference_to(recorded)) | {"steps": steps})
    for number, step in enumerate(steps, 1):
        say(f"{'=' * 8} Step {number} of {len(steps)}: {step['agent']} ({step['status']})")
        say(f"Context: {step['reasoning']}\n{step['error']}".strip())
        for call in step["calls"]:
            history = f", after {plural(len(call['history']), 'earlier message')}" if call["history"] else ""
            say(f"\n{'-' * 8} Prompt, about {call['prompt_tokens']:,} tokens{history}\n{call['prompt']}")
            how = f"{call['model'] or call['engine']}, {call['seconds']:.1f} s, at {call['started']}"
            say(f"\n{'-' * 8} Reply from {how}{', reused' if call['reused'] else ''}\n{call['reply']}")
        say()
    return 0


@command(session_app)
def stats(
    shared: Shared,
    ref: Ref = None,
    every: Annotated[bool, Option("--all", help="Add up every session in the store.")] = False,
) -> None:
    """Show a session's size, calls, time, estimated tokens and cost."""
    if every and ref:
        raise InputError("--all is for every session.", f"Leave out either --all or {ref}.")
    found = viewing.stats_of_all(shared.store) if every else viewing.stats(shared.store.open(ref))
    shared.exit_if_json(found)
    if every:
        for name in found["damaged"]:
            note(f"Left out {name}, which is damaged.")
        sessions = found["sessions"]
        say(f"{plural(len(sessions), 'session')}\n")
        _show_costs({f"{each['id']} {shorten(label_of(each['name']), _LONGEST_LABEL)}": each for each in sessions}, {})
        say()
    else:
        counts = f"{plural(found['dimensions'], 'topic')}, {plural(found['outputs'], 'output')}"
        say(f"{found['name']}\n{counts}, {file_size(found['size_bytes'])} on disk\n")
    _show_costs(found["models" if every else "agents"], {"total": found})
    say("\nTokens are estimates from the text, and so are the costs.")


def _show_costs(parts: dict[str, dict[str, Any]], totals: dict[str, dict[str, Any]]) -> None:
    keys = ("calls", "failed", "cached", "seconds", "prompt_tokens", "completion_tokens")
    rows = (
        (name, *(f"{each[key]:,}" for key in keys), "unknown" if each["cost"] is None else dollars(each["cost"]))
        for name, each in (parts | totals).items()
    )
    say_table([("", "CALLS", "FAILED", "REUSED", "SECONDS", "TOKENS IN", "OUT", "COST"), *rows])
    for name, cost in totals.items():
        if cost["offline_calls"]:
            say(f"{name}: {cost['offline_calls']:,} of the calls were answered offline, and cost nothing.")


def _show_difference(found: dict[str, Any]) -> None:
    a, b = found["a"].id, found["b"].id
    say("Settings" if found["settings"] else "Settings: the same")
    if found["settings"]:
        rows = ((key, *("-" if each is None else each for each in pair)) for key, pair in found["settings"].items())
        say_table([("", a, b), *rows])
    say("\nTopics" if any(found["dimensions"].values()) else "\nTopics: the same")
    for sign, side in (("-", "only_a"), ("+", "only_b")):
        for each in found["dimensions"][side]:
            say(f"{sign} {each.title} ({each.type}), lines {render.line_ranges(each.lines)}")
    say(f"\nOutputs that are the same: {', '.join(found['same_outputs']) or 'none'}")
    for text in found["outputs"].values():
        say(f"\n{text}")
    say("\nCost (tokens are estimates)")
    _show_costs({}, {a: found["cost"]["a"], b: found["cost"]["b"]})


@command(session_app, *INPUT, *CALLS)
def create(
    shared: Shared, input: Annotated[str | None, Argument(metavar="INPUT", help="A file, or - for stdin.")] = None
) -> None:
    """Create a session and find its topics, without running agents."""
    request = Request.of(shared.flags | {"no_save": False, "dry_run": False})
    source = read_input(input, request.settings)
    with Display() as display:
        session = wait(stored.create(request.telling(display), source))
    topics = results.dimension_results(session)
    shared.show({"session": results.reference_to(session), "dimensions": topics}, f"Created {session.name}\n")
    render.topics(topics)
    note("\nNext: fga run")


@command(session_app)
def use(shared: Shared, ref: Annotated[str, ref_argument("The session to work in.")]) -> None:
    """Make a session the current one."""
    session = shared.store.open(ref)
    shared.store.make_current(session.name)
    shared.show(results.reference_to(session), f"Now in {session.name}")


@command(session_app, "name")
def branch(shared: Shared, ref: Ref = None) -> None:
    """Make an independent copy of a session, and switch to it."""
    with lineage.branch(shared.store, ref, shared.flags.get("name")) as session:
        _announce(shared, session, "Branched to")


@command(session_app, "name", "output", *CALLS)
def merge(shared: Shared, refs: Annotated[list[str], ref_argument("Two or more sessions.")]) -> int:
    """Make a new session from several, with one synthesis over all."""
    with Display() as display:
        result = wait(lineage.merge(shared.flags, refs, display))
    return render.result(shared, result)


@command(session_app)
def export(
    shared: Shared,
    ref: Ref = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default stdout, if that is redirected.")
    ] = None,
    format: Annotated[
        Literal["archive", "markdown", "html"] | None, Option(help="By default by FILE's ending, else archive.")
    ] = None,
    mask: Annotated[Masking, Option(metavar="<off|secrets>", help=_MASK_HELP, show_default=False)] = "secrets",
) -> None:
    """Write a session as an archive, a Markdown file or a web page."""
    if mask == "personal":
        raise InputError("An export cannot mask personal data, only secrets.", "Leave out --mask personal.")
    kind = format or _FORMATS.get(output.suffix.lower() if output else "", "archive")
    session, data, secrets = sharing.export(shared.store, ref, kind, mask)
    if secrets:
        note(
            f"Warning: an archive holds the input verbatim, here with {plural(secrets, 'secret')}. "
            "--format html or markdown masks them."
        )
    if session.state.status == "unfinished":
        note(f"Session {session.id} is unfinished, so its report may be behind. `fga run` brings it up to date.")
    if str(output) in ("-", "/dev/stdout") or not (output or shared.json or sys.stdout.isatty()):
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
        return
    path = output or Path()
    path = path / (session.name + _SUFFIXES[kind]) if path.is_dir() else path
    is_named_as_input = any(path.name == Path(source.name).name for source in session.state.sources)
    if is_named_as_input and path.is_file() and not SESSION_NAME.search(path.read_text("latin-1")):
        raise InputError(f"{path} looks like the session's input, and would be replaced.", "Give -o another name.")
    if path.exists() and not path.is_file():  # a device or a pipe, which a rename would replace
        path.write_bytes(data)
    elif kind == "archive":
        write_atomically(path, data, private=False)
    elif notice := output_files.write_report(path, data.decode()):
        note(notice)
    if kind == "archive" and not format and path.suffix.lower() not in (".gz", ".tgz"):
        note(f"{path} is a .tar.gz archive, with the input verbatim. For a page, end the name in .md or .html.")
    shared.show(vars(results.reference_to(session)) | {"file": path.absolute(), "format": kind}, f"Wrote {path}")


@command(session_app, name="import")
def import_(
    shared: Shared, file: Annotated[str, Argument(metavar="FILE", help="An exported archive, or - for stdin.")]
) -> None:
    """Make an archive a working session here, and switch to it."""
    if file != "-" and (not Path(file).exists() or Path(file).is_dir()):
        raise InputError(f"There is no file {file}.", "Check the path.")
    with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
        _announce(shared, sharing.import_archive(Store.at(shared.flags.get("cache_dir")), stream), "Imported as")


def _announce(shared: Shared, session: Session, verb: str) -> None:
    shared.show({"session": results.reference_to(session)}, f"{verb} {session.name}, now the current session.")
