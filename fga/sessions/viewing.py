"""Look at stored sessions. Nothing here writes or makes a call."""

from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import unified_diff
from pathlib import Path
from typing import Any

from fga.agents import EXTRACTOR
from fga.analysis import results
from fga.analysis.results import DimensionResult, StepResult
from fga.checks.verdicts import CHECKER
from fga.errors import FgaError
from fga.messages import Message
from fga.replies import Finding
from fga.report import markdown
from fga.report.contents import Report
from fga.sessions import costs
from fga.settings import CheckedBy
from fga.store import names
from fga.store.session import Session, masked, serialization, unseal
from fga.store.session.schema import Record, Step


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
        "cost": {"a": costs.total(a), "b": costs.total(b)},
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
