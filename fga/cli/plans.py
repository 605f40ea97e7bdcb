"""How a dry run looks."""

from collections.abc import Sequence

from fga.analysis.results import MaskedValue, Result
from fga.calls.usage import Usage
from fga.cli import render
from fga.cli.terminal import say_prose
from fga.text import plural, shorten

NOTHING_DONE = "Dry run: no call was made and no session stored."
_LISTED = 10


def show(plan: Result) -> None:
    say_prose(f"{NOTHING_DONE} The topics are the {plan.extractor} extractor's.")
    say_prose(f"Domain: {plan.domain} ({plan.domain_reason}). Strategy: {plan.strategy}.\n")
    render.topics(plan.dimensions, plan.steps)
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


def show_cost(plan: Result) -> None:
    """For one pattern, which has no topics and no order to show."""
    say_prose(NOTHING_DONE)
    if plan.check_calls:
        say_prose(f"The check for meaning takes {plural(plan.check_calls, 'call')}.")
    for problem in filter(None, (step.error for step in plan.steps)):
        say_prose(problem)
    forecast(plan.usage, plan.engine, plan.masked)


def forecast(used: Usage, engine: str, masked: Sequence[MaskedValue]) -> None:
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
    say_prose(
        f"\nEstimated: {plural(used.planned, 'call')} ({used.cached:,} reused), {tokens}, {render.price(used.cost)}."
    )
    if used.planned:
        say_prose("That assumes replies of about 300 words, or as long as the text that a pattern rewrites.")
