"""What a run gives its caller at the end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fga.calls.usage import Usage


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
    """How many calls its output took, sent or reused. In a dry run, how many it would take."""
    error: str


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


@dataclass(frozen=True)
class Answer:
    session: SessionRef
    question: str
    answer: str
    agent: str | None
    engine: str
    usage: Usage
