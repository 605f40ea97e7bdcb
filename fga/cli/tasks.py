"""fga tasks: list and correct the ledger."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer

from fga.cli.app import Shared, app, command, flags
from fga.cli.listed import say_listed
from fga.cli.terminal import note, say, say_json
from fga.errors import InputError

if TYPE_CHECKING:
    from fga.ledger.items import Item, ItemStatus

tasks_app = Typer(rich_markup_mode=None)
app.add_typer(tasks_app, name="tasks")

_LEDGER = flags("ledger")
Id = Annotated[str, Argument(metavar="ID", help="As `fga tasks` shows it.")]
Owner = Annotated[str | None, Option(metavar="NAME", help="Whose it is.")]
Due = Annotated[str | None, Option(metavar="DATE", help="Such as 2026-03-06 or Friday.")]


@command(tasks_app, _LEDGER, name="")
def tasks(
    shared: Shared,
    context: Context,
    owner: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    overdue: Annotated[bool, Option("--overdue", help="Only those whose day has passed.")] = False,
    all: Annotated[bool, Option("--all", help="Also the decisions, and what is closed.")] = False,
    format: Annotated[Literal["table", "markdown", "csv"], Option(help="How to print them.")] = "table",
) -> None:
    """List and correct a ledger's open tasks and questions."""
    from fga.ledger import lines, tasks
    from fga.store import ledger_path

    if context.invoked_subcommand:
        context.obj = shared
        return
    path = ledger_path.find(shared.flags)
    items = tasks.select(path, owner=owner, overdue=overdue, all=all)
    if shared.json:
        say_json(items)
    elif format == "csv":
        say(tasks.as_csv(items).removesuffix("\n"))
    elif not items:
        note(f"{path} has nothing {'that passes those filters' if owner or overdue else 'open'}.")
    elif format == "markdown":
        say("\n".join(f"- {lines.item_line(each)}" for each in items))
    else:
        _show(items)


@command(tasks_app, _LEDGER)
def add(
    shared: Shared,
    context: Context,
    text: Annotated[str, Argument(metavar="TEXT", help="What is to be done.")],
    owner: Owner = None,
    due: Due = None,
) -> None:
    """Add a task."""
    from fga.ledger import tasks
    from fga.store import ledger_path

    shared = _with_earlier(shared, context)
    shared.show(
        tasks.add(ledger_path.find(shared.flags, may_be_new=True), text, owner, due), lambda item: _show([item])
    )


@command(tasks_app, _LEDGER)
def done(shared: Shared, context: Context, id: Id) -> None:
    """Tick an item."""
    _change(_with_earlier(shared, context), id, "done")


@command(tasks_app, _LEDGER)
def drop(shared: Shared, context: Context, id: Id) -> None:
    """Strike an item out."""
    _change(_with_earlier(shared, context), id, "dropped")


@command(tasks_app, _LEDGER)
def edit(
    shared: Shared,
    context: Context,
    id: Id,
    owner: Owner = None,
    due: Due = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Its new wording.")] = None,
) -> None:
    """Change an item. An empty owner or date takes it away."""
    if (text, owner, due) == (None, None, None):
        raise InputError("There is nothing to change.", "Give --owner, --due or --text.")
    _change(_with_earlier(shared, context), id, None, text, owner, due)


def _with_earlier(shared: Shared, context: Context) -> Shared:
    """People write `fga tasks --ledger team.md done ID` as well."""
    earlier: Shared = context.obj
    return replace(shared, flags=earlier.flags | shared.flags, json=earlier.json or shared.json)


def _change(shared: Shared, id: str, status: "ItemStatus | None", *fields: str | None) -> None:
    from fga.ledger import tasks
    from fga.store import ledger_path

    shared.show(tasks.change(ledger_path.find(shared.flags), id, status, *fields), lambda item: _show([item]))


def _show(items: Sequence["Item"]) -> None:
    from fga.ledger.tasks import remarks

    say_listed((item.id, item.kind, item.status, item.owner, item.text, remarks(item)) for item in items)
