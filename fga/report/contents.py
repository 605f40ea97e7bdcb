"""What a session's report holds. Markdown, HTML, the JSON and the tables are renderings of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Self

from fga.agents import FOLLOW_UP, SYNTHESIS, rules
from fga.checks.checker import Checker
from fga.checks.verdicts import CHECKER
from fga.ledger.dates import document_date, due_date
from fga.ledger.items import News
from fga.messages import Role
from fga.replies import Document, Finding
from fga.replies.blocks import Statement
from fga.replies.parsing import parse
from fga.replies.writing import citation
from fga.report.caveats import checked_by, tally
from fga.report.changes import changes, new_items
from fga.sources import Source, Span
from fga.store import names
from fga.store.session import Session
from fga.store.session.schema import Step
from fga.store.session.serialization import dimensions_of
from fga.text import digest, plural, shorten, unmarked
from fga.text.terms import key_terms
from fga.topics import Dimension

RULES = "rules"
"""The agent of a finding that a fixed rule made."""
MOST_HITS = 30
MOST_UNREAD = 8
"""How many unread topics are named before the rest are counted."""
OFFLINE = "No model was used: every finding is a quotation from the source, chosen by cue words and fixed rules."
PARTLY_OFFLINE = "Part of this report was made with no model, and only quotes the source."
NO_OMISSIONS = "The source is too long to read at once, so omissions were not looked for."


class Part(NamedTuple):
    """One agent's share of the page. The synthesis has no title."""

    agent: str
    title: str
    document: Document
    news: Sequence[News] = ()
    """What became of the items that were carried over."""


class Topic(NamedTuple):
    dimension: Dimension
    is_read: bool = True

    @property
    def title(self) -> str:
        """A heading is read whole, since release 0.2.0 may have shortened it inside a link."""
        title, heading = self.dimension.title, self.dimension.passages[0].heading
        return shorten(unmarked(heading if heading.startswith(title.removesuffix("…")) else title), 80) or title

    def __str__(self) -> str:
        first, *others = self.dimension.stretches
        return f"{shorten(self.title, 60)} ({first.place}{' and elsewhere' if others else ''})"


class Report:
    def __init__(self, session: Session, checker: Checker, dimensions: Sequence[Dimension]) -> None:
        self.session = session
        self._state = state = session.state
        self.checker = checker
        self.is_foreign = bool(state.foreign)
        """Whether it is the check of somebody else's text, which then comes last."""
        read = {id for step in state.steps if step.finished for id in step.dimensions}
        self.topics = [Topic(dimension, dimension.id in read) for dimension in dimensions]
        self.parts = self._parts(dimensions)
        self.missed = checker.read(state.review.missed, CHECKER) if state.review and state.review.missed else Document()

    @classmethod
    def of(cls, session: Session, sources: Sequence[Source]) -> Self:
        return cls(session, Checker(sources), dimensions_of(session.state.dimensions, sources))

    @property
    def title(self) -> str:
        foreign, documents = self._state.foreign, shorten(", ".join(each.name for each in self._state.documents), 120)
        return f"Check of {foreign.origin} against {documents}" if foreign else f"Report on {documents}"

    def notices(self) -> Iterator[tuple[str, str]]:
        """What the reader must know before trusting the page, in plain text, each with its label."""
        read_as = {source.notice for source in self._state.sources}
        offline = [step.answered_by == "offline" for step in self._state.steps if step.finished]
        if any(offline):
            yield ("Offline report", OFFLINE) if all(offline) else ("Partly offline", PARTLY_OFFLINE)
        yield from (("Note" if each in read_as else "Warning", each) for each in self.session.warnings())
        for step in (each for each in self._state.steps if each.error):
            yield "Gap", f"{step.agent} {'is incomplete' if step.finished else step.status}: {step.error}"

    def coverage(self) -> Iterator[str]:
        steps, sources = self._state.steps, self.checker.sources
        has_failed = any(step.error or not step.finished for step in steps)
        if has_failed:
            yield "Part of the analysis failed or did not finish, so findings may be missing."
        if unread := [topic for topic in self.topics if not topic.is_read]:
            more = f"; and {plural(len(unread) - MOST_UNREAD, 'more topic')}" if unread[MOST_UNREAD:] else ""
            yield f"Not read: {'; '.join(map(str, unread[:MOST_UNREAD]))}{more}."
        elif not has_failed:
            limits = ", within the limits noted above" if any(source.notice for source in sources) else ""
            yield f"The whole text was read{limits}."
        if any(source.kind == "excerpt" for source in sources):
            yield "Earlier documents were seen only in excerpts."
        if removed := sum(step.removed_citations for step in steps):
            yield f"Removed: {plural(removed, 'citation')} of text that the model was never given."

    @cached_property
    def statements(self) -> list[Statement]:
        return [each for part in self.parts for each in part.document.statements if each.finding]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        def dated(statement: Statement, finding: Finding) -> Finding:
            if not finding.due or finding.agent == FOLLOW_UP:
                return finding
            date = self._state.date or (document_date(statement.spans[0].source) if statement.spans else "")
            return replace(finding, due_date=due_date(finding.due, date))

        found: list[Finding] = []
        for document in (part.document for part in self.parts):
            found += [*(dated(each, each.finding) for each in document.statements if each.finding), *document.unlisted]
        return tuple(found)

    @property
    def news(self) -> list[News]:
        """What it says of tasks, questions and decisions, both earlier ones and new."""
        own = [each for part in self.parts if part.agent != FOLLOW_UP for each in part.document.statements]
        return [*(each for part in self.parts for each in part.news), *new_items(own, self.checker, self._state.date)]

    @property
    def checkable(self) -> list[Statement]:
        """What a model's check has to judge: neither a rule's own hit, nor an item that is only carried over."""
        written = (each for part in self.parts if part.agent != RULES for each in part.document.statements)
        return [each for each in written if each.finding and each.words and not each.is_carried]

    def turns(self) -> Iterator[tuple[str | None, str | Document]]:
        """A question is the user's own text. An answer is checked like the report, and its findings are numbered on."""
        numbers = count(len(self.findings) + 1)
        for agent, turn in self.session.all_turns():
            if turn.role == Role.ASSISTANT:
                review = self._state.answer_reviews.get(digest(turn.content))
                yield agent, self.checker.read(turn.content, "ask", numbers=numbers, review=review)
            else:
                yield agent, turn.content

    def tally(self, answers: Sequence[Statement] = ()) -> str:
        """What was checked and by what, with any answers that stand on the same page."""
        review = self._state.review
        said = tally([*self.statements, *answers], review, *(self._state.answer_reviews.values() if answers else ()))
        is_partial = review and review.verdicts and review.missed is None and not review.problem
        return f"{said} {NO_OMISSIONS}" if is_partial else said

    @property
    def checked(self) -> dict[str, Any]:
        """What a result, and a view of a session, say of the check."""
        by, missed = checked_by(self.statements), self.missed.findings
        return {"findings": self.findings, "checked_by": by, "tally": self.tally(), "missed": missed}

    def _parts(self, dimensions: Sequence[Dimension]) -> list[Part]:
        """They are read in the order of the page, which their ids follow."""
        session, state, checker = self.session, self._state, self.checker
        titles, numbers = state.titles(), count(1)
        since = state.since if state.since and state.since.items else None

        def part(step: Step) -> Part:
            agent, is_foreign = step.agent, step.is_foreign
            title = "The text" if is_foreign else "" if agent == SYNTHESIS else f"Agent: {titles[agent]}"
            if step.rewrote:
                where = f"`results/{agent}.md` in an output folder, and `{names.output_path(agent)}` in the session"
                pointer = parse(f"The rewritten text, which is not checked, is {where}.", checker.places)
                return Part(agent, title, Document(pointer))
            output, given = session.output(agent), _given(step, dimensions) or (checker.own_text if since else None)
            document = checker.read(output, agent, given, numbers=numbers, review=state.review, is_foreign=is_foreign)
            return Part(agent, title, document)

        steps = [step for step in _shown(session) if not (since and step.agent == FOLLOW_UP)]
        parts = [part(step) for step in steps[:1]]
        if since:
            changed = changes(since.items, session.outputs().get(FOLLOW_UP), checker, state, numbers)
            title = f"Earlier items of {since.label}" if since.ledger else f"Since {since.label}"
            parts.append(Part(FOLLOW_UP, title, *changed))
        parts += map(part, steps[1:])
        if hits := not state.foreign and _uncovered_hits(dimensions, parts):
            lines = "\n".join(f"- {hit} {citation(hit.line.place)}" for hit in hits[:MOST_HITS])
            lines += f"\n\n**{len(hits) - MOST_HITS:,} more are not listed**" if len(hits) > MOST_HITS else ""
            document = checker.read(lines, RULES, [hit.line for hit in hits], numbers=numbers)
            parts.append(Part(RULES, "Risky settings", document))
        return parts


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


def _uncovered_hits(dimensions: Sequence[Dimension], parts: Sequence[Part]) -> list[rules.RiskySetting]:
    """The risky settings that no finding reports, worst first. Citing the block around one is not reporting it."""
    every = [hit for dimension in dimensions for passage in dimension.passages for hit in rules.check(passage)]
    hits = list({(hit.line.source, str(hit)): hit for hit in reversed(every)}.values())[::-1]  # the first of each
    cited = [(span, each.finding) for part in parts for each in part.document.statements for span in each.spans]

    def is_covered(line: Span) -> bool:
        words = set(key_terms(line.text))
        findings = (finding for span, finding in cited if finding and span.overlaps(line))
        return any(len(words.intersection(key_terms(each.text))) > (each.kind != "risk") for each in findings)

    return sorted((hit for hit in hits if not is_covered(hit.line)), key=lambda hit: hit.rank)
