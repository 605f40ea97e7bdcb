"""fga session stats."""

from typing import Annotated, Any

from typer import Option

from fga.cli import views
from fga.cli.app import Ref, Shared, command, session_app
from fga.cli.terminal import file_size, fitted, note, say
from fga.errors import InputError
from fga.store.names import label_of
from fga.text import plural

_LISTED = 20
_LONGEST_LABEL = 14
"""What the figures leave of 80 columns."""
_ESTIMATES = "\nTokens are estimates from the text, and so are the costs."


@command(session_app)
def stats(
    shared: Shared,
    ref: Ref = None,
    every: Annotated[bool, Option("--all", help="Add up every session in the store.")] = False,
) -> None:
    """Show a session's size, calls, time, estimated tokens and cost."""
    from fga.sessions import costs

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
