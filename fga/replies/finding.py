"""A finding and its evidence. Their fields are the JSON that fga prints."""

from dataclasses import dataclass
from typing import Literal, Self

from fga.sources import Span

Kind = Literal["task", "decision", "question", "risk", "event", "point"]
Status = Literal["open", "done"]
Check = Literal["ok", "flagged", "uncited"]
Judgement = Literal["confirmed", "contradicted", "unsupported"]
CitedBy = Literal["model", "match"]

TITLES: dict[Kind, str] = {
    "point": "Key points",
    "event": "Timeline",
    "decision": "Decisions",
    "question": "Open questions",
    "risk": "Risks",
    "task": "Tasks",
}


@dataclass(frozen=True)
class Evidence:
    """The sentences of a source that carry a finding. `by` says who chose them: the model, or fga by their words."""

    source: str
    lines: tuple[int, int]
    place: str
    quote: str
    speaker: str | None = None
    by: CitedBy = "model"

    @classmethod
    def at(cls, span: Span, by: CitedBy = "model") -> Self:
        return cls(span.source.name, span.lines, span.place, span.text, span.speaker, by)


@dataclass(frozen=True)
class Finding:
    """One statement of an agent. `text` is plain, without its citations and what the other fields hold."""

    id: str
    agent: str
    kind: Kind
    text: str
    owner: str | None = None
    due: str | None = None
    status: Status | None = None
    severity: str | None = None
    evidence: tuple[Evidence, ...] = ()
    check: Check = "uncited"
    problems: tuple[str, ...] = ()
    verdict: Judgement | None = None
    """None if no model that passed its controls has judged it."""
    correction: str | None = None
    places: tuple[str, ...] = ()
    """Those of its evidence as a report cites them, with neighbours as one."""
    due_date: str | None = None
    """`due` as YYYY-MM-DD, worked out from the date of the document."""

    @property
    def flag(self) -> str:
        """Why it is flagged, if it is, and what would be right."""
        reasons = "; ".join(self.problems)
        return f"{reasons.rstrip('.')}. Correction: {self.correction}" if self.correction else reasons
