"""One agent's work on its context: a single call where that fits, else parts and their combination."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from fga.agents import Agent
from fga.agents.prompts import Note, Piece, build_input, build_pattern
from fga.analysis.job import Job
from fga.calls.splitting import in_parts, size
from fga.engines.base import Call, Model, TooLongError
from fga.findings.citations import Numbering
from fga.messages import Message, Role
from fga.sources import Passage


class Reading:
    def __init__(self, job: Job, agent: Agent, model: Model) -> None:
        self._job = job
        self.agent = agent
        self._model = model
        self._limit = job.account.limits.configured(model)
        self.calls: list[str] = []
        self.paid = False
        self.removed_citations = 0
        self.exchange: tuple[Message, ...] = ()
        """The last call and its reply."""
        self.warning = ""

    async def alone(self, passages: Sequence[Passage], earlier: Callable[[], Awaitable[list[Note]]]) -> str:
        """Read with an empty history. Earlier outputs never go into the parts, which need not wait for them."""
        if size(passages) <= self._limit:
            with suppress(TooLongError):
                # As a task, like each part, so that all calls queue for a worker in the order of their steps.
                return await asyncio.create_task(self._last([*passages, *await earlier()]))
        if not passages:
            return await self._combine(await in_parts(await earlier(), self._part, self._limit), [])
        return await self._combine(await in_parts(passages, self._part, self._limit), await earlier())

    async def after(
        self, history: Sequence[Message], pieces: Sequence[Piece], text: str, numbering: Numbering | None
    ) -> str:
        """Read in the session's own fabric session, after a history."""
        call = replace(self._call(pieces, text), history=tuple(history), fabric_session=self._job.fabric_session(None))
        return await self._send(call, numbering, last=True)

    async def _combine(self, results: Sequence[Note], earlier: Sequence[Note]) -> str:
        """In as many levels as it takes. Earlier outputs are condensed too only if nothing else helps."""
        while True:
            with suppress(TooLongError):
                return await self._last([*results, *earlier], combining=True)
            if len(results) == 1:
                results, earlier = [*results, *earlier], []
            shorter = await in_parts(results, self._condense, self._limit)
            if size(shorter) > 0.95 * size(results):
                self.warning = f"The results for the parts of {self.agent.name} could not be merged, so all are listed."
                return "\n\n".join(result.text for result in shorter)
            results = shorter

    async def _part(self, pieces: Sequence[Piece], *, combining: bool = False) -> Note:
        return Note("result for a part", await self._ask(pieces, combining=combining), pieces[0].seed)

    async def _condense(self, pieces: Sequence[Piece]) -> Note:
        if len(pieces) == 1 and isinstance(pieces[0], Note) and size(pieces) < self._limit // 4:
            return pieces[0]
        return await self._part(pieces, combining=True)

    async def _last(self, pieces: Sequence[Piece], *, combining: bool = False) -> str:
        return await self._ask(pieces, combining=combining, last=True)

    async def _ask(self, pieces: Sequence[Piece], *, combining: bool, last: bool = False) -> str:
        numbering, cites = Numbering(self._job.sources), self.agent.cites
        call = self._call(pieces, build_input(pieces, numbering, numbered=cites), combining=combining)
        if last:  # parallel calls on one fabric session lose turns, so the parts have none
            thread = None if self.agent.is_writer else self.agent.name
            call = replace(call, fabric_session=self._job.fabric_session(thread))
        return await self._send(call, numbering if cites else None, last=last)

    def _call(self, pieces: Sequence[Piece], text: str, *, combining: bool = False) -> Call:
        pattern = build_pattern(self.agent, combining=combining)
        call = Call(self.agent.name, pattern, text, self._model, pieces=tuple(pieces), can_wait=self.agent.is_writer)
        if not combining and (variables := self.agent.template()) is not None:
            return replace(call, template=self.agent.installed_as, variables=variables)
        return call

    async def _send(self, call: Call, numbering: Numbering | None, *, last: bool) -> str:
        record = await self._job.reply(call)
        self.calls.append(record.key)
        self.paid |= not record.reused
        if last:
            self.exchange = Message(Role.USER, record.prompt), Message(Role.ASSISTANT, record.reply)
        text, removed = numbering.to_places(record.reply) if numbering else (record.reply, 0)
        self.removed_citations += removed
        return text
