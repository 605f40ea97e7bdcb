"""The session commands that look into a session: view, verify, diff, replay and stats."""

from typing import Annotated, Any

from typer import Option

from fga.analysis import results
from fga.cli import render, views
from fga.cli.app import CALLS, Ref, Shared, command, ref_argument, session_app
from fga.cli.progress import Display
from fga.cli.terminal import file_size, fitted, note, say, say_json
from fga.concurrency import wait
from fga.errors import InputError
from fga.sessions import costs, lineage, viewing
from fga.store.names import label_of
from fga.store.session import integrity
from fga.text import plural

_LISTED = 20
_LONGEST_LABEL = 14
"""What the figures leave of 80 columns."""
_ESTIMATES = "\nTokens are estimates from the text, and so are the costs."


@command(session_app)
def view(shared: Shared, ref: Ref = None) -> None:
    """Show a session: its topics, who read what, its outputs and its log."""
    shared.show(viewing.view(shared.store.open(ref)), views.view)


@command(session_app)
def verify(
    shared: Shared,
    ref: Ref = None,
    accept: Annotated[bool, Option("--accept", help="Sign the session as it is, after a deliberate edit.")] = False,
) -> int:
    """Check a session's signatures, and name what has changed."""
    store = shared.store
    with (store.edit if accept else store.inspect)(ref, "session verify", verified=False) as session:
        problems = integrity.problems(session)
        if accept and problems:
            integrity.accept(session)
    verified = accept or not problems
    if shared.json:
        say_json(vars(results.reference_to(session)) | {"verified": verified, "problems": problems})
    elif not problems:
        say(f"{session.name} is verified.")
    else:
        say("\n".join(problems))
        note(
            "Accepted and signed. `fga run` writes the report afresh, from the input and the outputs."
            if accept
            else f"If you trust it as it is: fga session verify {session.id} --accept"
        )
    return 0 if verified else 1


@command(session_app)
def diff(
    shared: Shared, a: Annotated[str, ref_argument("One session.")], b: Annotated[str, ref_argument("Another.")]
) -> None:
    """Show how two sessions differ in settings, topics, outputs and cost."""
    shared.show(viewing.diff(shared.store.open(a), shared.store.open(b)), views.difference)


@command(session_app, CALLS)
def replay(
    shared: Shared,
    ref: Ref = None,
    live: Annotated[bool, Option("--live", help="Send the plan again in a new branch, and show the diff.")] = False,
) -> int:
    """Step through a recorded run: each context, prompt, reply and time."""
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


@command(session_app)
def stats(
    shared: Shared,
    ref: Ref = None,
    every: Annotated[bool, Option("--all", help="Add up every session in the store.")] = False,
) -> None:
    """Show a session's size, calls, time, estimated tokens and cost."""
    if every and ref:
        raise InputError("--all is for every session.", f"Leave out either --all or {ref}.")
    if every:
        shared.show(costs.stats_of_all(shared.store), _show_all)
    else:
        shared.show(costs.stats(shared.store.open(ref)), _show_one)


def _show_one(found: dict[str, Any]) -> None:
    counts = f"{plural(found['dimensions'], 'topic')}, {plural(found['outputs'], 'output')}"
    say(f"{found['name']}\n{counts}, {file_size(found['size_bytes'])} on disk\n")
    views.costs(found["agents"], {"total": found})
    say(_ESTIMATES)


def _heading(session: dict[str, Any]) -> str:
    return f"{session['id']} {fitted(label_of(session['name']), _LONGEST_LABEL)}".rstrip()


def _show_all(found: dict[str, Any]) -> None:
    sessions = found["sessions"]
    say(plural(len(sessions), "session") + (f", the latest {_LISTED} listed" if len(sessions) > _LISTED else ""))
    if sessions:
        say()
        views.costs({_heading(each): each for each in sessions[:_LISTED]}, {})
        say()
        views.costs(found["models"], {"total": found})
        say(_ESTIMATES)
    for name in found["damaged"]:
        note(f"Left out {name}, which is damaged.")
