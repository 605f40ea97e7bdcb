"""fga tasks: list and correct the ledger."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Context, Option, Typer

from fga.cli.app import Format, Shared, app, command
from fga.cli.render import say_listed
from fga.cli.terminal import note, say
from fga.errors import InputError
from fga.ledger import tasks
from fga.ledger.file import item_line
from fga.ledger.items import Item
from fga.store import ledger_path

tasks_app = Typer(rich_markup_mode=None)
app.add_typer(tasks_app, name="tasks")

Id = Annotated[str, Argument(metavar="ID", help="As `fga tasks` shows it.")]
Text = Annotated[str, Argument(metavar="TEXT", help="What is to be done.")]
Owner = Annotated[str | None, Option(metavar="NAME", help="Whose it is.")]
Due = Annotated[str | None, Option(metavar="DATE", help="Such as 2026-03-06 or Friday.")]


@command(tasks_app, "ledger", name="")
def list_(
    shared: Shared,
    context: Context,
    owner: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    overdue: Annotated[bool, Option("--overdue", help="Only those whose day has passed.")] = False,
    all: Annotated[bool, Option("--all", help="Also the decisions, and what is closed.")] = False,
    format: Format = "table",
) -> None:
    """List and correct a ledger's open tasks and questions."""
    if context.invoked_subcommand:  # people write `fga tasks --ledger team.md done ID` as well
        context.default_map = {context.invoked_subcommand: shared.flags | {"json": shared.json}}
        return
    path = ledger_path.find(shared.flags)
    items = tasks.select(path, owner=owner, overdue=overdue, all=all)
    shared.exit_if_json(items)
    if format == "csv":
        say(tasks.as_csv(items).removesuffix("\n"))
    elif not items:
        note(f"{path} has nothing {'that passes those filters' if owner or overdue else 'open'}.")
    elif format == "markdown":
        say("\n".join(f"- {item_line(each)}" for each in items))
    else:
        _show(items)


@command(tasks_app, "ledger")
def add(shared: Shared, text: Text, owner: Owner = None, due: Due = None) -> None:
    """Add a task."""
    _confirm(shared, tasks.add(ledger_path.find(shared.flags, may_be_new=True), text, owner, due))


@command(tasks_app, "ledger")
def done(shared: Shared, id: Id) -> None:
    """Tick an item."""
    _confirm(shared, tasks.change(ledger_path.find(shared.flags), id, "done"))


@command(tasks_app, "ledger")
def drop(shared: Shared, id: Id) -> None:
    """Strike an item out."""
    _confirm(shared, tasks.change(ledger_path.find(shared.flags), id, "dropped"))


@command(tasks_app, "ledger")
def edit(
    shared: Shared,
    id: Id,
    owner: Owner = None,
    due: Due = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Its new wording.")] = None,
) -> None:
    """Change an item. An empty owner or date takes it away."""
    if (text, owner, due) == (None, None, None):
        raise InputError("There is nothing to change.", "Give --owner, --due or --text.")
    _confirm(shared, tasks.change(ledger_path.find(shared.flags), id, None, text, owner, due))


def _confirm(shared: Shared, item: Item) -> None:
    shared.exit_if_json(item)
    _show([item])


def _show(items: Sequence[Item]) -> None:
    say_listed((item.id, item.kind, item.status, item.owner, item.text, tasks.remarks(item)) for item in items)
