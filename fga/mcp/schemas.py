"""What the tools return. The SDK publishes these as their output schemas."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from fga.analysis.results import DimensionResult, Result, StepResult
from fga.asking.coverage import Coverage
from fga.calls.usage import Usage
from fga.errors import InputError
from fga.ledger.items import Item
from fga.replies import Finding
from fga.settings import CheckedBy
from fga.store.listing import SessionSummary

PAGE_LENGTH = 12_000


class Listed(BaseModel):
    session_id: str
    name: str
    status: str
    created: str
    sources: list[str]
    current: bool
    title: str
    pinned: bool

    @classmethod
    def of(cls, summary: SessionSummary) -> Self:
        return cls(session_id=summary.id, **vars(summary))


class Briefing(BaseModel):
    user: str
    project: str
    settings: dict[str, Any]
    current_session: str | None
    recent_sessions: list[Listed]
    next_steps: list[str]


class Initialized(BaseModel):
    status: Literal["initialized", "already_initialized"]
    session_id: str
    revived: bool = False
    briefing: Briefing | None = None


class Status(BaseModel):
    status: Literal["not_initialized", "expired", "active"]
    session_id: str | None = None
    started: str | None = None
    duration_seconds: int | None = None
    action_count: int | None = None
    user: str | None = None


class Identity(BaseModel):
    client_name: str
    client_version: str
    session_id: str
    started: str
    project: str
    current_task: str | None
    other_sessions: list[str]


class Holder(BaseModel):
    kind: str
    session_id: str
    pid: int
    since: str
    client: str | None = None
    task: str | None = None


class Online(BaseModel):
    online: list[Holder]


class Sessions(BaseModel):
    sessions: list[Listed]
    total: int


class Page(BaseModel):
    text: str
    page: int
    pages: int

    @classmethod
    def of(cls, text: str, page: int) -> Self:
        pages = max(-(-len(text) // PAGE_LENGTH), 1)
        if not 1 <= page <= pages:
            raise InputError(f"There is no page {page}.", f"The pages go from 1 to {pages}.")
        return cls(text=text[(page - 1) * PAGE_LENGTH : page * PAGE_LENGTH], page=page, pages=pages)


class Checked(BaseModel):
    findings: list[Finding]
    checked_by: CheckedBy
    tally: str = Field(description="What was checked, and by what. Only a `confirmed` verdict vouches for meaning.")


class Analysis(Checked):
    session_id: str
    status: str
    engine: str
    domain: str
    dimensions: list[DimensionResult]
    steps: list[StepResult]
    usage: Usage
    warnings: list[str]
    report: Page
    missed: list[Finding]

    @classmethod
    def of(cls, result: Result, session_id: str) -> Self:
        return cls.model_validate(vars(result) | {"session_id": session_id, "report": Page.of(result.text, 1)})


class Answered(Checked):
    session_id: str
    answer: str
    usage: Usage
    read: Coverage


class Findings(Checked):
    total: int


class Tasks(BaseModel):
    tasks: list[Item]
    total: int


class Hit(BaseModel):
    session_id: str
    place: str
    text: str


class Hits(BaseModel):
    hits: list[Hit]
