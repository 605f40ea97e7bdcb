"""Answer a question from the whole input where that fits, else from its best passages or in parts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from fga.agents import SYNTHESIS
from fga.agents.prompts import Note, Piece
from fga.analysis import fabric_sessions, preflight, results
from fga.analysis.job import Job
from fga.analysis.results import SessionRef
from fga.analysis.steps.checking import Inspection
from fga.asking.coverage import Coverage, Readable, coverage
from fga.asking.excerpts import best_passages, query
from fga.asking.prompting import Prompter, agenda, in_order
from fga.calls.splitting import map_reduce, size
from fga.calls.usage import Usage
from fga.checks.checker import Checker
from fga.checks.verdicts import Review
from fga.engines import fabric
from fga.engines.base import TooLongError
from fga.errors import InputError, suggestion
from fga.events import Event
from fga.messages import Message, Role
from fga.replies import Document, Finding
from fga.replies.places import BRACKETED
from fga.report.caveats import checked_by, tally
from fga.settings import CheckedBy
from fga.sources import Passage, cut
from fga.store.session import masked
from fga.store.session.schema import Step
from fga.text import digest, printable, shorten

ROOMY = 24_000
"""The most tokens of excerpts, and of a part. More would cost more than it helps."""
_OFFLINE_WHOLE, _OFFLINE_EXCERPTS = 100_000, 2000
"""Offline, only time limits a whole reading. Among many excerpts that match, telling words would look common."""

_SEARCH = re.compile(r"[ *_`]*\b(?:SEARCH|^[-*_` ]*Search)[*_`]*:(.*)", re.MULTILINE)
_DENIAL = re.compile(r"(?i)\b(?:not?|cannot|nothing)\b|n['’]t\b")
_NOTHING = re.compile(r"(?i)\W*nothing\W*")
_NO_ANSWER = "What was read does not hold the answer."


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


async def answer(job: Job, question: Question, items: Sequence[Readable], ledger: Path | None) -> Answer:
    """Ask, check the reply against what was read, and record the turn."""
    session, request = job.session, job.request
    step = step_named(job, question.agent)
    thread, text = step.thread if step else None, job.masker.without_secrets(question.text)
    model = request.model_of(None if request.overrides.model else step)
    preflight.check_checker(request)
    fabric_session = job.fabric_session(thread)
    shown = masked.for_display(session, job.masker)
    outputs = shown.outputs()
    own = thread or SYNTHESIS
    report = outputs[own] if own in outputs else "" if thread else "\n\n".join(outputs.values())
    turns = shown.turns(thread).messages()
    asking = _Asking(Prompter(job, model, text, turns, report, fabric_session, agenda(job, ledger)), items)
    job.pool.progress(Event("started", "ask: waiting for the answer", "ask"))
    try:
        checked, review = await asking.checked(await asking.reply(everything=question.all))
        reply = checked.markdown()
        session.state.answer_reviews |= {digest(reply): review} if review else {}
        session.turns(thread).add(Message(Role.USER, text), Message(Role.ASSISTANT, reply))
        session.log(f"ask{f' {thread}' if thread else ''}: {shorten(text, 80)}")
        session.commit()
    finally:
        fabric_sessions.derive(session, job.masker, used_fabric=request.engine.name == fabric.NAME)
    job.pool.progress(Event("finished", "ask: done", "ask"))
    read = coverage(items, asking.read, asking.gap, thread)
    usage = replace(job.usage, masked=job.masker.count)
    reference = results.reference_to(session)
    answered = Answer(reference, text, reply, question.agent, request.engine.name, usage, checked.findings, read)
    return replace(answered, checked_by=checked_by(checked.statements), tally=tally(checked.statements, review))


def step_named(job: Job, agent: str | None) -> Step | None:
    step = job.session.step(agent) if agent else None
    if agent and not step:
        agents = [each.agent for each in job.session.state.steps]
        hint = suggestion(agent, agents) or f"It has: {', '.join(agents) or 'none yet'}."
        raise InputError(f"Session {job.session.id} has no agent '{agent}'.", hint)
    return step


class _Asking:
    def __init__(self, prompter: Prompter, items: Sequence[Readable]) -> None:
        self._prompter = prompter
        self._only_quotes = prompter.model.quotes
        self._progress = prompter.job.pool.progress
        self._items = items
        self.read: set[Passage] = set()
        self.gap = ""
        """The parts that failed, where the others gave an answer."""

    async def reply(self, *, everything: bool) -> str:
        limit = _OFFLINE_WHOLE if self._only_quotes and not everything else self._prompter.limit
        # No token is longer than this, and the rest need not be cut into passages to know that it is too much.
        if sum(item.size for item in self._items) < 8 * limit and size(passages := self._passages()) < limit:
            with suppress(TooLongError):
                reply = await self._prompter.whole(passages)
                self.read.update(passages)
                return reply
        return await (self._in_parts() if everything else self._from_excerpts())

    async def checked(self, reply: str) -> tuple[Document, Review | None]:
        """Through the report and earlier answers, a reply may rightly cite places that this call was not shown."""
        job, checker = self._prompter.job, Checker(self._prompter.sources)
        places = filter(None, map(checker.places.place_in, BRACKETED.findall(reply)))
        cited = [span for place in places for span in checker.places.spans_at(place)]
        given, review = [*in_order(self.read), *cited], None
        if job.request.wants_check(by_default=False):
            unchecked = checker.read(reply, "ask", given, review=Review())
            statements = [each for each in unchecked.statements if each.finding]
            near = (each for source in {span.source for span in cited} for each in cut(source))
            passages = in_order(self.read.union(each for each in near if any(map(each.overlaps, cited))))
            if statements and passages:
                model = job.request.checking_model(self._prompter.model)
                asked = f"The statements answer this question: {self._prompter.question}"
                review = await Inspection(job, checker, statements, passages, model, asked, is_report=False).review()
        return checker.read(reply, "ask", given, review=review), review

    async def _from_excerpts(self) -> str:
        # A follow-up such as "and who does that?" is about what came just before.
        before = [(turn.content[:400], 0.25) for turn in self._prompter.turns[-2:]]
        reply = await self._searched(query(self._prompter.question, *before))
        words = " ".join(_SEARCH.findall(reply)) or (reply if "[" not in reply and _DENIAL.search(reply) else "")
        if words and not self._only_quotes:
            self._progress(Event("waiting", f"Searching again: {shorten(words, 60)}", "ask"))
            found = _SEARCH.sub("", reply).strip()
            notes = [Note("your answer from other excerpts", found)] if "[" in found else []
            reply = await self._searched(query(words, (self._prompter.question, 0.3)), notes) or reply
        return _SEARCH.sub("", reply).strip() or _NO_ANSWER

    async def _searched(self, weights: dict[str, float], notes: Sequence[Note] = ()) -> str:
        """The reply to the best passages that have not been read yet, if there are any."""
        limit = min(_OFFLINE_EXCERPTS if self._only_quotes else ROOMY, self._prompter.limit)
        ranked = [each for each in best_passages(self._items, weights, limit // 8) if each not in self.read]
        while ranked:
            limit = min(limit, self._prompter.limit)
            chosen = self._prompter.fitting(ranked, notes, limit)
            try:
                reply = await self._prompter.excerpts(chosen, notes, limit)
            except TooLongError:
                limit = limit * 4 // 5
            else:
                self.read.update(chosen)
                return reply
        return ""

    async def _in_parts(self) -> str:
        async def part(pieces: Sequence[Piece]) -> Note:
            reply = await self._prompter.part(pieces)
            if passages := [piece for piece in pieces if isinstance(piece, Passage)]:
                self.read.update(passages)
                self._progress(Event("waiting", f"Read up to {passages[-1].place}", "ask"))
            return Note("notes on a part", "" if _NOTHING.fullmatch(reply) else reply)

        async def merge(notes: Sequence[Note]) -> str:
            return await self._prompter.merged(notes) if notes else _NO_ANSWER

        passages, limit = self._passages(), min(self._prompter.limit, ROOMY)
        self._prompter.approve(passages, limit)
        text, self.gap, _ = await map_reduce(passages, part, merge, limit)
        return text

    def _passages(self) -> list[Passage]:
        return [passage for item in self._items for passage in item.passages]
