"""How a stored session looks: viewed, compared, replayed or added up."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from fga.cli import render
from fga.cli.terminal import say, say_table
from fga.store import names
from fga.text import plural, shorten

if TYPE_CHECKING:
    from fga.sessions.viewing import SessionView


def holder(details: dict[str, Any]) -> str:
    return f"{details.get('task') or details.get('client')}, pid {details.get('pid')}"


def ancestry(origin: str | None, parents: Sequence[str]) -> str:
    return f"{origin} of {shorten(', '.join(map(names.id_of, parents)), 40)}" if origin else ""


def view(session: "SessionView") -> None:
    facts = {
        "Session": session.name,
        "Created": session.created,
        "Status": session.status,
        "Check": "verified" if session.verified else f"UNVERIFIED. {session.problems[0]}",
        "From": ancestry(session.origin, session.parents),
        "Input": shorten(", ".join(session.sources), 300),
        "Engine": session.engine and session.engine + (session.strategy and f", {session.strategy} strategy"),
        "Folder": render.nearby(session.path),
    }
    say_table(("", ""), ((key, value) for key, value in facts.items() if value))
    if session.dimensions:
        say("\nTopics")
        render.topics(session.dimensions, session.steps)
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
            say(f"{sign} {each.title} ({each.type}), lines {render.line_ranges(each.lines)}")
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
    say_table(("", "CALLS", "FAILED", "REUSED", "SECONDS", "TOKENS IN", "OUT", "COST"), rows)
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
