"""fga session create, list, view, status, use, pin, unpin, verify and clean."""

import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fga.cli import listing, render, views
from fga.cli.app import CALLS, INPUT, Ref, Shared, command, ref_argument, session_app
from fga.cli.inputs import read_input
from fga.cli.listing import Everywhere
from fga.cli.terminal import age, file_size, note, say, say_json
from fga.errors import InputError
from fga.text import plural


@command(session_app, INPUT, CALLS)
def create(
    shared: Shared, input: Annotated[str | None, Argument(metavar="INPUT", help="A file, or - for stdin.")] = None
) -> None:
    """Create a session and find its topics, without running agents."""
    from fga.analysis import results
    from fga.analysis.modes import stored
    from fga.analysis.request import Request
    from fga.cli.progress import Display
    from fga.concurrency import wait

    display = Display()
    request = Request.of(shared.flags | {"no_save": False, "dry_run": False})
    source = read_input(input, request.settings)
    with display:
        session = wait(stored.create(request.telling(display), source))
    if shared.json:
        say_json({"session": results.reference_to(session), "dimensions": results.dimension_results(session)})
    else:
        say(f"Created {session.name}\n")
        render.topics(results.dimension_results(session))
        note("\nNext: fga run")


@command(session_app, name="list")
def list_(
    shared: Shared,
    active: Annotated[bool, Option("--active", help="Only those with a live run or client.")] = False,
    everywhere: Everywhere = False,
) -> None:
    """List the sessions, latest work first. * marks the current one."""
    store = shared.store
    summaries = [each for each in store.summaries(everywhere=everywhere) if each.holders or not active]
    if shared.json:
        say_json(summaries)
    elif summaries:
        listing.show(summaries, by_store=everywhere)
    else:
        note("Nothing is running." if active else f"No sessions in {store.root}. Start one with `fga analyze FILE`.")


@command(session_app)
def view(shared: Shared, ref: Ref = None) -> None:
    """Show a session: its topics, who read what, its outputs and its log."""
    from fga.sessions import viewing

    shared.show(viewing.view(shared.store.open(ref)), views.view)


@command(session_app)
def status(shared: Shared, ref: Ref = None) -> None:
    """Say which session this is, and whether it is live."""
    store = shared.store
    if not store.reference(ref):
        shared.show({"status": "not_initialized"}, "No current session. Start one with `fga analyze FILE`.")
        return
    [summary] = store.summaries([store.resolve(ref)])
    if shared.json:
        say_json(vars(summary) | {"live": bool(summary.holders)})
        return
    say(f"{summary.name}: {summary.status}, last work {age(summary.age_seconds)} ago.")
    say(
        f"Live: {'; '.join(map(views.holder, summary.holders))}."
        if summary.holders
        else "Not live: no run or client has it."
    )


@command(session_app)
def use(shared: Shared, ref: Annotated[str, ref_argument("The session to work in.")]) -> None:
    """Make a session the current one."""
    from fga.analysis import results

    session = shared.store.open(ref)
    shared.store.make_current(session.name)
    shared.show(results.reference_to(session), f"Now in {session.name}")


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
def verify(
    shared: Shared,
    ref: Ref = None,
    accept: Annotated[bool, Option("--accept", help="Sign the session as it is, after a deliberate edit.")] = False,
) -> int:
    """Check a session's signatures, and name what has changed."""
    from fga.analysis import results
    from fga.store import integrity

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
def clean(
    shared: Shared,
    refs: Annotated[list[str] | None, ref_argument("Sessions to remove.", "REF")] = None,
    days: Annotated[
        float | None, Option(metavar="N", help="The unpinned with no work for N days. 7 if none is named.")
    ] = None,
    everywhere: Everywhere = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would go.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print nothing but errors.")] = False,
) -> int:
    """Remove sessions and their fabric sessions. Running ones are skipped."""
    from fga.sessions import cleaning
    from fga.store import series
    from fga.store.location import is_store

    if days is not None and not 0 <= days < math.inf:
        raise InputError(f"--days cannot be {days:g}.", "Give 0 or more, such as 7 or 0.5.")
    store = shared.store
    was_empty = not store.session_names()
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
        if count := series.open_tasks(Path(each.path), forget=not dry_run):
            note(
                f"{each.name} is the last session of a --since series, with {plural(count, 'open task')}. "
                "--ledger FILE keeps a list that no clean removes."
            )
    failures = [each for each in skipped if refs or each.skipped != "running"]
    for each in failures if quiet else skipped:
        note(f"Skipped {each.name}: {each.skipped}")
    if not removed and not everywhere and not quiet:
        if was_empty and not is_store(store.root):
            note(f"There is no store at {store.root}. --everywhere cleans every store that you have used.")
        elif was_empty and (others := store.others()):
            note(f"{store.root} is empty, but you have {plural(len(others), 'other store')}. --everywhere cleans all.")
        else:
            note(f"Looked in {store.root}.")
    if everywhere and not quiet and (strays := cleaning.strays(store)):
        note(
            f"{plural(len(strays), 'fabric session')} of fga's belong to no known store, such as {strays[0]}. "
            "If the project was moved, clean it there. If it was deleted, remove these files too."
        )
    return 1 if failures else 0
