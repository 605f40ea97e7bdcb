"""How a list of sessions looks. It is laid out by hand, because a table library takes seconds over 10,000 rows."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fga.cli import render, views
from fga.cli.terminal import age, columns, fitted, say

if TYPE_CHECKING:
    from fga.store.listing import SessionSummary

Everywhere = Annotated[bool, Option("--everywhere", help="In every store that you have used.")]

_LONGEST_LABEL = 20


def show(summaries: Sequence["SessionSummary"], *, by_store: bool) -> None:
    stores: dict[Path | None, list[SessionSummary]] = {}
    for each in summaries:
        stores.setdefault(each.path.parent if by_store else None, []).append(each)
    say("\n\n".join("\n".join([*([store_heading(root)] if root else []), *_rows(own)]) for root, own in stores.items()))


def store_heading(root: Path) -> str:
    """It names the store in the way that another command takes it."""
    return f"In --cache-dir {render.nearby(root.parent)}"


def _rows(summaries: Sequence["SessionSummary"]) -> list[str]:
    width = columns() if sys.stdout.isatty() else 80
    status = max(len("STATUS"), *(len(each.status) for each in summaries))
    label = min(max(len("LABEL"), *(len(each.label) for each in summaries)), _LONGEST_LABEL)
    rows = [f"  {'ID':7}  {'AGE':>4}  {'STATUS':{status}}  {'LABEL':{label}}  TITLE"]
    rest = max(width - rows[0].index("TITLE"), 20)
    for each in summaries:
        mark, idle = "*" if each.current else " ", age(each.age_seconds)
        about = f"{fitted(each.label, label)}  {fitted(f'{_remarks(each)} {each.title}', rest)}"
        rows.append(f"{mark} {each.id}  {idle:>4}  {each.status:{status}}  {about}".rstrip())
    return rows


def _remarks(summary: "SessionSummary") -> str:
    remarks = ["pinned" * summary.pinned, "unverified" * summary.unverified, *map(views.holder, summary.holders)]
    said = "; ".join(filter(None, [*remarks, views.ancestry(summary.origin, summary.parents)]))
    return said and f"({said})"
