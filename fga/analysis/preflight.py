"""Find every mistake that can be found before the first call, so that it costs nothing."""

from collections.abc import Sequence

from fga.agents.prompts import build_pattern
from fga.analysis.planning import FULL_HINT, dependency_graph, with_dependencies
from fga.analysis.request import Runtime
from fga.errors import InputError
from fga.sources import Source
from fga.text import tokens


def check(runtime: Runtime, named: Sequence[str] = (), source: Source | None = None) -> None:
    settings = runtime.settings
    possible = named or settings.agents or [agent.name for agent in runtime.catalogue.defined.values() if agent.routed]
    agents = with_dependencies(runtime, possible)
    dependency_graph(agents, ())  # raises for a cycle
    for agent in agents:
        pattern = build_pattern(agent, combining=True)  # raises for a missing variable
        agent.template()  # raises for an unsafe one
        if agent.origin == "fabric" and runtime.is_offline and not settings.dry_run:
            raise InputError(f"{agent.name} is a fabric pattern, and needs a model.", "See `fga doctor`.")
        limit = runtime.caller.limits.configured(runtime.model_for(agent))
        if tokens(pattern) > limit - 150:
            raise InputError(
                f"The pattern of {agent.name} takes about {tokens(pattern):,} tokens, which leaves no room for input.",
                "Raise --context-tokens.",
            )
        if settings.strategy == "full" and source and not settings.agents and tokens(source.text) > limit:
            raise InputError(f"{source.name} is too long for the one history of --strategy full.", FULL_HINT)
