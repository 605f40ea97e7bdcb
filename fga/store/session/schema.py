"""What a session stores. A change here must keep every released format readable."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, StringConstraints

from fga.agents.agent import SYNTHESIS, Name
from fga.checks.verdicts import Review
from fga.ledger.items import Item
from fga.sources.source import Kind
from fga.store.names import FORMAT, SESSION_NAME
from fga.text import shorten

StepName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.@-]{0,159}$")]
Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
SecretKind = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,12}(-[a-z]{2,12})?$")]
Status = Literal["empty", "created", "unfinished", "complete", "partial", "failed", "planned"]
StepStatus = Literal["planned", "done", "cached", "failed", "skipped"]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class StoredSource(BaseModel):
    name: str
    notice: str = ""
    kind: Kind = "text"
    title: str = ""
    date: str = ""
    url: Annotated[str, StringConstraints(pattern=r"^(https://youtu\.be/[\w-]+)?$")] = ""
    heading: str | None = None
    """The one that its text opens with, masked, so that a list need not read the text. None if it was not noted."""
    given_away: list[tuple[NonNegativeInt, NonNegativeInt, SecretKind]] = []
    """Where its text has secrets that only another document of its batch gave away."""


class StoredDimension(BaseModel):
    id: Annotated[str, StringConstraints(pattern=r"^dim\d+$")]
    title: str
    type: str
    keywords: list[str]
    lines: list[tuple[int, int]]
    source: str
    starts: list[int]
    """Where each of its stretches starts in the source, in characters. A stretch lasts until the next
    start of any dimension, so passages can be cut afresh, by any version, and none is left over."""
    same_as: str | None = None
    """In a merged session, the earlier dimension with the same text, which is read in its place."""


class Step(BaseModel):
    """One agent's place in the plan, and how it went."""

    agent: StepName
    """In a merged session, an output that differs from another of its agent is `<agent>@<origin>`."""
    status: StepStatus = "planned"
    dimensions: list[str] = []
    previous_outputs: list[str] = []
    reasoning: str = ""
    depends_on: list[str] = []
    model: str | None = None
    vendor: str | None = None
    """The model and vendor that `fga run AGENT` chose for this step alone."""
    answered_by: str = ""
    """The model that wrote its output, or the engine if it has none."""
    basis: str = ""
    """A hash of the outputs that it read."""
    recipe: str = ""
    """A hash of the user's own choices that shaped its prompt. Release 0.1.0 did not record it."""
    named: bool = False
    """Whether the user asked for this agent or wrote it. Its output then has a section in the report."""
    calls: list[Hash] = []
    shared_output: str = ""
    """If it ran in the shared history of the `full` strategy, the hash of its output as given there."""
    removed_citations: int = 0
    error: str = ""
    warning: str = ""
    origin: str | None = None
    """The session that it was merged from."""
    is_foreign: bool = False
    """Whether its output is a text that `fga check` was given. `origin` is then the name of that."""
    rewrote: bool = False
    """Whether its output is the input in another form, such as a translation, which the report only points to."""

    @property
    def is_writer(self) -> bool:
        return self.agent == SYNTHESIS

    @property
    def is_merged(self) -> bool:
        return bool(self.origin) and not self.is_foreign

    @property
    def thread(self) -> str | None:
        """Whose conversation it has. The writer's is that of the whole session."""
        return None if self.is_writer else self.agent

    @property
    def finished(self) -> bool:
        return self.status in ("done", "cached")


class Failure(BaseModel):
    """A request that gave no reply. It has tokens only if the model has probably read the prompt."""

    agent: str
    model: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None


class Workflow(BaseModel):
    label: str
    settings: dict[str, Any] = {}
    strategy: str = ""
    strategy_reason: str = ""
    fresh: bool = False
    """Fresh calls were asked for. That holds until the run is complete, through any interruption."""
    fingerprint: Hash | None = None
    """Lets a batch find the session of a document that has not changed."""
    is_imported: bool = False
    """Whether it, or a session that it was branched from, came in an archive whose choice of models has been undone."""
    pattern_files: dict[str, str] = {}
    """Where the patterns of agents that no fga.toml defines are, relative to the store, so that edits are seen."""


class Carried(BaseModel):
    """An open item of a ledger or an earlier session. Its places are in the excerpts that came with it."""

    kind: Literal["task", "question", "decision"]
    text: str
    owner: str | None = None
    due: str | None = None
    places: list[str] = []
    check: str = "ok"
    id: str = ""
    due_date: str | None = None
    doubt: str | None = None

    def item(self, number: int) -> Item:
        """Release 0.2.0 stored neither an id nor the reason for a flag."""
        doubt = self.doubt or ("It was flagged in an earlier report." if self.check == "flagged" else None)
        return Item(self.id or str(number), self.kind, self.text, self.owner, self.due, self.due_date, doubt=doubt)


class Since(BaseModel):
    label: str
    items: list[Carried]
    session: str = ""
    """The name of the session that the items came from."""
    ledger: str = ""
    """Or else their ledger, relative to the store."""
    key: str = ""
    """By which that ledger knows the document."""


class State(BaseModel):
    status: Status = "empty"
    engine: str = ""
    extractor: str = ""
    extractor_calls: list[Hash] = []
    genres: list[str] = []
    """The kinds of document that the input may be, likeliest first. Each has an outline."""
    warnings: list[str] = []
    sources: list[StoredSource] = []
    dimensions: list[StoredDimension] = []
    steps: list[Step] = []
    failures: list[Failure] = []
    since: Since | None = None
    date: Annotated[str, StringConstraints(pattern=r"^(\d{4}-\d\d-\d\d)?$")] = ""
    """The day of the document, from which its deadlines count."""
    date_notice: str = ""
    """Where that day is a guess, what the user is told once a deadline rests on it."""
    edited: list[str] = []
    """The files whose edits the user has accepted, until fga writes them again."""
    review: Review | None = None
    """The check of the report for meaning, if one was wanted."""
    answer_reviews: dict[Hash, Review] = {}
    """Those of answers, by a hash of the answer."""
    may_hold_secrets: bool = True
    """In files other than the input: some of its work was done with masking off, or by a release without it."""

    @property
    def documents(self) -> list[StoredSource]:
        """The input itself, without the excerpts of earlier documents."""
        return [source for source in self.sources if source.kind != "excerpt"]

    @property
    def is_offline(self) -> bool:
        return self.engine == "offline"

    @property
    def readers(self) -> list[Step]:
        return [step for step in self.steps if not step.is_writer]

    @property
    def writer(self) -> Step | None:
        return next((step for step in self.steps if step.is_writer), None)

    @property
    def foreign(self) -> Step | None:
        return next((step for step in self.steps if step.is_foreign), None)

    def titles(self) -> dict[str, str]:
        """Each step's agent, and in a merged session the documents and the session that its output came from."""
        source_of = {each.id: each.source for each in self.dimensions} if len(self.documents) > 1 else {}

        def title(step: Step) -> str:
            documents = ", ".join(dict.fromkeys(source_of[id] for id in step.dimensions if id in source_of))
            on = f" on {shorten(documents, 80)}" if documents else ""
            return step.agent.partition("@")[0] + on + (f", from session {step.origin}" if step.is_merged else "")

        return {step.agent: title(step) for step in self.steps}

    def call_lists(self) -> list[list[str]]:
        return [self.extractor_calls, *(step.calls for step in self.steps), self.review.calls if self.review else []]


class Info(BaseModel):
    """session-info.json"""

    format: int = FORMAT
    session_name: Annotated[str, StringConstraints(pattern=f"^{SESSION_NAME.pattern}$")]
    created: str = Field(default_factory=now)
    origin: Literal["branch", "merge", "import"] | None = None
    parents: list[str] = []
    workflow: Workflow
    state: State = Field(default_factory=State)
    files: dict[str, Hash] = {}
    """The SHA-256 of each file that the signature covers."""
    pending: dict[str, Hash | None] = {}
    """Files that are being written or removed. Until that is done, the old and the new are both right."""


class Sealed(BaseModel):
    """A file with a signature of its own, which other sessions may reuse."""

    foreign: bool = False
    """Imported or edited by hand: it serves its own session and no other."""


class Record(Sealed):
    """calls/<key>.json: one finished call."""

    key: Hash
    agent: Name
    engine: str
    model: str
    history: list[dict[str, Any]]
    prompt: str
    reply: str
    started: str
    seconds: float
    prompt_tokens: int
    completion_tokens: int
    reused: bool = False
    """Another session paid for it."""
    cost: float | None = None
    """In US dollars, if the price was known."""


class Labels(Sealed):
    """labels.json: what the model extractor said of each stretch of text, by a hash of text and model."""

    labels: dict[Hash, tuple[str, str, tuple[str, ...]] | None] = {}
    unusable: list[Hash] = []
    genres: dict[Hash, str] = {}
    """What kind of document the model took each stretch to be from."""
