"""Put a question to the model with the whole input where that fits, else with its best passages or in parts."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, islice
from typing import Literal

from fga.agents import Agent, pattern_text
from fga.agents.prompts import QUESTION, Brief, Note, Piece, build_input, build_pattern
from fga.analysis.job import Job
from fga.asking.coverage import Readable, best_passages, query
from fga.calls.splitting import map_reduce, size
from fga.engines.base import Call, Model, TooLongError
from fga.errors import InputError
from fga.events import Event
from fga.messages import Message, Role
from fga.replies import Numbering, Places
from fga.sources import Passage, Source
from fga.text import plural, shorten, tokens

ROOMY = 24_000
"""The most tokens of excerpts, and of a part. More would cost more than it helps."""
_OFFLINE_WHOLE, _OFFLINE_EXCERPTS = 100_000, 2000
"""Offline, only time limits a whole reading. Among many excerpts that match, telling words would look common."""

_SEARCH = re.compile(r"[ *_`]*\b(?:SEARCH|^[-*_` ]*Search)[*_`]*:(.*)", re.MULTILINE)
_DENIAL = re.compile(r"(?i)\b(?:not?|cannot|nothing)\b|n['’]t\b")
_NOTHING = re.compile(r"(?i)\W*nothing\W*")
_NO_ANSWER = "What was read does not hold the answer."

_Extent = Literal["ask_excerpts", "ask_part"] | None


@dataclass
class Prompter:
    """Each reply comes back with places for its citations."""

    job: Job
    model: Model
    question: str
    turns: Sequence[Message]
    report: str
    fabric_session: str | None
    items: Sequence[Readable]
    agenda: str
    sources: dict[Source, None]
    """Those that a reply may cite: the session's, the ledger, and the files of which something has been laid out."""
    read: set[Passage] = field(default_factory=set)
    gap: str = ""
    """The parts that failed, where the others gave an answer."""

    @property
    def _limit(self) -> int:
        return self.job.pool.limits(self.model).current

    async def reply(self, *, everything: bool) -> str:
        limit = _OFFLINE_WHOLE if self.model.quotes and not everything else self._limit
        # No token is longer than this, and the rest need not be cut into passages to know that it is too much.
        if sum(item.size for item in self.items) < 8 * limit and size(passages := self._passages()) < limit:
            with suppress(TooLongError):
                return await self._whole(passages)
        return await (self._in_parts() if everything else self._from_excerpts())

    async def _whole(self, passages: Sequence[Passage]) -> str:
        """The input comes before all that changes, earlier turns too, so that a provider can cache it."""
        spare = self._limit - self._call(passages)[0].tokens
        pieces: list[Piece] = [*passages, *self._summary(min(spare // 3, self._limit // 8))]
        if not (turns := _recent(self.turns, min(max(spare // 2, 150), self._limit // 4))):
            return await self._send(*self._call(pieces))
        opening, numbering = self._call(pieces, question=turns[0].content)
        history = Message(Role.USER, opening.prompt), *self._numbered(turns[1:], pieces, numbering)
        asked = Note(QUESTION, self.question)
        again = replace(opening, pattern=pattern_text("ask_again"), input=_asked(asked), history=history)
        return await self._send(again, numbering)

    async def _from_excerpts(self) -> str:
        # A follow-up such as "and who does that?" is about what came just before.
        before = [(turn.content[:400], 0.25) for turn in self.turns[-2:]]
        reply = await self._searched(query(self.question, *before))
        words = " ".join(_SEARCH.findall(reply)) or (reply if "[" not in reply and _DENIAL.search(reply) else "")
        if words and not self.model.quotes:
            self.job.pool.progress(Event("waiting", f"Searching again: {shorten(words, 60)}", "ask"))
            found = _SEARCH.sub("", reply).strip()
            reply = await self._searched(query(words, (self.question, 0.3)), found if "[" in found else "") or reply
        return _SEARCH.sub("", reply).strip() or _NO_ANSWER

    async def _searched(self, weights: dict[str, float], found: str = "") -> str:
        """The reply to the best passages that have not been read yet, if there are any."""
        limit = min(_OFFLINE_EXCERPTS if self.model.quotes else ROOMY, self._limit)
        ranked = [each for each in best_passages(self.items, weights, limit // 8) if each not in self.read]
        while ranked:
            with suppress(TooLongError):
                return await self._send(*self._fitting(ranked, found, limit))
            limit = min(limit * 4 // 5, self._limit)
        return ""

    def _fitting(self, ranked: Sequence[Passage], found: str, limit: int) -> tuple[Call, Numbering]:
        """With as many of the first passages as fit. What stands between them is known only once they are laid out."""
        notes, turns = self._summary(limit // 20), _recent(self.turns, limit // 6)
        notes += [Note("your answer from other excerpts", _opening(found, limit // 8))] if found else []
        totals = list(accumulate(passage.tokens for passage in ranked))
        fixed = self._call(notes, "ask_excerpts", turns)[0].tokens
        room = limit - fixed
        while count := bisect_right(totals, room):
            call, numbering = self._call([*in_order(ranked[:count]), *notes], "ask_excerpts", turns)
            if call.tokens <= limit:
                return call, numbering
            room = totals[count - 1] * (limit - fixed) // (call.tokens - fixed)
        raise InputError("The question leaves no room for the input.", "Shorten it, or raise --context-tokens.")

    async def _in_parts(self) -> str:
        passages, limit, budget = self._passages(), min(self._limit, ROOMY), self.job.pool.budget
        if budget.wants_forecast:  # refuse before the first part what the user's limits would stop half way
            starts = accumulate(passage.tokens for passage in passages)
            parts = groupby(passages, key=lambda _: next(starts) // limit)
            budget.approve(*(budget.expected(self._call(list(part), "ask_part")[0]) for _, part in parts))
        text, self.gap, _ = await map_reduce(passages, self._part, self._merge, limit)
        return text

    async def _part(self, pieces: Sequence[Piece]) -> Note:
        # Parallel calls on one fabric session lose turns, so the parts have none.
        reply = await self._send(*self._call(pieces, "ask_part", _recent(self.turns[-2:], 300)), last=False)
        self.job.pool.progress(Event("waiting", f"Read {plural(len(self.read), 'passage')}", "ask"))
        return Note("notes on a part", "" if _NOTHING.fullmatch(reply) else reply)

    async def _merge(self, notes: Sequence[Note]) -> str:
        if not notes:
            return _NO_ANSWER
        return await self._send(*self._call(notes, None, _recent(self.turns, self._limit // 6)))

    def _passages(self) -> list[Passage]:
        return [passage for item in self.items for passage in item.passages]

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
        self.sources |= sources
        numbering, asked = Numbering(self.sources), Note(QUESTION, question or self.question)
        name = f"(File: {next(iter(sources)).name})\n" if len(sources) == 1 else ""  # several are named as they come
        today = Note("today", _opening(self.agenda, self._limit // 8))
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
        self.job.doubt(call, record)
        self.read.update(piece for piece in call.pieces if isinstance(piece, Passage))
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
