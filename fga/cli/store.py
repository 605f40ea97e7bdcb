"""fga session list, status, pin, unpin and clean. None opens a session."""

import math
import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any

from rich.cells import cell_len, set_cell_size
from typer import Option

from fga.cli import render
from fga.cli.app import Everywhere, Ref, Shared, command, ref_argument, session_app
from fga.cli.terminal import columns, file_size, note, say, say_json
from fga.errors import InputError
from fga.sessions import cleaning
from fga.store.listing import SessionSummary
from fga.store.store import is_store
from fga.text import plural, printable

_LONGEST_LABEL = 20


@command(session_app, name="list")
def list_(
    shared: Shared,
    active: Annotated[bool, Option("--active", help="Only those with a live run or client.")] = False,
    everywhere: Everywhere = False,
) -> None:
    """List the sessions, latest work first. * marks the current one."""
    store = shared.store
    summaries = [each for each in store.summaries(everywhere=everywhere) if each.holders or not active]
    shared.exit_if_json(summaries)
    stores: dict[str, list[SessionSummary]] = {}
    for each in summaries:
        stores.setdefault(f"{render.store_heading(each.path.parent)}\n" if everywhere else "", []).append(each)
    if summaries:
        say("\n\n".join(heading + "\n".join(_rows(own)) for heading, own in stores.items()))
    else:
        note("Nothing is running." if active else f"No sessions in {store.root}. Start one with `fga analyze FILE`.")


@command(session_app)
def status(shared: Shared, ref: Ref = None) -> None:
    """Say which session this is, and whether it is live."""
    store = shared.store
    if not (ref or os.environ.get("FGA_SESSION") or store.current_id()):
        shared.show({"status": "not_initialized"}, "No current session. Start one with `fga analyze FILE`.")
        return
    [summary] = store.summaries([store.resolve(ref)])
    shared.exit_if_json(vars(summary) | {"live": bool(summary.holders)})
    say(f"{summary.name}: {summary.status}, last work {_age(summary.age_seconds)} ago.")
    holders = "; ".join(map(_holder, summary.holders))
    say(f"Live: {holders}." if holders else "Not live: no run or client has it.")


@command(session_app)
def pin(shared: Shared, ref: Ref = None) -> None:
    """Keep a session, however old it gets."""
    summary = shared.store.pin(ref, pinned=True)
    shared.show(summary, f"Pinned {summary.name}. `fga session clean` removes it only by name.")


@command(session_app)
def unpin(shared: Shared, ref: Ref = None) -> None:
    """Let a pinned session be cleaned again."""
    summary = shared.store.pin(ref, pinned=False)
    shared.show(summary, f"Unpinned {summary.name}.")


@command(session_app)
def clean(
    shared: Shared,
    refs: Annotated[list[str] | None, ref_argument("Sessions to remove.")] = None,
    days: Annotated[
        float | None, Option(metavar="N", help="The unpinned with no work for N days. 7 if none is named.")
    ] = None,
    everywhere: Everywhere = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would go.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print nothing but errors.")] = False,
) -> int:
    """Remove sessions and their fabric sessions. Running ones are skipped."""
    if days is not None and not 0 <= days < math.inf:
        raise InputError(f"--days cannot be {days:g}.", "Give 0 or more, such as 7 or 0.5.")
    store = shared.store
    results = cleaning.clean(store, refs or (), days, everywhere=everywhere, dry_run=dry_run)
    removed = [each for each in results if not each.skipped]
    skipped = [each for each in results if each.skipped]
    freed = sum(each.size_bytes for each in removed)
    if shared.json:
        say_json({"removed": removed, "skipped": skipped, "bytes_freed": freed, "dry_run": dry_run})
    elif not quiet:
        size = ("about " if any(each.estimated for each in removed) else "") + file_size(freed)
        total = f"{plural(len(removed), 'session')}, {'freeing' if dry_run else 'and freed'} {size}."
        say("\n".join([*(f"  {each.name}" for each in removed), f"{'Would remove' if dry_run else 'Removed'} {total}"]))
    for each in removed:
        if count := each.open_tasks:
            note(
                f"{each.name} is the last session of a --since series, with {plural(count, 'open task')}. "
                "--ledger FILE keeps a list that no clean removes."
            )
    failures = [each for each in skipped if refs or each.skipped != "running"]
    for each in failures if quiet else skipped:
        note(f"Skipped {each.name}: {each.skipped}")
    if not removed and not everywhere and not quiet:
        looked = "Looked in" if is_store(store.root) else "There is no store at"
        note(f"{looked} {store.root}. --everywhere cleans every store that you have used.")
    if everywhere and not quiet and (strays := cleaning.strays(store)):
        note(
            f"{plural(len(strays), 'fabric session')} of fga's belong to no known store, such as {strays[0]}. "
            "If the project was moved, clean it there. If it was deleted, remove these files too."
        )
    return 1 if failures else 0


def _rows(summaries: Sequence[SessionSummary]) -> list[str]:
    """Laid out by hand, because a table library takes seconds over 10,000 rows."""
    width = columns() if sys.stdout.isatty() else 80
    status = max(len("STATUS"), *(len(each.status) for each in summaries))
    label = min(max(len("LABEL"), *(len(each.label) for each in summaries)), _LONGEST_LABEL)
    rows = [f"  {'ID':7}  {'AGE':>4}  {'STATUS':{status}}  {'LABEL':{label}}  TITLE"]
    rest = max(width - rows[0].index("TITLE"), 20)
    for each in summaries:
        mark, idle = "*" if each.current else " ", _age(each.age_seconds)
        about = f"{_fitted(each.label, label)}  {_fitted(f'{_remarks(each)} {each.title}', rest)}"
        rows.append(f"{mark} {each.id}  {idle:>4}  {each.status:{status}}  {about}".rstrip())
    return rows


def _remarks(summary: SessionSummary) -> str:
    remarks = ["pinned" * summary.pinned, "unverified" * summary.unverified, *map(_holder, summary.holders)]
    said = "; ".join(filter(None, [*remarks, render.ancestry(summary.origin, summary.parents)]))
    return said and f"({said})"


def _holder(details: dict[str, Any]) -> str:
    return f"{details.get('task') or details.get('client')}, pid {details.get('pid')}"


def _fitted(text: str, width: int) -> str:
    """`text` on one line of exactly `width` cells, of which a Chinese character takes two."""
    line = " ".join(printable(text).split())
    return set_cell_size(line, width) if cell_len(line) <= width else f"{set_cell_size(line, width - 1)}…"


def _age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(int(seconds), 0)}s"
