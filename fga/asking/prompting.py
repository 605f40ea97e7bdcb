"""The calls that one question can take."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import accumulate, groupby, islice
from pathlib import Path
from typing import Literal, NamedTuple

from fga.agents import Agent, pattern_text
from fga.agents.prompts import QUESTION, Brief, Note, Piece, build_input, build_pattern
from fga.analysis.job import Job
from fga.calls.usage import Usage
from fga.engines.base import Call, Model
from fga.errors import InputError
from fga.ledger import tasks
from fga.ledger.file import Ledger
from fga.messages import Message, Role
from fga.replies import Numbering, Places
from fga.replies.writing import citation
from fga.report import tables
from fga.sources import Passage, Source
from fga.text import shorten, tokens

_Extent = Literal["ask_excerpts", "ask_part"] | None


class Agenda(NamedTuple):
    text: str
    sources: tuple[Source, ...] = ()
    """What it cites, other than the session's own."""


def agenda(job: Job, ledger: Path | None) -> Agenda:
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
        return Agenda("\n".join([f"{today} These are open now, whatever the input says:", *lines]), (source,))
    found = tables.select(job.report().findings, open=True) if job.session.state.writer else []
    lines = [
        f"- {each.text} ({each.owner or 'no owner'}, due {each.due_date or each.due or 'at no set time'}) "
        + " ".join(map(citation, each.places[:2]))
        for each in sorted(found, key=lambda each: each.due_date or "9")
    ]
    return Agenda("\n".join([f"{today} These were left open:" if lines else today, *lines]))


@dataclass
class Prompter:
    """Each reply comes back with places for its citations."""

    job: Job
    model: Model
    question: str
    turns: Sequence[Message]
    report: str
    fabric_session: str | None
    agenda: Agenda
    sources: dict[Source, None] = field(default_factory=dict)
    """Those that a reply may cite: the session's, and the files of which something has been laid out."""

    @property
    def limit(self) -> int:
        return self.job.pool.limits(self.model).current

    async def whole(self, passages: Sequence[Passage]) -> str:
        """The input comes before all that changes, earlier turns too, so that a provider can cache it."""
        spare = self.limit - self._call(passages)[0].tokens
        pieces: list[Piece] = [*passages, *self._summary(min(spare // 3, self.limit // 8))]
        if not (turns := _recent(self.turns, min(max(spare // 2, 150), self.limit // 4))):
            return await self._send(*self._call(pieces))
        opening, numbering = self._call(pieces, question=turns[0].content)
        history = Message(Role.USER, opening.prompt), *self._numbered(turns[1:], pieces, numbering)
        asked = Note(QUESTION, self.question)
        again = replace(opening, pattern=pattern_text("ask_again"), input=_asked(asked), history=history)
        return await self._send(again, numbering)

    def fitting(self, ranked: Sequence[Passage], notes: Sequence[Note], limit: int) -> list[Passage]:
        """As many of the first passages as fit. What stands between them is known only once they are laid out."""
        totals = list(accumulate(passage.tokens for passage in ranked))
        fixed = self._of_excerpts([], notes, limit)[0].tokens
        room = limit - fixed
        while count := bisect_right(totals, room):
            used = self._of_excerpts(ranked[:count], notes, limit)[0].tokens
            if used <= limit:
                return list(ranked[:count])
            room = totals[count - 1] * (limit - fixed) // (used - fixed)
        raise InputError("The question leaves no room for the input.", "Shorten it, or raise --context-tokens.")

    async def excerpts(self, passages: Sequence[Passage], notes: Sequence[Note], limit: int) -> str:
        return await self._send(*self._of_excerpts(passages, notes, limit))

    def approve(self, passages: Sequence[Passage], part_size: int) -> None:
        """Refuse before the first part what the user's limits would stop half way."""
        budget = self.job.pool.budget
        if budget.wants_forecast:
            forecast = Usage()
            starts = accumulate(passage.tokens for passage in passages)
            for _, part in groupby(passages, key=lambda _: next(starts) // part_size):
                forecast.add(budget.expected(self._call(list(part), "ask_part")[0]))
            budget.approve(forecast)

    async def part(self, pieces: Sequence[Piece]) -> str:
        # Parallel calls on one fabric session lose turns, so the parts have none.
        return await self._send(*self._call(pieces, "ask_part", _recent(self.turns[-2:], 300)), last=False)

    async def merged(self, notes: Sequence[Note]) -> str:
        return await self._send(*self._call(notes, None, _recent(self.turns, self.limit // 6)))

    def _of_excerpts(self, passages: Sequence[Passage], notes: Sequence[Note], limit: int) -> tuple[Call, Numbering]:
        found = [replace(note, text=_opening(note.text, limit // 8)) for note in notes]
        pieces: list[Piece] = [*in_order(passages), *self._summary(limit // 20), *found]
        return self._call(pieces, "ask_excerpts", _recent(self.turns, limit // 6))

    def _summary(self, room: int) -> list[Note]:
        """A report opens with its summary."""
        return [Note("from the report on it", text)] if (text := _opening(self.report, room)) else []

    def _call(
        self, pieces: Sequence[Piece], extent: _Extent = None, turns: Sequence[Message] = (), question: str = ""
    ) -> tuple[Call, Numbering]:
        instructions = "\n\n".join(pattern_text(name).strip() for name in ("ask", extent) if name)
        brief = Brief(self.job.request.settings.language or "the language of the question", question=self.question)
        pattern = build_pattern(Agent(name="ask", pattern=instructions), brief=brief)
        sources = dict.fromkeys(piece.source for piece in pieces if isinstance(piece, Passage))
        self.sources |= dict.fromkeys([*self.job.sources, *self.agenda.sources]) | sources
        numbering, asked = Numbering(self.sources), Note(QUESTION, question or self.question)
        name = f"(File: {next(iter(sources)).name})\n" if len(sources) == 1 else ""  # several are named as they come
        today = Note("today", _opening(self.agenda.text, self.limit // 8))
        text = f"{name}{build_input([*pieces, today], numbering)}\n\n{_asked(asked)}"
        history = self._numbered(turns, pieces, numbering)
        return Call("ask", pattern, text, self.model, history, pieces=(*pieces, asked), brief=brief), numbering

    def _numbered(self, turns: Sequence[Message], pieces: Sequence[Piece], numbering: Numbering) -> tuple[Message, ...]:
        """Earlier answers cite the passages of this call by their numbers, and any other place by a new one."""
        places = Places(self.sources)

        def number(place: str) -> str:
            holders = (
                piece
                for span in places.spans_at(place)
                for piece in pieces
                if isinstance(piece, Passage) and piece.source is span.source
                if piece.start < span.end and span.start < piece.end
            )
            targets: list[Passage | str] = [*islice(holders, 3)] or [place]
            return "".join(f"[{numbering.number(target)}]" for target in targets)

        return tuple(replace(turn, content=places.replace(turn.content, number)) for turn in turns)

    async def _send(self, call: Call, numbering: Numbering, *, last: bool = True) -> str:
        record = await self.job.reply(replace(call, fabric_session=self.fabric_session) if last else call)
        return numbering.to_places(record.reply)[0]


def in_order(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: (passage.source.date, passage.source.name, passage.start))


def _asked(question: Note) -> str:
    """Not as other notes are, where a `[1]` would be renumbered."""
    return f"=== {question.title} ===\n{question.text}"


def _opening(text: str, room: int) -> str:
    """As much as fits, ending with a line where one does."""
    lines = text.split("\n")
    count = bisect_right(list(accumulate(tokens(line) + 1 for line in lines)), room)
    kept = lines[:count]
    if lines[count:] and room > 50 and all(line[:1] in ("", "#") for line in kept):
        kept.append(shorten(lines[count], len(lines[count]) * (room - 20) // (tokens(lines[count]) + 1)))
    while kept and kept[-1][:1] in ("", "#"):
        kept.pop()
    return "\n".join(kept)


def _recent(turns: Sequence[Message], room: int) -> list[Message]:
    """The latest turns that fit, opening with a question. Fabric stores a pattern's turn as `system`."""
    spoken = [
        Message(Role.ASSISTANT if turn.role == Role.ASSISTANT else Role.USER, text)
        for turn in turns[-100:]
        if turn.role != Role.TOOL and (text := _within(turn.content, room // 2))
    ]
    sizes = [tokens(turn.content) for turn in spoken]
    while spoken and (spoken[0].role != Role.USER or sum(sizes) > room):
        del spoken[0], sizes[0]
    return spoken


def _within(text: str, room: int) -> str:
    """The start of `text`, to at most so many tokens."""
    while (size := tokens(text)) > max(room, 0):
        text = text[: len(text) * max(room, 0) // size]
    return text
