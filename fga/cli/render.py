"""How results look."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fga.cli.terminal import note, say, say_json, say_markdown, say_table
from fga.text import plural, shorten

if TYPE_CHECKING:
    from fga.analysis.results import DimensionResult, Result, StepResult
    from fga.calls.usage import Usage
    from fga.sessions.viewing import SessionView

EXIT_CODES = {"complete": 0, "planned": 0, "partial": 3, "failed": 1}


def result(outcome: "Result", *, json: bool, quiet: bool = False) -> int:
    """A plan is `plans.show`'s to draw."""
    if json:
        result_json(outcome)
    else:
        report(outcome)
    for step in outcome.steps:
        if step.status == "failed" and outcome.status != "planned":
            note(f"fga: {step.agent} failed: {step.error}")
        elif step.error and step.status in ("done", "cached"):
            note(f"fga: {step.agent}: {step.error}")
    if outcome.status != "planned" and not quiet:
        note(f"\n{outcome.status.capitalize()}: {usage(outcome.usage, outcome.engine)}.")
        if outcome.report:
            note(f"Report: {nearby(outcome.report)}")
        if outcome.session:
            advice = 'fga ask "..." or fga findings' if outcome.status == "complete" else "fga run tries the rest again"
            note(f"Session: {outcome.session.id}. Next: {advice}")
    return EXIT_CODES[outcome.status]


def report(outcome: "Result") -> None:
    from fga.report.showing import short_citations

    sources = {dimension.source for dimension in outcome.dimensions}
    say_markdown(short_citations(outcome.text, sources) if sys.stdout.isatty() else outcome.text)


def result_json(outcome: "Result", **extra: object) -> None:
    """The texts are left out where a file has them."""
    say_json(
        {key: value for key, value in vars(outcome).items() if not (outcome.report and key in ("text", "outputs"))}
        | extra
    )


def usage(used: "Usage", engine: str) -> str:
    masked = f", {plural(used.masked, 'value')} masked" if used.masked else ""
    if engine == "offline":
        return f"offline, with no model call{masked}"
    if not used.calls:
        return f"0 calls sent, {used.cached:,} reused{masked}"
    failed = f"{used.failed:,} failed; " if used.failed else ""
    tokens = f"about {used.prompt_tokens:,} tokens in, {used.completion_tokens:,} out"
    return f"{plural(used.calls, 'call')} sent ({failed}{tokens}), {used.cached:,} reused{masked}, {price(used.cost)}"


def price(cost: float | None) -> str:
    from fga.calls.usage import dollars

    return "price unknown" if cost is None else f"about {dollars(cost)}" if cost else "no cost"


def nearby(path: Path) -> str:
    with suppress(ValueError):
        return str(path.relative_to(os.getcwd()))
    return str(path)


def topics(dimensions: Sequence["DimensionResult"], steps: Sequence["StepResult"] = ()) -> None:
    readers: dict[str, list[str]] = {}
    for step in steps:
        for id in step.dimensions:
            readers.setdefault(id, []).append(step.agent)
    rows = [
        (each.id, each.title, each.type, _lines(each.lines), ", ".join(readers.get(each.id, ["no agent"])))
        for each in dimensions
    ]
    width = 5 if steps else 4
    say_table(("ID", "TOPIC", "TYPE", "LINES", "READ BY")[:width], (row[:width] for row in rows))


def holder(details: dict[str, Any]) -> str:
    return f"{details.get('task') or details.get('client')}, pid {details.get('pid')}"


def ancestry(origin: str | None, parents: Sequence[str]) -> str:
    return f"{origin} of {shorten(', '.join(name[-7:] for name in parents), 40)}" if origin else ""


def view(session: "SessionView") -> None:
    facts = {
        "Session": session.name,
        "Created": session.created,
        "Status": session.status,
        "Check": "verified" if session.verified else f"UNVERIFIED. {session.problems[0]}",
        "From": ancestry(session.origin, session.parents),
        "Input": shorten(", ".join(session.sources), 300),
        "Engine": session.engine and session.engine + (session.strategy and f", {session.strategy} strategy"),
        "Folder": nearby(session.path),
    }
    say_table(("", ""), ((key, value) for key, value in facts.items() if value))
    if session.dimensions:
        say("\nTopics")
        topics(session.dimensions, session.steps)
    if session.steps:
        say("\nAgents")
        say_table(
            ("AGENT", "STATUS", "READ"),
            ((each.agent, each.status, each.error or each.reasoning) for each in session.steps),
        )
    if session.outputs:
        say("\nOutputs, in agent-outputs/")
        prose = {
            name: " ".join(line for line in text.split("\n") if line[:1] != "#")
            for name, text in session.outputs.items()
        }
        say_table(("", ""), ((f"{name}.md", shorten(text, 150)) for name, text in prose.items()))
    say(f"\nLog{', the last 20 lines of logs/execution.log' if len(session.log) > 20 else ''}")
    say_table(("", ""), ((line[11:19], line.partition(" ")[2]) for line in session.log[-20:]))


def difference(found: dict[str, Any]) -> None:
    a, b = found["a"].id, found["b"].id
    say("Settings" if found["settings"] else "Settings: the same")
    if found["settings"]:
        say_table(
            ("", a, b),
            ((key, *("-" if each is None else each for each in pair)) for key, pair in found["settings"].items()),
        )
    say("\nTopics" if any(found["dimensions"].values()) else "\nTopics: the same")
    for sign, side in (("-", "only_a"), ("+", "only_b")):
        for each in found["dimensions"][side]:
            say(f"{sign} {each.title} ({each.type}), lines {_lines(each.lines)}")
    say(f"\nOutputs that are the same: {', '.join(found['same_outputs']) or 'none'}")
    for text in found["outputs"].values():
        say(f"\n{text}")
    say("\nCost (tokens are estimates)")
    costs({}, {a: found["cost"]["a"], b: found["cost"]["b"]})


def costs(parts: dict[str, dict[str, Any]], totals: dict[str, dict[str, Any]]) -> None:
    from fga.calls.usage import dollars

    keys = ("calls", "failed", "cached", "seconds", "prompt_tokens", "completion_tokens")
    rows = (
        (name, *(f"{each[key]:,}" for key in keys), "unknown" if each["cost"] is None else dollars(each["cost"]))
        for name, each in (parts | totals).items()
    )
    say_table(("", "CALLS", "FAILED", "REUSED", "SECONDS", "TOKENS IN", "TOKENS OUT", "COST"), rows)
    for name, cost in totals.items():
        if cost["offline_calls"]:
            say(f"{name}: {cost['offline_calls']:,} of the calls were answered offline, and cost nothing.")


def replay(recorded: dict[str, Any]) -> None:
    steps = recorded["steps"]
    for number, step in enumerate(steps, 1):
        say(f"{'=' * 8} Step {number} of {len(steps)}: {step['agent']} ({step['status']})")
        say(f"Context: {step['reasoning']}\n{step['error']}".strip())
        for call in step["calls"]:
            history = f", after {plural(len(call['history']), 'earlier message')}" if call["history"] else ""
            say(f"\n{'-' * 8} Prompt, about {call['prompt_tokens']:,} tokens{history}\n{call['prompt']}")
            how = f"{call['model'] or call['engine']}, {call['seconds']:.1f} s, at {call['started']}"
            say(f"\n{'-' * 8} Reply from {how}{', reused' if call['reused'] else ''}\n{call['reply']}")
        say()


def _lines(ranges: Sequence[tuple[int, int]]) -> str:
    return shorten(", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges), 60)
