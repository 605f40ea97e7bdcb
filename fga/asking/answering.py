"""One turn of a conversation: gather what goes with the question, ask it, check the reply and record it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from pathlib import Path

from fga.agents import SYNTHESIS
from fga.analysis import fabric_sessions, preflight, results
from fga.analysis.job import Job
from fga.analysis.results import SessionRef
from fga.analysis.steps.checking import Inspection
from fga.asking.coverage import Coverage, Readable, coverage
from fga.asking.prompting import Prompter, in_order
from fga.calls.usage import Usage
from fga.checks.checker import Checker
from fga.checks.verdicts import Review
from fga.engines import fabric
from fga.errors import InputError, suggestion
from fga.events import Event
from fga.ledger import tasks
from fga.ledger.file import Ledger
from fga.messages import Message, Role
from fga.replies import Document, Finding
from fga.replies.places import BRACKETED
from fga.replies.writing import citation
from fga.report import tables
from fga.report.caveats import checked_by, tally
from fga.settings import CheckedBy
from fga.sources import Source, cut
from fga.store.session import Session, masked
from fga.store.session.schema import Step
from fga.text import digest, printable, shorten


@dataclass
class Question:
    text: str
    agent: str | None = None
    """Whose reading it is about."""
    all: bool = False
    """Whether to read everything, in parts if need be."""

    def __post_init__(self) -> None:
        self.text = printable(self.text).strip()
        if not self.text:
            raise InputError("The question is empty.", 'Try: fga ask "What was decided?"')


@dataclass(frozen=True)
class Answer:
    session: SessionRef
    question: str
    answer: str
    agent: str | None
    engine: str
    usage: Usage
    findings: tuple[Finding, ...] = ()
    read: Coverage | None = None
    checked_by: CheckedBy = "rules"
    tally: str = ""


async def answer(job: Job, question: Question, files: Sequence[Source], ledger: Path | None) -> Answer:
    """About `files`, or without any about the session's own input."""
    session, request = job.session, job.request
    step = _step_named(session, question.agent) if question.agent else None
    if step and step.dimensions:
        by_source = groupby(job.passages(step.dimensions), key=lambda passage: passage.source)
        items = [Readable(source, list(own)) for source, own in by_source]
    else:
        items = list(map(Readable, files or job.sources))
    thread, text = step.thread if step else None, job.masker.without_secrets(question.text)
    model = request.model_of(None if request.overrides.model else step)
    preflight.check_checker(request)
    fabric_session = job.fabric_session(thread)
    shown = masked.for_display(session, job.masker)
    outputs = shown.outputs()
    own = thread or SYNTHESIS
    report = outputs[own] if own in outputs else "" if thread else "\n\n".join(outputs.values())
    turns = shown.turns(thread).messages()
    agenda, cited = _agenda(job, ledger)
    sources = dict.fromkeys([*job.sources, *cited])
    prompter = Prompter(job, model, text, turns, report, fabric_session, items, agenda, sources)
    job.pool.progress(Event("started", "ask: waiting for the answer", "ask"))
    try:
        checked, review = await _checked(prompter, await prompter.reply(everything=question.all))
        reply = checked.markdown()
        session.state.answer_reviews |= {digest(reply): review} if review else {}
        session.turns(thread).add(Message(Role.USER, text), Message(Role.ASSISTANT, reply))
        session.log(f"ask{f' {thread}' if thread else ''}: {shorten(text, 80)}")
        session.commit()
    finally:
        fabric_sessions.derive(session, job.masker, used_fabric=request.engine.name == fabric.NAME)
    job.pool.progress(Event("finished", "ask: done", "ask"))
    read = coverage(items, prompter.read, prompter.gap, thread)
    usage = replace(job.usage, masked=job.masker.count)
    reference = results.reference_to(session)
    answered = Answer(reference, text, reply, question.agent, request.engine.name, usage, checked.findings, read)
    return replace(answered, checked_by=checked_by(checked.statements), tally=tally(checked.statements, review))


def _step_named(session: Session, agent: str) -> Step:
    if step := session.step(agent):
        return step
    agents = [each.agent for each in session.state.steps]
    hint = suggestion(agent, agents) or f"It has: {', '.join(agents) or 'none yet'}."
    raise InputError(f"Session {session.id} has no agent '{agent}'.", hint)


def _agenda(job: Job, ledger: Path | None) -> tuple[str, list[Source]]:
    """The date and the open items, and what they cite other than the session's own sources."""
    today = f"Today is {date.today():%A, %Y-%m-%d}."
    if ledger and ledger.exists():
        job.pool.notice(f"The question goes with the open items of {ledger.name}.")
        rows = Ledger(ledger)
        items = tasks.select(ledger)
        marks = tuple((rows.line_of(each.id), "") for each in items)
        source = job.masker.source(Source(ledger.name, "\n".join(map(str, items)), marks))
        lines = [
            f"- {text} {citation(f'{source.name}:{line}')}"
            for text, (line, _) in zip(source.text.split("\n"), marks, strict=False)
        ]
        return "\n".join([f"{today} These are open now, whatever the input says:", *lines]), [source]
    found = tables.select(job.report().findings, open=True) if job.session.state.writer else []
    lines = [
        f"- {each.text} ({each.owner or 'no owner'}, due {each.due_date or each.due or 'at no set time'}) "
        + " ".join(map(citation, each.places[:2]))
        for each in sorted(found, key=lambda each: each.due_date or "9")
    ]
    return "\n".join([f"{today} These were left open:" if lines else today, *lines]), []


async def _checked(prompter: Prompter, reply: str) -> tuple[Document, Review | None]:
    """Through the report and earlier answers, a reply may rightly cite places that this call was not shown."""
    job, checker = prompter.job, Checker(prompter.sources)
    places = filter(None, map(checker.places.place_in, BRACKETED.findall(reply)))
    cited = [span for place in places for span in checker.places.spans_at(place)]
    given, review = [*in_order(prompter.read), *cited], None
    if job.request.wants_check(by_default=False):
        unchecked = checker.read(reply, "ask", given, review=Review())
        statements = [each for each in unchecked.statements if each.finding]
        near = (each for source in {span.source for span in cited} for each in cut(source))
        passages = in_order(prompter.read.union(each for each in near if any(map(each.overlaps, cited))))
        if statements and passages:
            model = job.request.checking_model(prompter.model)
            asked = f"The statements answer this question: {prompter.question}"
            review = await Inspection(job, checker, statements, passages, model, asked, is_report=False).review()
    return checker.read(reply, "ask", given, review=review), review
