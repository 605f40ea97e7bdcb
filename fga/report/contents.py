"""What a session's report holds, as a value. Markdown, HTML, the JSON and the tables are renderings of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypedDict

from fga.agents import FOLLOW_UP, SYNTHESIS, rules
from fga.checks.checker import Checker
from fga.checks.tally import checked_by, tally
from fga.checks.verdicts import CHECKER, Review
from fga.ledger.dates import document_date, due_date
from fga.ledger.items import News
from fga.replies import Document, Finding
from fga.replies.blocks import Paragraph, Run, Statement
from fga.replies.writing import citation
from fga.report.changes import changes, new_items
from fga.settings import CheckedBy
from fga.sources import Source, Span
from fga.store import names
from fga.store.session import Session
from fga.store.session.schema import State, Step
from fga.text import digest, shorten, unmarked
from fga.text.terms import key_terms
from fga.topics import Dimension

RULES = "rules"
"""The agent of a finding that a fixed rule made."""
MOST_HITS = 30
OFFLINE = "No model was used: every finding is a quotation from the source, chosen by cue words and fixed rules."
PARTLY_OFFLINE = "Part of this report was made with no model, and only quotes the source."
CAVEAT = (
    "Rules compare a finding's figures, dates and quotations with the lines that it cites. "
    "Only a model's check reads for meaning, and it can be wrong too."
)
NO_OMISSIONS = "The source is too long to read at once, so omissions were not looked for."
MOST_FLAGS = 20
"""Listed in the first lines of a report. Every flag also stands beside its finding."""


@dataclass(frozen=True)
class Notice:
    """What the reader must know before trusting the page, in plain text."""

    label: str
    text: str


@dataclass(frozen=True)
class Part:
    """One agent's share of the page. The synthesis has no title."""

    agent: str
    title: str
    document: Document
    unlisted: tuple[Finding, ...] = ()
    """The findings that the page only counts."""
    news: tuple[News, ...] = ()
    """What became of the items that were carried over."""


@dataclass(frozen=True)
class Topic:
    dimension: Dimension
    is_read: bool = True

    @property
    def title(self) -> str:
        """A heading is read whole, since release 0.2.0 may have shortened it inside a link."""
        title, heading = self.dimension.title, self.dimension.passages[0].heading
        return shorten(unmarked(heading if heading.startswith(title.removesuffix("…")) else title), 80) or title


class CheckedAnswer(NamedTuple):
    document: Document
    review: Review | None


class Checked(TypedDict):
    """What a result, and a view of a session, say of the check."""

    findings: tuple[Finding, ...]
    checked_by: CheckedBy
    tally: str
    missed: tuple[Finding, ...]


@dataclass(frozen=True)
class Report:
    title: str
    notices: tuple[Notice, ...]
    parts: tuple[Part, ...]
    topics: tuple[Topic, ...]
    failed: tuple[str, ...]
    """The agents that failed, in whole or in part, or were skipped."""
    removed_citations: int
    checker: Checker
    """For reading more against the same sources, such as the answers to questions."""
    review: Review | None
    missed: Document
    is_foreign: bool
    """Whether it is the check of somebody else's text, which then comes last."""
    date: str
    """That of its document, if it has just one."""

    @cached_property
    def statements(self) -> list[Statement]:
        return [each for part in self.parts for each in part.document.statements if each.finding]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        def dated(statement: Statement, finding: Finding) -> Finding:
            if not finding.due or finding.agent == FOLLOW_UP:
                return finding
            date = self.date or (document_date(statement.spans[0].source) if statement.spans else "")
            return replace(finding, due_date=due_date(finding.due, date))

        found: list[Finding] = []
        for part in self.parts:
            found += [*(dated(each, each.finding) for each in part.document.statements if each.finding), *part.unlisted]
        return tuple(found)

    @property
    def news(self) -> list[News]:
        """What it says of tasks, questions and decisions, both earlier ones and new."""
        own = [each for part in self.parts if part.agent != FOLLOW_UP for each in part.document.statements]
        return [*(each for part in self.parts for each in part.news), *new_items(own, self.checker, self.date)]

    @property
    def checkable(self) -> list[Statement]:
        """What a model's check has to judge: neither a rule's own hit, nor an item that is only carried over."""
        written = (each for part in self.parts if part.agent != RULES for each in part.document.statements)
        return [each for each in written if each.finding and each.words and not each.is_carried]

    def tally(self, *answers: CheckedAnswer) -> str:
        """What was checked and by what, with any answers that stand on the same page."""
        statements = [*self.statements, *(each for answer in answers for each in answer.document.statements)]
        said = tally(statements, self.review, *(answer.review for answer in answers))
        is_partial = self.review and self.review.verdicts and self.review.missed is None and not self.review.problem
        return f"{said} {NO_OMISSIONS}" if is_partial else said

    @property
    def checked(self) -> Checked:
        return Checked(
            findings=self.findings,
            checked_by=checked_by(self.statements),
            tally=self.tally(),
            missed=self.missed.findings,
        )


class _Output(NamedTuple):
    agent: str
    name: str
    markdown: str | None
    """None for a rewritten text, which the page only points to."""
    given: Sequence[Span] | None
    review: Review | None = None
    is_foreign: bool = False


def report_of(session: Session, checker: Checker, dimensions: Sequence[Dimension]) -> Report:
    steps, review, foreign = session.state.steps, session.state.review, session.state.foreign
    documents = shorten(", ".join(source.name for source in session.state.documents), 120)
    read = {id for step in steps if step.finished for id in step.dimensions}
    return Report(
        title=f"Check of {foreign.origin} against {documents}" if foreign else f"Report on {documents}",
        notices=tuple(_notices(session)),
        parts=_parts(session, checker, dimensions),
        topics=tuple(Topic(dimension, dimension.id in read) for dimension in dimensions),
        failed=tuple(step.agent for step in steps if step.error or not step.finished),
        removed_citations=sum(step.removed_citations for step in steps),
        checker=checker,
        review=review,
        missed=checker.read(review.missed, CHECKER) if review and review.missed else Document(),
        is_foreign=bool(foreign),
        date=session.state.date,
    )


def stored_answer(session: Session, checker: Checker, markdown: str, first_id: int = 1) -> CheckedAnswer:
    review = session.state.answer_reviews.get(digest(markdown))
    return CheckedAnswer(checker.read(markdown, "ask", first_id=first_id, review=review), review)


def _notices(session: Session) -> Iterator[Notice]:
    read_as = {source.notice for source in session.state.sources}
    offline = [step.answered_by == "offline" for step in session.state.steps if step.finished]
    if any(offline):
        yield Notice("Offline report", OFFLINE) if all(offline) else Notice("Partly offline", PARTLY_OFFLINE)
    yield from (Notice("Note" if each in read_as else "Warning", each) for each in session.warnings())
    for step in (each for each in session.state.steps if each.error):
        yield Notice("Gap", f"{step.agent} {'is incomplete' if step.finished else step.status}: {step.error}")


def _parts(session: Session, checker: Checker, dimensions: Sequence[Dimension]) -> tuple[Part, ...]:
    titles = session.state.titles()
    outputs = [
        _Output(
            step.agent,
            titles[step.agent],
            None if step.rewrote else session.output(step.agent),
            _given(step, dimensions),
            session.state.review,
            step.is_foreign,
        )
        for step in _shown(session)
    ]
    if (since := session.state.since) and since.items:
        later = [Span(source, 0, len(source.text)) for source in checker.sources if source.kind != "excerpt"]
        outputs = [each._replace(given=each.given or later) for each in outputs if each.agent != FOLLOW_UP]
        outputs.insert(1, _Output(FOLLOW_UP, since.label, session.outputs().get(FOLLOW_UP), None, session.state.review))
    parts = _read(outputs, checker, session.state)
    statements = [each for part in parts for each in part.document.statements]
    if hits := not session.state.foreign and _uncovered_hits(dimensions, statements):
        lines = "\n".join(f"- {hit} {citation(hit.line.place)}" for hit in hits[:MOST_HITS])
        lines += f"\n\n**{len(hits) - MOST_HITS:,} more are not listed**" if len(hits) > MOST_HITS else ""
        lead = sum(part.agent == SYNTHESIS for part in parts)
        # The agents' sections are read again, so that ids follow the order of the page.
        outputs = [_Output(RULES, "", lines, [hit.line for hit in hits]), *outputs[lead:]]
        parts = _read(outputs, checker, session.state, parts[:lead])
    return parts


def _read(outputs: Sequence[_Output], checker: Checker, state: State, parts: tuple[Part, ...] = ()) -> tuple[Part, ...]:
    for agent, name, markdown, given, review, is_foreign in outputs:
        first_id = 1 + sum(len(part.document.findings) + len(part.unlisted) for part in parts)
        if agent == FOLLOW_UP and state.since:
            changed = changes(state.since.items, markdown, checker, review, state.date, first_id)
            parts += (Part(agent, f"Earlier items of {name}" if state.since.ledger else f"Since {name}", *changed),)
            continue
        title = {SYNTHESIS: "", RULES: "Risky settings"}.get(agent, f"Agent: {name}")
        if markdown is None:
            document = _pointer(agent)
        else:
            document = checker.read(markdown, agent, given, first_id=first_id, review=review, is_foreign=is_foreign)
        parts += (Part(agent, "The text" if is_foreign else title, document),)
    return parts


def _pointer(agent: str) -> Document:
    line = (
        Run("text", "The rewritten text, which is not checked, is "),
        Run("code", f"results/{agent}.md"),
        Run("text", " in an output folder, and "),
        Run("code", names.output_path(agent)),
        Run("text", " in the session."),
    )
    return Document((Paragraph((Statement(line),)),))


def _shown(session: Session) -> list[Step]:
    """The synthesis, then the agents that the user named. Without a synthesis, the others stand in for it."""
    settings = session.info.workflow.settings
    finished = sorted((step for step in session.state.steps if step.finished), key=lambda step: step.agent != SYNTHESIS)
    if settings.get("full") or not any(step.agent == SYNTHESIS for step in finished):
        return finished
    named = {SYNTHESIS, *(settings.get("agents") or ())}
    return [step for step in finished if step.agent in named or step.named or step.is_foreign]


def _given(step: Step, dimensions: Sequence[Dimension]) -> list[Span] | None:
    """What a step read. Through the outputs of others, it may know of anything."""
    if step.previous_outputs or not step.dimensions:
        return None
    read = set(step.dimensions)
    return [stretch for dimension in dimensions if dimension.id in read for stretch in dimension.stretches]


def _uncovered_hits(dimensions: Sequence[Dimension], statements: Sequence[Statement]) -> list[rules.RiskySetting]:
    """The risky settings that no finding reports, worst first. Citing the block around one is not reporting it."""
    every = [hit for dimension in dimensions for passage in dimension.passages for hit in rules.check(passage)]
    hits = list({(hit.line.source, str(hit)): hit for hit in reversed(every)}.values())[::-1]  # the first of each
    cited: dict[tuple[Source, int], list[Statement]] = {}
    for statement in statements if hits else ():
        for span in statement.spans:
            for row in range(span.source.row(span.start), span.source.row(span.end - 1) + 1):
                cited.setdefault((span.source, row), []).append(statement)

    def is_covered(hit: rules.RiskySetting) -> bool:
        source, words = hit.line.source, set(key_terms(hit.line.text))
        return any(
            each.finding and len(words.intersection(key_terms(each.finding.text))) > (each.finding.kind != "risk")
            for row in range(source.row(hit.line.start), source.row(hit.line.end - 1) + 1)
            for each in cited.get((source, row), ())
        )

    return sorted((hit for hit in hits if not is_covered(hit)), key=lambda hit: hit.rank)
