"""How results and plans look."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

from fga.calls.usage import Usage, dollars
from fga.cli.app import Shared
from fga.cli.terminal import columns, note, say, say_json, say_markdown, say_prose, say_table
from fga.store.names import id_of
from fga.text import plural, shorten

if TYPE_CHECKING:
    from fga.analysis.results import DimensionResult, MaskedValue, Result, StepResult

EXIT_CODES = {"complete": 0, "planned": 0, "partial": 3, "failed": 1}
Row = tuple[str, str, str | None, str | None, str, Sequence[str]]
"""An id, kind, status, owner and text, and remarks for after it."""

_KINDS = ("task", "question", "decision", "risk", "event", "point")
_BOXES = {"open": "[ ] ", "done": "[x] ", "dropped": "[-] "}
NOTHING_DONE = "Dry run: no call was made and no session stored."
_LISTED = 10


def result(shared: Shared, outcome: "Result") -> int:
    """A report and how its run went, or a dry run's plan. It returns the exit code."""
    if shared.json:
        result_json(outcome)
    elif outcome.status == "planned":
        _plan(outcome)
    elif outcome.status != "failed":
        report(outcome)
    if outcome.status == "planned":
        return 0
    for step in outcome.steps:
        if step.status == "failed":
            note(f"fga: {step.agent} failed: {step.error}")
        elif step.error and step.status in ("done", "cached"):
            note(f"fga: {step.agent}: {step.error}")
    if not shared.quiet:
        note(f"\n{outcome.status.capitalize()}: {usage(outcome.usage, outcome.engine)}.")
        if outcome.report:
            note(f"Report: {nearby(outcome.report)}")
        if outcome.session:
            advice = 'fga ask "..." or fga findings' if outcome.status == "complete" else "fga run tries the rest again"
            note(f"Session: {outcome.session.id}. Next: {advice}")
    return EXIT_CODES[outcome.status]


def report(outcome: "Result") -> None:
    say_markdown(outcome.text, {dimension.source for dimension in outcome.dimensions})


def result_json(outcome: "Result", **extra: object) -> None:
    """The texts are left out where a file has them."""
    say_json(
        {key: value for key, value in vars(outcome).items() if not (outcome.report and key in ("text", "outputs"))}
        | extra
    )


def usage(used: Usage, engine: str) -> str:
    masked = f", {plural(used.masked, 'value')} masked" if used.masked else ""
    if engine == "offline":
        return f"offline, with no model call{masked}"
    if not used.calls:
        return f"0 calls sent, {used.cached:,} reused{masked}"
    failed = f"{used.failed:,} failed; " if used.failed else ""
    tokens = f"about {used.prompt_tokens:,} tokens in, {used.completion_tokens:,} out"
    return f"{plural(used.calls, 'call')} sent ({failed}{tokens}), {used.cached:,} reused{masked}, {price(used.cost)}"


def price(cost: float | None) -> str:
    return "price unknown" if cost is None else f"about {dollars(cost)}" if cost else "no cost"


def nearby(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def store_heading(root: Path) -> str:
    """It names the store in the way that another command takes it."""
    return f"In --cache-dir {nearby(root.parent)}"


def topics(dimensions: Sequence["DimensionResult"], steps: Sequence["StepResult"] = ()) -> None:
    read = {step.agent: set(step.dimensions) for step in steps}
    rows = [("ID", "TOPIC", "TYPE", "LINES", "READ BY")]
    for each in dimensions:
        readers = ", ".join(agent for agent, ids in read.items() if each.id in ids)
        rows.append((each.id, each.title, each.type, line_ranges(each.lines), readers or "no agent"))
    say_table(row if steps else row[:-1] for row in rows)


def line_ranges(ranges: Sequence[tuple[int, int]]) -> str:
    return shorten(", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges), 60)


def say_listed(rows: Iterable[Row]) -> None:
    """Findings or a ledger's items, under a title for each kind. A pipe gets one line for each."""
    groups: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    width = columns() if sys.stdout.isatty() else sys.maxsize
    for id, kind, status, owner, text, remarks in rows:
        lead = f"{id:<4}  {_BOXES.get(status or '', '') if (kind, status) != ('decision', 'open') else ''}"
        line = f"{lead}{f'{owner}: ' if owner else ''}{text}" + (f"  ({'; '.join(remarks)})" if remarks else "")
        if len(line) > width:
            line = fill(line, width, subsequent_indent=" " * len(lead), break_on_hyphens=False)
        groups[kind].append(line)
    say("\n\n".join("\n".join([f"{kind.title()}s", *lines]) for kind, lines in groups.items() if lines))


def _plan(plan: "Result") -> None:
    say_prose(NOTHING_DONE)
    if any(each.keywords for each in plan.dimensions):  # a pipe or a check looks for no topics
        say_prose(f"The topics are the {plan.extractor} extractor's.")
        say_prose(f"Domain: {plan.domain} ({plan.domain_reason}). Strategy: {plan.strategy}.\n")
        topics(plan.dimensions, plan.steps)
    say_prose(f"\n{plan.dimensions[0].source}")
    depth: dict[str, int] = {}
    for step in plan.steps:
        depth[step.agent] = 1 + max((depth[name] for name in step.previous_outputs), default=0)
    for index, step in enumerate(plan.steps, 1):
        feeds = [shorten(", ".join(step.dimensions), 40), *step.previous_outputs]
        branch = ("└" if index == len(plan.steps) else "├") + "──" * depth[step.agent]
        work = step.error or (plural(step.calls, "call") if step.calls else "reused")
        say_prose(f"{branch} {step.agent} ({work}) <- {', '.join(filter(None, feeds))}")
    if plan.check_calls:
        say_prose(f"The check for meaning then takes {plural(plan.check_calls, 'call')}. --check rules leaves it out.")
    if (others := plan.usage.planned - plan.check_calls - sum(step.calls for step in plan.steps)) > 0:
        say_prose(f"The extractor takes {plural(others, 'call')} first, and its topics may change the plan.")
    forecast(plan.usage, plan.engine, plan.masked)


def forecast(used: Usage, engine: str, masked: Sequence["MaskedValue"]) -> None:
    if masked:
        say_prose(f"\nMasked: {plural(used.masked, 'value')}")
    for kind in dict.fromkeys(each.kind for each in masked):
        places = list(dict.fromkeys(each.place for each in masked if each.kind == kind))
        more = f" and {len(places) - _LISTED:,} more (--json has all)" if len(places) > _LISTED else ""
        say_prose(f"  {kind}: {', '.join(places[:_LISTED])}{more}")
    if engine == "offline":
        say_prose("\nEstimated: offline, with no model call and no cost.")
        return
    tokens = f"{used.prompt_tokens:,} tokens in and {used.completion_tokens:,} out"
    say_prose(f"\nEstimated: {plural(used.planned, 'call')} ({used.cached:,} reused), {tokens}, {price(used.cost)}.")
    if used.planned:
        say_prose("That assumes replies of about 300 words, or as long as the text that a pattern rewrites.")


def ancestry(origin: str | None, parents: Sequence[str]) -> str:
    return f"{origin} of {shorten(', '.join(map(id_of, parents)), 40)}" if origin else ""
