"""What sessions have cost, from their records of calls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

from fga.analysis import results
from fga.calls.budget import Prices
from fga.calls.usage import Usage
from fga.engines.base import Model
from fga.errors import FgaError
from fga.offline import OfflineEngine
from fga.settings.loading import load
from fga.store import names
from fga.store.listing import size_of
from fga.store.session import Session
from fga.store.store import Store


@dataclass(frozen=True)
class _Charge:
    agent: str
    model: str
    usage: Usage
    seconds: float = 0


def total(session: Session) -> dict[str, Any]:
    """What a session paid for itself, and how many calls it took from others."""
    return _total(_charges(session, _prices()))


def stats(session: Session) -> dict[str, Any]:
    charges, reference = _charges(session, _prices()), results.reference_to(session)
    return vars(reference) | {
        "dimensions": len(results.dimension_results(session)),
        "outputs": len(session.outputs()),
        "size_bytes": size_of(reference.path),
        **_total(charges),
        "estimated": True,
        "agents": _totals_by("agent", charges),
        "models": _totals_by("model", charges),
    }


def stats_of_all(store: Store) -> dict[str, Any]:
    """A session that cannot be opened is named, and left out of the sums."""
    prices, sessions, damaged = _prices(), [], []
    everything: list[_Charge] = []
    for summary in store.summaries():
        try:
            session = store.open(summary.name)
            charges = _charges(session, prices)
        except FgaError:
            damaged.append(summary.name)
            continue
        everything += charges
        sessions.append(vars(results.reference_to(session)) | _total(charges))
    models = _totals_by("model", everything)
    return _total(everything) | {"estimated": True, "sessions": sessions, "models": models, "damaged": damaged}


def _prices() -> Prices:
    return Prices(load({}).settings.prices)


def _charges(session: Session, prices: Prices) -> list[_Charge]:
    def charge(agent: str, model: str, used: Usage, seconds: float = 0) -> _Charge:
        if used.cost is None:  # the price may have become known since
            vendor, _, name = model.partition("/")
            priced = Model(name, vendor, is_free=model == OfflineEngine.name)
            used = replace(used, cost=prices.cost(priced, used.prompt_tokens, used.completion_tokens))
        return _Charge(agent, model, used, seconds)

    charges, current = [], session.call_paths()
    for each in session.records():
        if not each.reused:
            used = Usage(1, 0, each.prompt_tokens, each.completion_tokens, cost=each.cost)
            charges.append(charge(each.agent, each.model or each.engine, used, each.seconds))
        elif names.call_path(each.key) in current:  # else a branch inherited it, and has since replaced it
            charges.append(charge(each.agent, each.model or each.engine, Usage(cached=1)))
    for failure in session.state.failures:
        used = Usage(1, 0, failure.prompt_tokens, failure.completion_tokens, cost=failure.cost, failed=1)
        charges.append(charge(failure.agent, failure.model, used))
    return charges


def _total(charges: Sequence[_Charge]) -> dict[str, Any]:
    usage = Usage()
    for charge in charges:
        usage.add(charge.usage)
    return {key: value for key, value in vars(usage).items() if key not in ("estimated", "masked")} | {
        "seconds": round(sum(charge.seconds for charge in charges), 2),
        "offline_calls": sum(charge.usage.calls for charge in charges if charge.model == OfflineEngine.name),
    }


def _totals_by(field: Literal["agent", "model"], charges: Sequence[_Charge]) -> dict[str, dict[str, Any]]:
    key = attrgetter(field)
    return {name: _total(list(group)) for name, group in groupby(sorted(charges, key=key), key)}
