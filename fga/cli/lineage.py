"""fga session branch, merge, diff, replay, export and import."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from fga.cli import render, views
from fga.cli.app import CALLS, NAME, OUTPUT, Ref, Shared, command, ref_argument, session_app
from fga.cli.progress import Display
from fga.cli.terminal import note
from fga.errors import InputError
from fga.settings import Masking
from fga.store.names import SESSION_NAME
from fga.text import plural

if TYPE_CHECKING:
    from fga.store.session import Session

_SUFFIXES = {"archive": ".tar.gz", "markdown": ".md", "html": ".html"}
_FORMATS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
_MASK_HELP = "Whether a page shows secrets as placeholders. secrets by default."
_MASK = {"mask": Annotated[Masking | None, Option(metavar="<off|secrets>", help=_MASK_HELP)]}


@command(session_app, NAME)
def branch(shared: Shared, ref: Ref = None) -> None:
    """Make an independent copy of a session, and switch to it."""
    from fga.sessions import lineage

    with lineage.branch(shared.store, ref, shared.flags.get("name")) as session:
        _announce(shared, session, "Branched to")


@command(session_app, NAME, OUTPUT, CALLS)
def merge(shared: Shared, refs: Annotated[list[str], ref_argument("Two or more sessions.", "REF")]) -> int:
    """Make a new session from several, with one synthesis over all."""
    from fga.concurrency import wait
    from fga.sessions import lineage

    with Display() as display:
        result = wait(lineage.merge(shared.flags, refs, display))
    return render.result(result, json=shared.json)


@command(session_app)
def diff(
    shared: Shared, a: Annotated[str, ref_argument("One session.")], b: Annotated[str, ref_argument("Another.")]
) -> None:
    """Show how two sessions differ in settings, topics, outputs and cost."""
    from fga.sessions import viewing

    shared.show(viewing.diff(shared.store.open(a), shared.store.open(b)), views.difference)


@command(session_app, CALLS)
def replay(
    shared: Shared,
    ref: Ref = None,
    live: Annotated[bool, Option("--live", help="Send the plan again in a new branch, and show the diff.")] = False,
) -> int:
    """Step through a recorded run: each context, prompt, reply and time."""
    from fga.analysis import results
    from fga.concurrency import wait
    from fga.sessions import lineage, viewing

    recorded = shared.store.open(ref)
    if not live:
        if shared.flags.keys() & CALLS.keys():
            raise InputError("A replay makes no call, so it takes no model settings.", "Add --live to send it again.")
        shared.show(vars(results.reference_to(recorded)) | {"steps": viewing.replay(recorded)}, views.replay)
        if recorded.state.may_hold_secrets and recorded.state.engine != "offline":
            note("Some of these calls were sent with no masking, whatever placeholders are shown here.")
        return 0
    with Display() as display:
        result, session = wait(lineage.replay_live(shared.flags, recorded, display))
    found = {"session": result.session, "status": result.status, "diff": viewing.diff(recorded, session)}
    shared.show(found, lambda each: views.difference(each["diff"]))
    note(f"\n{result.status.capitalize()}. Now in {session.name}")
    return render.EXIT_CODES[result.status]


@command(session_app, _MASK)
def export(
    shared: Shared,
    ref: Ref = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default stdout, if that is redirected.")
    ] = None,
    format: Annotated[
        Literal["archive", "markdown", "html"] | None, Option(help="By default by FILE's ending, else archive.")
    ] = None,
) -> None:
    """Write a session as an archive, a Markdown file or a web page."""
    from fga.analysis import results
    from fga.folders import write_atomically
    from fga.report import one_file
    from fga.sessions import sharing

    if (mask := shared.flags.get("mask", "secrets")) == "personal":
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
    elif notice := one_file.write(path, data.decode()):
        note(notice)
    if kind == "archive" and not format and path.suffix.lower() not in (".gz", ".tgz"):
        note(f"{path} is a .tar.gz archive, with the input verbatim. For a page, end the name in .md or .html.")
    shared.show(vars(results.reference_to(session)) | {"file": path.absolute(), "format": kind}, f"Wrote {path}")


@command(session_app, name="import")
def import_(
    shared: Shared, file: Annotated[str, Argument(metavar="FILE", help="An exported archive, or - for stdin.")]
) -> None:
    """Make an archive a working session here, and switch to it."""
    from fga.sessions import sharing
    from fga.store.store import Store

    if file != "-" and (not Path(file).exists() or Path(file).is_dir()):
        raise InputError(f"There is no file {file}.", "Check the path.")
    with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
        _announce(shared, sharing.import_archive(Store.at(shared.flags.get("cache_dir")), stream), "Imported as")


def _announce(shared: Shared, session: "Session", verb: str) -> None:
    from fga.analysis import results

    shared.show({"session": results.reference_to(session)}, f"{verb} {session.name}, now the current session.")
