"""What sessions have cost, from their records of calls."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from fga.analysis import results
from fga.calls.prices import Prices
from fga.calls.usage import Usage
from fga.engines.base import Model
from fga.errors import FgaError
from fga.offline import OfflineEngine
from fga.settings.loading import load
from fga.store import names
from fga.store.removal import size_of
from fga.store.session import Session
from fga.store.store import Store


@dataclass(frozen=True)
class _Item:
    """One line of a bill."""

    agent: str
    model: str
    usage: Usage
    seconds: float = 0


@dataclass
class _Sum:
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0
    offline_calls: int = 0

    def add(self, item: _Item) -> None:
        self.usage.add(item.usage)
        self.seconds += item.seconds
        self.offline_calls += item.usage.calls if item.model == OfflineEngine.name else 0

    def figures(self) -> dict[str, Any]:
        used = {key: value for key, value in vars(self.usage).items() if key not in ("estimated", "masked")}
        return used | {"seconds": round(self.seconds, 2), "offline_calls": self.offline_calls}


def total(session: Session) -> dict[str, Any]:
    """What a session paid for itself, and how many calls it took from others."""
    return _total(_items(session, _prices()))


def stats(session: Session) -> dict[str, Any]:
    items, reference = _items(session, _prices()), results.reference_to(session)
    return vars(reference) | {
        "dimensions": len(results.dimension_results(session)),
        "outputs": len(session.outputs()),
        "size_bytes": size_of(reference.path),
        **_total(items),
        "estimated": True,
        "agents": _grouped(items, lambda item: item.agent),
        "models": _grouped(items, lambda item: item.model),
    }


def stats_of_all(store: Store) -> dict[str, Any]:
    """A session that cannot be opened is named, and left out of the sums."""
    prices, sessions, damaged = _prices(), [], []
    everything: list[_Item] = []
    for summary in store.summaries():
        try:
            session = store.open(summary.name)
            items = _items(session, prices)
        except FgaError:
            damaged.append(summary.name)
            continue
        everything += items
        sessions.append(vars(results.reference_to(session)) | _total(items))
    models = _grouped(everything, lambda item: item.model)
    return _total(everything) | {"estimated": True, "sessions": sessions, "models": models, "damaged": damaged}


def _prices() -> Prices:
    return Prices(load({}).settings.prices)


def _items(session: Session, prices: Prices) -> list[_Item]:
    def item(agent: str, model: str, used: Usage, seconds: float = 0) -> _Item:
        if used.cost is None:  # the price may have become known since
            vendor, _, name = model.partition("/")
            priced = Model(name, vendor, is_free=model == OfflineEngine.name)
            used = replace(used, cost=prices.cost(priced, used.prompt_tokens, used.completion_tokens))
        return _Item(agent, model, used, seconds)

    items, current = [], session.call_paths()
    for each in session.records():
        if not each.reused:
            used = Usage(1, 0, each.prompt_tokens, each.completion_tokens, cost=each.cost)
            items.append(item(each.agent, each.model or each.engine, used, each.seconds))
        elif names.call_path(each.key) in current:  # else a branch inherited it, and has since replaced it
            items.append(item(each.agent, each.model or each.engine, Usage(cached=1)))
    for failure in session.state.failures:
        used = Usage(1, 0, failure.prompt_tokens, failure.completion_tokens, cost=failure.cost, failed=1)
        items.append(item(failure.agent, failure.model, used))
    return items


def _total(items: Iterable[_Item]) -> dict[str, Any]:
    summed = _Sum()
    for item in items:
        summed.add(item)
    return summed.figures()


def _grouped(items: Iterable[_Item], key: Callable[[_Item], str]) -> dict[str, dict[str, Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return {name: _total(groups[name]) for name in sorted(groups)}
