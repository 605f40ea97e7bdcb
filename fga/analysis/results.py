"""What a run tells its caller, along the way and at the end."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Event:
    """`planned` and `finished` count an agent's step, and `document` a document of a batch."""

    kind: Literal["notice", "planned", "started", "finished", "waiting", "document"]
    message: str
    agent: str | None = None


Progress = Callable[[Event], object]


@dataclass(frozen=True)
class SessionRef:
    id: str
    name: str
    path: Path


@dataclass
class Usage:
    """Tokens are those of the calls that were sent, estimated from their text."""

    calls: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    estimated: bool = True

    def add(self, other: "Usage") -> None:
        self.calls += other.calls
        self.cached += other.cached
        self.prompt_tokens += other.prompt_tokens
        self.completion_tokens += other.completion_tokens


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
