"""One agent's work on its material: a single call where that fits, else parts whose results are merged."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fga.agents import Agent
from fga.agents.prompts import Brief, Note, Piece, Stage, build_input, build_pattern
from fga.analysis.job import Job
from fga.analysis.planning import READ_WHOLE
from fga.analysis.steps import rewriting
from fga.calls.splitting import map_reduce, size
from fga.engines.base import Call, Model, TooLongError
from fga.messages import Message, Role
from fga.replies.places import Numbering
from fga.sources import Passage, Span
from fga.store.session.schema import Step

PART = 8000
"""The most tokens in a part of a long document. It is read well, and an edit repeats little."""
_RESULT = "result for a part"


class Reading:
    def __init__(self, job: Job, agent: Agent, model: Model, brief: Brief) -> None:
        self.agent = agent
        self.calls: list[str] = []
        self.paid = False
        self.removed_citations = 0
        self.exchange: tuple[Message, ...] = ()
        """The last call and its reply."""
        self.warning = ""
        self.gap = ""
        """The parts that failed, where the others gave an output."""
        self.doubt = ""
        """The warning for the first reply that loops or looks cut off."""
        self.has_run_away = False
        self._job = job
        self.model = model
        self._brief = brief
        self._limit = job.pool.limits(model).configured
        self._listener = job.listeners.get(agent.name)

    async def alone(self, passages: Sequence[Passage], earlier: Callable[[], Awaitable[list[Note]]]) -> str:
        """Read with an empty history. Earlier outputs never go into the parts, which need not wait for them."""
        if self.agent.parts == "join" and passages and not self.model.quotes:
            ask = partial(self._rewrite, passages)
            text, self.gap, self.warning = await rewriting.rewrite(passages, ask, self._limit, self._job.masker)
            return text
        is_long = size([each for dimension in self._job.dimensions for each in dimension.passages]) > READ_WHOLE
        is_ours = self.agent.cites and not self.model.quotes  # a stock pattern gets all that fits
        limit = min(self._limit, PART) if is_long and is_ours else self._limit
        if size(passages) <= limit:
            with suppress(TooLongError):
                # As a task, like each part, so that all calls queue for a worker in the order of their steps.
                return await asyncio.create_task(self._ask([*passages, *await earlier()], "whole"))
        pieces: Sequence[Piece] = passages or await earlier()
        merge = partial(self._ask, stage="last merge")
        text, self.gap, is_list = await map_reduce(pieces, self._part, merge, limit, earlier if passages else None)
        if is_list:
            self.warning = f"The results for the parts of {self.agent.name} could not be merged, so all are listed."
        return text

    async def after(self, before: Sequence[Step], step: Step, notes: Sequence[Note]) -> str:
        """The `full` strategy: the agents run in turn in one history, and each adds only what is not in it yet."""
        job, readers = self._job, self._job.session.state.readers
        numbers_passages = len(readers) > 1 or all(job.request.catalogue[each.agent].cites for each in readers)
        numbering = Numbering(job.sources)
        history: list[Message] = []
        seen: set[str] = set()
        for earlier in before:
            history += job.session.transcript(earlier.agent).messages()
            for passage in job.passages(set(earlier.dimensions) - seen) if numbers_passages else ():
                numbering.number(passage)
            seen.update(earlier.dimensions)
        pieces: list[Piece] = [*job.passages(set(step.dimensions) - seen), *notes]
        numbered = numbers_passages or self.agent.cites
        text = build_input(pieces, numbering, numbered=numbered)
        if history:
            text = f"The passages and the outputs earlier in this conversation are input too.\n\n{text}".strip()
        call = self._call(pieces, text, "whole")
        call = replace(call, history=tuple(history), fabric_session=job.fabric_session(None))
        return await self._send(call, numbering if numbered else None, last=True)

    async def _rewrite(self, passages: Sequence[Passage], span: Span) -> str:
        """The bare text, since whatever is added to it would come back in the result."""
        call = replace(self._call((), span.text, "whole"), can_wait=False, rewrites=True)
        if (hear := self._listener) and span.overlaps(passages[0]) and span.overlaps(passages[-1]):
            call = replace(call, listener=lambda text: rewriting.is_long_enough(text, passages) and hear(text))
        return await self._send(call, None, last=True)

    async def _part(self, pieces: Sequence[Piece]) -> Note:
        first = pieces[0]
        is_merge = isinstance(first, Note) and first.title == _RESULT
        if isinstance(first, Note) and is_merge and len(pieces) == 1 and first.tokens < self._limit // 4:
            return first
        return Note(_RESULT, await self._ask(pieces, "merge" if is_merge else "part"), first.seed)

    async def _ask(self, pieces: Sequence[Piece], stage: Stage) -> str:
        numbering, cites, last = Numbering(self._job.sources), self.agent.cites, stage in ("whole", "last merge")
        call = self._call(pieces, build_input(pieces, numbering, numbered=cites), stage)
        if last:  # parallel calls on one fabric session lose turns, so the parts have none
            thread = None if self.agent.is_writer else self.agent.name
            call = replace(call, fabric_session=self._job.fabric_session(thread))
        if (hear := self._listener) and stage == "whole":
            call = replace(call, listener=lambda text: hear(_cited_so_far(text, numbering) if cites else text))
        return await self._send(call, numbering if cites else None, last=last)

    def _call(self, pieces: Sequence[Piece], text: str, stage: Stage) -> Call:
        pattern = build_pattern(self.agent, stage, self._brief)
        can_wait = self.agent.is_writer and stage != "part"
        call = Call(
            self.agent.name, pattern, text, self.model, pieces=tuple(pieces), can_wait=can_wait, brief=self._brief
        )
        if not stage.endswith("merge") and (variables := self.agent.template()) is not None:
            return replace(call, template=self.agent.installed_as, variables=variables)
        return call

    async def _send(self, call: Call, numbering: Numbering | None, *, last: bool) -> str:
        record = await self._job.reply(call)
        doubt, has_run_away = self._job.doubt(call, record)
        self.doubt = self.doubt or doubt
        self.has_run_away |= has_run_away
        self.calls.append(record.key)
        self.paid |= not record.reused
        if last:
            self.exchange = Message(Role.USER, record.prompt), Message(Role.ASSISTANT, record.reply)
        text, removed = numbering.to_places(record.reply) if numbering else (record.reply, 0)
        self.removed_citations += removed
        return text


def _cited_so_far(start: str, numbering: Numbering) -> str:
    """Whole lines, up to a fence that may turn out to wrap the reply."""
    return numbering.to_places(start.partition("```")[0].rpartition("\n")[0])[0]
