"""Turn a session's state into the values that callers get."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from fga.agents import router
from fga.analysis.job import Job
from fga.analysis.results import DimensionResult, Result, SessionRef, StepResult
from fga.store import names
from fga.store.schema import Step
from fga.store.session import Session


def reference(session: Session) -> SessionRef:
    return SessionRef(session.id, session.name, session.tree.folder or Path())


def dimensions(session: Session) -> tuple[DimensionResult, ...]:
    return tuple(
        DimensionResult(each.id, each.title, each.type, tuple(each.keywords), tuple(each.lines), each.source)
        for each in session.state.dimensions
        if not each.same_as
    )


def step(stored: Step) -> StepResult:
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


def finished(job: Job, report: str, path: Path | None) -> Result:
    session = job.session
    domain = router.domain_of(job.dimensions)
    steps = [
        step(each) if each.agent in job.worked else replace(step(each), status="cached") for each in session.state.steps
    ]
    return Result(
        session=reference(session) if session.tree.folder else None,
        status=session.state.status,
        engine=session.state.engine,
        report=path,
        domain=domain.name,
        confidence=domain.confidence,
        domain_reason=domain.reason,
        strategy=session.info.workflow.strategy,
        extractor=session.state.extractor,
        dimensions=dimensions(session),
        steps=tuple(steps),
        usage=job.usage,
        warnings=tuple(session.warnings()),
        text=report,
        outputs=session.outputs(),
    )


def planned(job: Job) -> Result:
    result = finished(job, "", None)
    steps = tuple(each if each.error else replace(each, status="planned") for each in result.steps)
    return replace(result, status="planned", steps=steps, usage=replace(job.usage, calls=0), outputs={})


def files(report: str, outputs: Mapping[str, str]) -> dict[str, str]:
    """What an output folder gets."""
    return {names.REPORT: report} | {f"results/{agent}.md": f"{text}\n" for agent, text in outputs.items()}
