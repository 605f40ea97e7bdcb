"""What a run gives its caller at the end."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from fga.agents import router
from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.calls.usage import Usage
from fga.replies import Finding
from fga.settings import CheckedBy
from fga.store.session import Session
from fga.store.session.schema import Step


@dataclass(frozen=True)
class SessionRef:
    id: str
    name: str
    path: Path


@dataclass(frozen=True)
class DimensionResult:
    id: str
    title: str
    type: str
    keywords: tuple[str, ...]
    lines: tuple[tuple[int, int], ...]
    source: str


@dataclass(frozen=True)
class StepResult:
    agent: str
    status: Literal["planned", "done", "cached", "failed", "skipped"]
    dimensions: tuple[str, ...]
    previous_outputs: tuple[str, ...]
    reasoning: str
    calls: int
    """How many calls its output took, sent or reused. In a dry run, how many it would send."""
    error: str


@dataclass(frozen=True)
class MaskedValue:
    kind: str
    place: str


@dataclass(frozen=True)
class Result:
    session: SessionRef | None
    """None when nothing was saved."""
    status: str
    """`complete`, `partial`, `failed`, or `planned` for a dry run."""
    engine: str
    report: Path | None
    domain: str
    confidence: float
    domain_reason: str
    strategy: str
    extractor: str
    dimensions: tuple[DimensionResult, ...]
    steps: tuple[StepResult, ...]
    usage: Usage
    warnings: tuple[str, ...]
    text: str
    """The report."""
    outputs: dict[str, str]
    """Each agent's output."""
    findings: tuple[Finding, ...] = ()
    masked: tuple[MaskedValue, ...] = ()
    """In a dry run, where the input has values that would be masked."""
    checked_by: CheckedBy = "rules"
    """What really happened: `model` only if one that passed its controls has judged findings."""
    tally: str = ""
    """What was checked and by what, in plain words."""
    missed: tuple[Finding, ...] = ()
    """What the model's check found lacking in the report."""
    check_calls: int = 0
    """As a step's `calls`."""


def reference_to(session: Session) -> SessionRef:
    return SessionRef(session.id, session.name, session.tree.folder or Path())


def dimension_results(session: Session) -> tuple[DimensionResult, ...]:
    return tuple(
        DimensionResult(each.id, each.title, each.type, tuple(each.keywords), tuple(each.lines), each.source)
        for each in session.state.dimensions
        if not each.same_as
    )


def step_of(stored: Step) -> StepResult:
    earlier = stored.depends_on if stored.status == "planned" else stored.previous_outputs
    return StepResult(
        stored.agent,
        stored.status,
        tuple(stored.dimensions),
        tuple(earlier),
        stored.reasoning,
        len(stored.calls),
        stored.error,
    )


def finished(job: Job, session: Session) -> Result:
    """`session` is the job's, as it may be shown. What comes from the report is left for the caller to add."""
    domain, confidence, reason = router.domain_of(job.dimensions)
    steps = [
        step_of(each) if each.agent in job.worked else replace(step_of(each), status="cached")
        for each in session.state.steps
    ]
    return Result(
        session=reference_to(job.session) if job.session.tree.folder else None,
        status=session.state.status,
        engine=session.state.engine,
        report=None,
        domain=domain,
        confidence=confidence,
        domain_reason=reason,
        strategy=session.info.workflow.strategy,
        extractor=session.state.extractor,
        dimensions=dimension_results(session),
        steps=tuple(steps),
        usage=job.usage,
        warnings=tuple(session.warnings()),
        text="",
        outputs=session.outputs(),
        check_calls=len(session.state.review.calls) if session.state.review else 0,
    )


def nothing_done(request: Request, reason: str) -> Result:
    status = "planned" if request.settings.dry_run else "complete"
    return Result(None, status, request.engine.name, None, "", 0, "", "", "", (), (), Usage(), (), f"{reason}\n", {})


def planned(job: Job) -> Result:
    """Of each step's calls, a plan counts only those that would be sent."""
    state, foreseen = job.session.state, job.pool.foreseen
    for calls in state.call_lists():
        calls[:] = foreseen.intersection(calls)
    result = finished(job, job.session)
    steps = tuple(step if step.error else replace(step, status="planned") for step in result.steps)
    places = tuple(MaskedValue(*each) for source in job.sources for each in job.masker.places(source))
    usage = replace(job.usage, calls=0, planned=job.usage.calls, masked=job.masker.count)
    return replace(result, status="planned", steps=steps, usage=usage, outputs={}, masked=places)
