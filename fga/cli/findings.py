"""fga findings."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from fga.cli.app import Ref, Shared, app, command
from fga.cli.listed import say_listed
from fga.cli.terminal import note, say, say_json

if TYPE_CHECKING:
    from fga.replies import Finding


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
    from fga.agents import SYNTHESIS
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
        if not ref and not any(step.agent == SYNTHESIS for step in session.steps):
            note("That is the current session, and no analysis. Name another: fga findings REF (`fga session list`).")
    elif format == "markdown":
        say(tables.as_markdown(chosen).rstrip("\n"))
    else:
        say_listed((each.id, each.kind, each.status, each.owner, each.text, _remarks(each)) for each in chosen)


def _remarks(finding: "Finding") -> list[str]:
    from fga.replies.writing import flag

    due = finding.due and f"due {finding.due_date or finding.due}"
    verdict = f"flagged: {flag(finding)}" if finding.problems else finding.verdict
    return list(filter(None, [finding.severity, due, *finding.places[:1], verdict]))
