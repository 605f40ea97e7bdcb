"""What a user does with a ledger between documents: list it and correct it."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path

from fga.errors import InputError
from fga.ledger.dates import due_date
from fga.ledger.file import Ledger, editing
from fga.ledger.items import Item, ItemStatus, Mention, new_id
from fga.masking import Masker
from fga.text import csv_text, is_named

QUIET = 3
"""After so many documents that do not speak of it, an item is marked."""
_COLUMNS = "id", "kind", "text", "owner", "due_date", "status", "due", "doubt"


def is_overdue(item: Item) -> bool:
    return item.status == "open" and item.due_date is not None and item.due_date < date.today().isoformat()


def remarks(item: Item) -> list[str]:
    """What its owner must know at a glance."""
    is_quiet = item.status == "open" and item.kind != "decision" and item.documents_since >= QUIET
    said = [
        item.deadline and f"{'OVERDUE since' if is_overdue(item) else 'due'} {item.due_date or item.due}",
        is_quiet and f"not mentioned in {item.documents_since} documents",
        item.doubt and f"doubtful: {item.doubt}",
    ]
    return [each for each in said if each]


def as_csv(items: Iterable[Item]) -> str:
    def row(item: Item) -> list[str]:
        places = "; ".join(each.place for each in item.evidence if each.place)
        return [*(getattr(item, name) or "" for name in _COLUMNS), places]

    return csv_text([[*_COLUMNS, "places"], *map(row, items)])


def select(path: Path, *, owner: str | None = None, overdue: bool = False, all: bool = False) -> list[Item]:
    """The open tasks, soonest first, and the open questions. With `all`, also decisions and what is closed."""
    chosen = [
        item
        for item in Ledger(path).items
        if (all or (item.status == "open" and item.kind != "decision"))
        and (not owner or is_named(owner, item.owner))
        and (not overdue or is_overdue(item))
    ]
    return sorted(chosen, key=lambda item: (item.status != "open", item.due_date or "9", item.kind != "task"))


def add(path: Path, text: str, owner: str | None = None, due: str | None = None) -> Item:
    with editing(path) as ledger:
        item = _edited(Item("", "task", ""), text, owner, due)
        taken = {*(each.id for each in ledger.items), *(id for each in ledger.documents for id in each.ids)}
        item = replace(item, id=new_id(item, taken), evidence=(Mention(date.today().isoformat(), "added by hand"),))
        ledger.put(item)
    return item


def change(
    path: Path,
    id: str,
    status: ItemStatus | None = None,
    text: str | None = None,
    owner: str | None = None,
    due: str | None = None,
) -> Item:
    """An empty owner or date takes it away. Whatever the user has touched is not in doubt."""
    with editing(path) as ledger:
        if not (old := next((each for each in ledger.items if each.id == id.lstrip("^").lower()), None)):
            raise InputError(f"{path} has no item {id}.", "`fga tasks --all` lists the ids.")
        new = replace(_edited(old, text, owner, due), status=status or old.status, doubt=None)
        if new != old:
            was = f". Was: {old}" if str(new) != str(old) else ""
            said = Mention(date.today().isoformat(), f"{status or 'changed'} by hand{was}")
            ledger.put(new := replace(new, evidence=(*old.evidence, said)))
    return new


def _edited(item: Item, text: str | None, owner: str | None, due: str | None) -> Item:
    masked = Masker().without_secrets
    if text is not None:
        if not text.strip():
            raise InputError("The task's text is empty.", 'Try: fga tasks add "Call the roofer"')
        item = replace(item, text=masked(" ".join(text.split())))
    if owner is not None:
        item = replace(item, owner=masked(owner.strip()) or None)
    if due is not None:
        if not (day := due_date(due, date.today().isoformat())) and due.strip():
            raise InputError(f"--due cannot be '{due}'.", "Give a day, such as 2026-03-06 or Friday.")
        item = replace(item, due=day, due_date=day)
    return item
