"""The session commands that make a session, or take one elsewhere."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from fga.analysis import results
from fga.analysis.modes import stored
from fga.analysis.request import Request
from fga.cli import render
from fga.cli.app import CALLS, INPUT, Ref, Shared, command, ref_argument, session_app
from fga.cli.inputs import read_input
from fga.cli.terminal import Display, note
from fga.concurrency import wait
from fga.errors import InputError
from fga.folders import write_atomically
from fga.report import one_file
from fga.sessions import lineage, sharing
from fga.settings import Masking
from fga.store.names import SESSION_NAME
from fga.store.session import Session
from fga.store.store import Store
from fga.text import plural

_SUFFIXES = {"archive": ".tar.gz", "markdown": ".md", "html": ".html"}
_FORMATS = {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
_MASK_HELP = "Whether a page shows secrets as placeholders. secrets by default."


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
    if file != "-" and (not Path(file).exists() or Path(file).is_dir()):
        raise InputError(f"There is no file {file}.", "Check the path.")
    with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
        _announce(shared, sharing.import_archive(Store.at(shared.flags.get("cache_dir")), stream), "Imported as")


def _announce(shared: Shared, session: Session, verb: str) -> None:
    shared.show({"session": results.reference_to(session)}, f"{verb} {session.name}, now the current session.")
