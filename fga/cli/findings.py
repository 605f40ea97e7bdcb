"""fga findings."""

from typing import Annotated, Literal

from typer import Option

from fga.cli.app import Ref, Shared, app, command
from fga.cli.terminal import note, say, say_json, say_table


@command(app)
def findings(
    shared: Shared,
    ref: Ref = None,
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="task, decision, question, risk, event or point.")
    ] = None,
    owner: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    open: Annotated[bool, Option("--open", help="Only those that are still open.")] = False,
    flagged: Annotated[bool, Option("--flagged", help="Only those that failed their check.")] = False,
    format: Annotated[Literal["table", "markdown", "csv"], Option(help="How to print them.")] = "table",
) -> None:
    """List a session's tasks, decisions and other findings."""
    from fga.replies.writing import flag
    from fga.report import tables
    from fga.sessions import viewing
    from fga.store.names import label_of

    session = viewing.view(shared.store.open(ref))
    if not session.verified:
        note(f"Session {session.id} fails its check ({session.problems[0]}).")
    chosen = tables.select(session.findings, kind=kind, owner=owner, open=open, flagged=flagged)
    if session.findings and not shared.json:
        note(session.tally)
    if shared.json:
        say_json(chosen)
    elif format == "csv":
        say(tables.as_csv(chosen).removesuffix("\n"))
    elif not chosen:
        which = " that pass those filters" if session.findings else ""
        note(f"Session {session.id} ({label_of(session.name)}) has no findings{which}.")
    elif format == "markdown":
        say(tables.as_markdown(chosen).rstrip("\n"))
    else:
        columns: dict[str, list[str]] = {
            "ID": [each.id for each in chosen],
            "KIND": [each.kind for each in chosen],
            "STATUS": [each.status or each.severity or "" for each in chosen],
            "OWNER": [each.owner or "" for each in chosen],
            "DUE": [each.due or "" for each in chosen],
            "PLACE": [each.evidence[0].place if each.evidence else "" for each in chosen],
            "VERDICT": [each.verdict or "" for each in chosen],
            "FINDING": [f"{each.text} (flagged: {flag(each)})" if each.problems else each.text for each in chosen],
        }
        used = {name: cells for name, cells in columns.items() if any(cells)}
        say_table(list(used), zip(*used.values(), strict=True))
