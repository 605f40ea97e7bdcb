"""Find every mistake that can be found before the first call, so that it costs nothing."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from fga.agents import genres
from fga.agents.prompts import build_pattern
from fga.analysis.planning import dependency_graph, with_dependencies
from fga.analysis.request import Request
from fga.errors import InputError
from fga.sources import Source
from fga.text import tokens

IN_PARTS = "Use --strategy selective, which works in parts."


def check(request: Request, named: Sequence[str] = (), source: Source | None = None) -> None:
    settings, overrides = request.settings, request.overrides
    possible = named or settings.agents or [agent.name for agent in request.catalogue.defined.values() if agent.routed]
    agents = with_dependencies(request.catalogue, possible)
    dependency_graph(agents, ())  # raises for a cycle
    if settings.outline:
        genres.outline(settings.outline, settings.outlines)  # raises for an unknown one
    check_checker(request)
    for agent in agents:
        pattern = build_pattern(agent, "merge")  # raises for a missing variable
        agent.template()  # raises for an unsafe one
        own = (overrides.model, overrides.vendor) if agent.name in overrides.agents else ()
        if agent.origin == "fabric" and request.is_offline and not settings.dry_run:
            raise InputError(f"{agent.name} is a fabric pattern, and needs a model.", "See `fga doctor`.")
        limit = request.pool.limits(request.model_for(agent, *own)).configured
        if tokens(pattern) > limit - 150:
            raise InputError(
                f"The pattern of {agent.name} takes about {tokens(pattern):,} tokens, which leaves no room for input.",
                "Raise --context-tokens.",
            )
        if settings.strategy == "full" and source and not settings.agents and source.tokens > limit:
            raise InputError(f"{source.name} is too long for the one history of --strategy full.", IN_PARTS)


def check_checker(request: Request) -> None:
    if request.settings.check_model and request.wants_check(by_default=True):
        request.checking_model(request.model_for())  # raises for an unknown one


def spare_inputs(report: Path | None, inputs: Iterable[Path | int]) -> None:
    """Refuse a --report that would replace an input, whether that is a path or an open file such as stdin."""
    for each in inputs:
        with suppress(OSError):  # what is not there cannot be lost
            if report and os.path.samestat(report.stat(), os.stat(each)):
                raise InputError(f"{report} is the input, and would be replaced.", "Give --report another name.")
