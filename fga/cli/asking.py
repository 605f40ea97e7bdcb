"""fga ask, search and findings."""

import os
import shlex
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fga.agents import SYNTHESIS
from fga.asking import conversations, searching
from fga.asking.answering import Question
from fga.cli import render
from fga.cli.app import CALLS, CHECK, Everywhere, Format, Ref, SessionOption, Shared, agent_parameter, app, command
from fga.cli.inputs import read_input, refuse_address
from fga.cli.terminal import Display, note, say, say_markdown, say_prose
from fga.concurrency import wait
from fga.replies import Finding
from fga.report import tables
from fga.sessions import viewing
from fga.settings.loading import load
from fga.store.names import label_of


@command(app, "ledger", "every_line", "encoding", "language", *CHECK, *CALLS, "quiet")
def ask(
    shared: Shared,
    question: Annotated[str, Argument(metavar="QUESTION", help="What you want to know.")],
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT", help="Files, folders, or - for stdin. Else a session.")
    ] = None,
    session: SessionOption = None,
    agent: Annotated[
        str | None, agent_parameter(Option, "--agent", metavar="NAME", help="Ask this agent, about what it read.")
    ] = None,
    all: Annotated[bool, Option("--all", help="Read everything, in parts if it is too long for one call.")] = False,
) -> None:
    """Ask about files or a session, and get a checked answer."""
    asked, inputs = Question(question, agent, all), inputs or []
    for name in inputs:
        refuse_address(name)
    # Such an input can be read only once, so a session keeps it.
    piped = next((name for name in inputs if name == "-" or Path(name).is_fifo()), None)
    source = read_input(piped, load(shared.flags).settings) if piped else None
    paths = tuple(Path(each) for each in inputs if each != piped)
    with Display(shared.quiet) as display:
        subject = conversations.Subject(session, paths, source, make_current=True)
        answer = wait(conversations.ask(asked, subject, shared.flags, display))
    shared.exit_if_json(answer)
    cited = {evidence.source for finding in answer.findings for evidence in finding.evidence}
    is_one_file = answer.read and answer.read.of_files == len(cited) == 1  # else the reader needs the names
    say_markdown(answer.answer, cited if is_one_file else ())
    say_prose(f"\n{answer.read}")
    if not shared.quiet:
        note(answer.tally)
        note(f"Session {answer.session.id}: {render.usage(answer.usage, answer.engine)}.")


@command(app)
def search(
    shared: Shared,
    words: Annotated[list[str], Argument(metavar="WORD", help="What to look for, in any order.")],
    within: Annotated[
        list[Path] | None, Option("--in", metavar="PATH", help="Look in this file or folder, and not in sessions.")
    ] = None,
    everywhere: Everywhere = False,
    limit: Annotated[int, Option(metavar="N", min=1, help="Show at most this many lines.")] = 30,
) -> None:
    """Find words in every session's input and findings, or in files."""
    store = shared.store
    if within:
        found = list(islice(searching.in_files(within, " ".join(words), store, note), limit))
        shared.exit_if_json([{"place": place, "text": text} for place, text in found])
        for place, text in found:
            say_prose(f"{place}  {text}")
        if not found:
            note("No file there has those words.")
        return
    if len(words) > 1 and (path := next(filter(os.path.exists, words), None)):
        rest = [each for each in words if each != path]
        note(f"To look in {path}: fga search {shlex.join([*rest, '--in', path])}")
    hits = searching.search(store, " ".join(words), everywhere=everywhere, limit=limit)
    shared.exit_if_json(hits)
    for hit in hits:
        say_prose(f"{hit.session.id}  {hit.place}  {hit.text}")
    elsewhere = {hit.session.id: root for hit in hits if (root := hit.session.path.parent) != store.root}
    for root in dict.fromkeys(elsewhere.values()):
        note(f"{render.store_heading(root)}: {', '.join(id for id in elsewhere if elsewhere[id] == root)}")
    if not hits:
        note("No session has those words." + ("" if everywhere else " --everywhere looks in your other stores too."))
    elif len(hits) == limit:
        note(f"These are the best {limit}. --limit shows more.")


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
    format: Format = "table",
) -> None:
    """List a session's tasks, decisions and other findings."""
    session = viewing.view(shared.store.open(ref))
    if not session.verified:
        note(f"Session {session.id} fails its check ({session.problems[0]}).")
    chosen = tables.select(session.findings, kind=kind, owner=owner, open=open, flagged=flagged)
    shared.exit_if_json(chosen)
    if session.findings:
        note(session.tally)
    if format == "csv":
        say(tables.as_csv(chosen).removesuffix("\n"))
    elif not chosen:
        which = " that pass those filters" if session.findings else ""
        note(f"Session {session.id} ({label_of(session.name)}) has no findings{which}.")
        if not ref and not any(step.agent == SYNTHESIS for step in session.steps):
            note("That is the current session, and no analysis. Name another: fga findings REF (`fga session list`).")
    elif format == "markdown":
        say(tables.as_markdown(chosen).rstrip("\n"))
    else:
        render.say_listed((each.id, each.kind, each.status, each.owner, each.text, _remarks(each)) for each in chosen)


def _remarks(finding: Finding) -> list[str]:
    due = finding.due and f"due {finding.due_date or finding.due}"
    verdict = f"flagged: {finding.flag}" if finding.problems else finding.verdict
    return list(filter(None, [finding.severity, due, *finding.places[:1], verdict]))
