"""Answer a question about a session from the passages and findings that bear on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from fga.agents import SYNTHESIS, Agent, pattern_text
from fga.agents.prompts import QUESTION, Note, Piece, build_input, build_pattern
from fga.analysis import fabric_sessions, results
from fga.analysis.job import Job
from fga.analysis.results import SessionRef
from fga.calls.usage import Usage
from fga.engines.base import Call, TooLongError
from fga.errors import InputError, suggestion
from fga.findings.citations import PLACE, Numbering, Quotations, findings
from fga.messages import Message, Role
from fga.store.schema import Step
from fga.text import printable, shorten, tokens
from fga.words import rarity, relevance, terms

ROOMY = 8000
"""Tokens that a question is given at most: more context would cost more than it helps."""

_T = TypeVar("_T")


@dataclass(frozen=True)
class Answer:
    session: SessionRef
    question: str
    answer: str
    agent: str | None
    engine: str
    usage: Usage


async def ask(job: Job, question: str, agent: str | None) -> Answer:
    session, request = job.session, job.request
    question = printable(question).strip()
    if not question:
        raise InputError("The question is empty.", 'Try: fga ask "What was decided?"')
    if not job.dimensions:
        raise InputError(f"Session {session.id} has no topics yet.", "Run `fga analyze FILE` or `fga run` first.")
    step = session.step(agent) if agent else None
    if agent and not step:
        agents = [each.agent for each in session.state.steps]
        hint = suggestion(agent, agents) or f"It has: {', '.join(agents) or 'none yet'}."
        raise InputError(f"Session {session.id} has no agent '{agent}'.", hint)
    thread = step.thread if step else None
    fabric_session = job.fabric_session(thread)
    model = request.model_for()
    if step and not step.origin and not request.overrides.model:
        model = request.model_for(request.catalogue[step.agent], step.model, step.vendor)
    pattern = build_pattern(Agent(name="ask", pattern=pattern_text("ask")))
    share = 1.0
    try:
        while True:
            room = int((min(job.account.limits.current(model), ROOMY) - tokens(pattern + question)) * share)
            if room < 100:
                raise InputError("The question leaves no room for the input.", "Shorten it, or raise --context-tokens.")
            numbering = Numbering(job.sources)
            call = _build(job, Call("ask", pattern, "", model), question, step if thread else None, room, numbering)
            try:
                record = await job.reply(replace(call, fabric_session=fabric_session))
                break
            except TooLongError:
                share *= 0.8
        answer = Quotations(job.sources).mark(numbering.to_places(record.reply)[0])
        session.turns(thread).add(Message(Role.USER, question), Message(Role.ASSISTANT, answer))
        session.log(f"ask{f' {thread}' if thread else ''}: {shorten(question, 80)}")
        session.commit()
    finally:
        fabric_sessions.derive(session, used_fabric=request.engine.name == "fabric")
    return Answer(results.reference_to(session), question, answer, agent, request.engine.name, job.usage)


def _build(job: Job, call: Call, question: str, step: Step | None, room: int, numbering: Numbering) -> Call:
    """A quarter of the room goes to recent turns, a quarter to findings, and most of the rest to passages."""
    turns = _recent(job.session.turns(step.agent if step else None).messages(), room // 4)
    passages = [
        passage
        for dimension in job.dimensions
        if not step or not step.dimensions or dimension.id in step.dimensions
        for passage in dimension.passages
    ]
    rare = rarity(terms(passage.text) for passage in passages)
    # A follow-up such as "and who does that?" is about what came just before.
    weights = {term: rare.get(term, 0) / 4 for turn in turns[-2:] for term in terms(turn.content[:400])}
    weights |= {term: rare.get(term, 0) for term in terms(question)}
    best = sorted(passages, key=lambda passage: -relevance(passage.text, weights))
    trimmed = (replace(passage, end=min(passage.end, passage.start + room)) for passage in best)
    chosen = _fitting(((passage, passage.tokens + 4) for passage in trimmed), room * 4 // 10)
    given = sorted(chosen, key=lambda passage: (passage.source.name, passage.start))
    for passage in given:
        numbering.number(passage)

    outputs = {name: text for name, text in job.session.outputs().items() if not step or name == step.agent}
    lines = {line: name for name, text in outputs.items() for line in findings(text) or text.split("\n\n")}
    ranked = sorted(lines, key=lambda line: (-relevance(PLACE.sub("", line), weights), lines[line] != SYNTHESIS))
    kept = set(_fitting(((line, tokens(line)) for line in ranked), room // 4))
    by_agent = {name: [line for line, owner in lines.items() if owner == name and line in kept] for name in outputs}
    notes = [Note(f"findings of {name}", "\n".join(found)) for name, found in by_agent.items() if found]

    pieces: tuple[Piece, ...] = (*given, *notes, Note(QUESTION, question))
    text = build_input(pieces[:-1], numbering) + f"\n\n=== {QUESTION} ===\n{question}"
    history = tuple(replace(turn, content=numbering.to_numbers(turn.content)) for turn in turns)
    return replace(call, input=text, history=history, pieces=pieces)


def _recent(turns: Sequence[Message], room: int) -> list[Message]:
    """The latest turns that fit, opening with a question. Fabric stores a pattern's turn as `system`."""
    spoken = [
        Message(Role.ASSISTANT if turn.role == Role.ASSISTANT else Role.USER, turn.content[: room * 3 // 2])
        for turn in turns[-100:]
        if turn.content and turn.role != Role.TOOL
    ]
    while spoken and (spoken[0].role != Role.USER or sum(tokens(turn.content) for turn in spoken) > room):
        del spoken[0]
    return spoken


def _fitting(sized: Iterable[tuple[_T, int]], room: int) -> Iterable[_T]:
    for item, size in sized:
        if size <= room:
            room -= size
            yield item
