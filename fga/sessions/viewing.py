"""Look at stored sessions, and at what they have cost. Nothing here writes or makes a call."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import unified_diff
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from fga.agents import EXTRACTOR
from fga.analysis import results
from fga.analysis.results import DimensionResult, StepResult
from fga.calls.budget import Prices
from fga.calls.usage import Usage
from fga.checks.verdicts import CHECKER
from fga.engines.base import Model
from fga.errors import FgaError
from fga.messages import Message
from fga.offline import OfflineEngine
from fga.replies import Finding
from fga.report import markdown
from fga.report.contents import Report
from fga.settings import CheckedBy
from fga.settings.loading import load
from fga.store import names
from fga.store.listing import size_of
from fga.store.session import Session, masked, serialization, unseal
from fga.store.session.schema import Record, Step
from fga.store.store import Store


@dataclass(frozen=True)
class SessionView:
    """A session as it was when it was opened."""

    id: str
    name: str
    path: Path
    created: str
    status: str
    verified: bool
    problems: tuple[str, ...]
    origin: str | None
    parents: tuple[str, ...]
    engine: str
    strategy: str
    settings: dict[str, Any]
    sources: tuple[str, ...]
    dimensions: tuple[DimensionResult, ...]
    steps: tuple[StepResult, ...]
    outputs: dict[str, str]
    report: Path | None
    text: str
    """The report, as in `Result`."""
    turns: tuple[Message, ...]
    log: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    checked_by: CheckedBy = "rules"
    tally: str = ""
    missed: tuple[Finding, ...] = ()


def view(stored: Session) -> SessionView:
    session, problems, reference = stored, stored.problems(), results.reference_to(stored)
    turns: list[Message] = []
    report: Report | None = None
    with suppress(FgaError):  # `problems` names the file
        session = masked.for_display(stored)
        report = _report_of(session)
        turns = [turn for _, turn in session.all_turns()]
    info, text = session.info, session.text(names.REPORT)
    seen = SessionView(
        **vars(reference),
        created=info.created,
        status=info.state.status,
        verified=not problems,
        problems=tuple(problems),
        origin=info.origin,
        parents=tuple(info.parents),
        engine=info.state.engine,
        strategy=info.workflow.strategy,
        settings=info.workflow.settings,
        sources=tuple(source.name for source in info.state.documents),
        dimensions=results.dimension_results(session),
        steps=tuple(map(results.step_of, info.state.steps)),
        outputs=session.outputs(),
        report=reference.path / names.REPORT if text else None,
        text=text if problems else page(session, report),
        turns=tuple(turns),
        log=tuple(session.text(names.LOG).splitlines()),
    )
    return replace(seen, **report.checked) if report else seen


def page(session: Session, report: Report | None = None) -> str:
    """The report. `fga -p` stores none, since it has to be quick."""
    stored = session.text(names.REPORT)
    is_left_out = not stored and session.state.status in ("complete", "partial") and session.state.steps
    return markdown.page(report or _report_of(session)) if is_left_out else stored


def _report_of(session: Session) -> Report:
    load = serialization.verbatim_sources if session.state.may_hold_secrets else serialization.load_sources
    return Report.of(session, load(session))


def replay(session: Session) -> list[dict[str, Any]]:
    """Each step's selected context with its exact calls, in the order of the plan."""
    session = masked.for_display(session)

    def calls(keys: list[str]) -> list[dict[str, Any]]:
        records = (unseal(session.tree, names.call_path(key), Record, None) for key in keys)
        return [record.model_dump(exclude={"foreign"}) for record in records if record]

    state = session.state
    steps = list(state.steps)
    if keys := state.extractor_calls:
        steps.insert(0, Step(agent=EXTRACTOR, status="done", reasoning="the numbered passages", calls=keys))
    if state.review and (keys := state.review.calls):
        steps.append(Step(agent=CHECKER, status="done", reasoning="the findings and the source", calls=keys))
    return [vars(results.step_of(step)) | {"calls": calls(step.calls)} for step in steps]


def diff(a: Session, b: Session) -> dict[str, Any]:
    """What differs between two sessions. What is the same is left out, except for the cost."""
    whole = {
        "a": results.reference_to(a),
        "b": results.reference_to(b),
        "cost": {"a": _total(_charges(a, _prices())), "b": _total(_charges(b, _prices()))},
    }
    a, b = masked.for_display(a), masked.for_display(b)
    (ours, theirs), (our_outputs, their_outputs) = (_settings(a), _settings(b)), (a.outputs(), b.outputs())
    our_topics, their_topics = _topics(a), _topics(b)
    outputs = {}
    for agent in {**our_outputs, **their_outputs}:
        before, after = (each.get(agent, "").splitlines() for each in (our_outputs, their_outputs))
        if lines := list(unified_diff(before, after, f"{a.id}/{agent}", f"{b.id}/{agent}", lineterm="")):
            outputs[agent] = "\n".join(lines)
    return whole | {
        "settings": {
            key: [ours.get(key), theirs.get(key)] for key in {**ours, **theirs} if ours.get(key) != theirs.get(key)
        },
        "dimensions": {
            "only_a": [topic for key, topic in our_topics.items() if key not in their_topics],
            "only_b": [topic for key, topic in their_topics.items() if key not in our_topics],
        },
        "outputs": outputs,
        "same_outputs": [agent for agent in our_outputs if agent not in outputs],
    }


def _settings(session: Session) -> dict[str, Any]:
    state = session.state
    used = {"engine": state.engine, "extractor": state.extractor, "strategy": session.info.workflow.strategy}
    models = {f"model of {step.agent}": step.answered_by or None for step in state.steps}
    return session.info.workflow.settings | used | models | {"input": [source.name for source in state.sources]}


def _topics(session: Session) -> dict[tuple[str, ...], DimensionResult]:
    """Each dimension under what it says, so that one which has merely moved counts as the same."""
    topics = {}
    for dimension in results.dimension_results(session):
        page = session.text(names.dimension_path(dimension.id)).split("\n")
        topics[tuple(line for line in page if not line.startswith(f"## {dimension.source}"))] = dimension
    return topics


@dataclass(frozen=True)
class _Charge:
    agent: str
    model: str
    usage: Usage
    seconds: float = 0


def stats(session: Session) -> dict[str, Any]:
    charges, reference = _charges(session, _prices()), results.reference_to(session)
    return vars(reference) | {
        "dimensions": len(results.dimension_results(session)),
        "outputs": len(session.outputs()),
        "size_bytes": size_of(reference.path),
        **_total(charges),
        "estimated": True,
        "agents": _totals_by(attrgetter("agent"), charges),
        "models": _totals_by(attrgetter("model"), charges),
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
    models = _totals_by(attrgetter("model"), everything)
    return _total(everything) | {"estimated": True, "sessions": sessions, "models": models, "damaged": damaged}


def _prices() -> Prices:
    return Prices(load({}).settings.prices)


def _charges(session: Session, prices: Prices) -> list[_Charge]:
    """What a session paid for itself, and the calls that it took from others."""
    charges, current = [], session.call_paths()
    for each in session.records():
        if not each.reused:
            used = Usage(1, 0, each.prompt_tokens, each.completion_tokens, cost=each.cost)
            charges.append(_Charge(each.agent, each.model or each.engine, used, each.seconds))
        elif names.call_path(each.key) in current:  # else a branch inherited it, and has since replaced it
            charges.append(_Charge(each.agent, each.model or each.engine, Usage(cached=1)))
    for failure in session.state.failures:
        used = Usage(1, 0, failure.prompt_tokens, failure.completion_tokens, cost=failure.cost, failed=1)
        charges.append(_Charge(failure.agent, failure.model, used))
    for charge in (each for each in charges if each.usage.cost is None):  # the price may have become known since
        vendor, _, name = charge.model.partition("/")
        model = Model(name, vendor, is_free=charge.model == OfflineEngine.name)
        charge.usage.cost = prices.cost(model, charge.usage.prompt_tokens, charge.usage.completion_tokens)
    return charges


def _total(charges: Sequence[_Charge]) -> dict[str, Any]:
    usage = Usage()
    for charge in charges:
        usage.add(charge.usage)
    return {key: value for key, value in vars(usage).items() if key not in ("estimated", "masked")} | {
        "seconds": round(sum(charge.seconds for charge in charges), 2),
        "offline_calls": sum(charge.usage.calls for charge in charges if charge.model == OfflineEngine.name),
    }


def _totals_by(key: Callable[[_Charge], str], charges: Sequence[_Charge]) -> dict[str, dict[str, Any]]:
    return {name: _total(list(group)) for name, group in groupby(sorted(charges, key=key), key)}
