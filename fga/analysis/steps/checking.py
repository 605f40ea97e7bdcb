"""The check for meaning: calls of its own, in which a model judges statements against their sources."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from fga.agents import pattern_text
from fga.agents.prompts import Note, Piece, build_input, input_first
from fga.analysis.job import Job
from fga.calls.budget import BudgetError
from fga.calls.splitting import in_parts, size
from fga.checks import sheet
from fga.checks.checker import Checker
from fga.checks.corpus import spans_of
from fga.checks.sheet import Sheet, UntrustedError
from fga.checks.verdicts import CHECKER, Review
from fga.concurrency import together
from fga.engines.base import Call, CallError, Model, TooLongError
from fga.errors import FgaError
from fga.events import Event
from fga.replies import Numbering
from fga.replies.blocks import Statement
from fga.replies.places import places_of
from fga.replies.writing import citation, literal
from fga.sources import Passage
from fga.text import digest, plural
from fga.text.ranker import Index

MOST = 60
"""Statements in one call, so that the reply stays under the 4,096 tokens at which fabric cuts Anthropic's."""
_BATCH = 5000
"""Tokens of excerpts in one call. After an edit, the calls whose statements and excerpts are the same cost nothing."""
_PIECE = 90
"""Tokens in a piece of a passage. Small pieces keep the check cheap, and an edit's second check with it."""
_OWN = 4
"""The most pieces of a statement's own evidence."""
_WORTH_SEEING = 0.5
"""The share of the best score elsewhere that a later piece must have."""


def basis_of(statements: Sequence[Statement]) -> str:
    return digest([each.key for each in statements])


class Task(NamedTuple):
    statements: Sequence[Statement]
    passages: Sequence[Passage]
    background: str = ""
    """What else the model must know to understand the statements."""
    is_report: bool = True
    """Only a report is searched for omissions."""


async def review(job: Job, checker: Checker, task: Task, model: Model) -> Review:
    """It never fails: the review says why meaning was not checked."""
    statements, check = task.statements, _Check(job, checker, task, model)
    found = check.review
    job.pool.progress(Event("started", f"Checking {plural(len(statements), 'finding')}", CHECKER))
    try:
        await check.run()
    except UntrustedError as error:
        found.verdicts, found.missed, found.basis = {}, None, basis_of(statements)
        found.problem = f"Meaning was not checked: {found.model} {error}. Try a stronger model with --check-model."
    except FgaError as error:
        reason = "the budget had no room for it." if isinstance(error, BudgetError) else str(error)
        found.missed = None
        found.problem = f"{'Some meaning' if found.verdicts else 'Meaning'} was not checked: {reason}"
    else:
        found.basis = basis_of(statements)
    if found.problem and not job.request.settings.dry_run:
        job.pool.notice(found.problem)
    job.session.log(f"{CHECKER}: {found.problem or plural(len(found.verdicts), 'verdict')}")
    job.pool.progress(Event("finished", f"The check: {'done' if found.verdicts else 'no verdicts'}", CHECKER))
    return found


@dataclass(frozen=True)
class _Case(Note):
    """A statement with its excerpts, as a piece that `in_parts` can group with others."""

    statement: Statement = Statement(())  # noqa: RUF009
    excerpts: tuple[Passage, ...] = ()

    @property
    def tokens(self) -> int:
        return max(super().tokens + size(self.excerpts), _BATCH // MOST)

    def halves(self) -> tuple[Note, Note]:
        raise CallError("A finding and its evidence do not fit the model's context.", "Raise --context-tokens.")


class _Check:
    def __init__(self, job: Job, checker: Checker, task: Task, model: Model) -> None:
        self._task = task
        self._job = job
        self._checker = checker
        # In English whatever the user's reply language, which would translate the JSON's keys.
        self._model = replace(model, language="en")
        self.review = Review(model=job.request.answerer(model))

    async def run(self) -> None:
        statements, passages = self._task.statements, self._task.passages
        limit = self._job.pool.limits.configured(self._model)
        if size(passages) < limit:
            with suppress(TooLongError):
                await self._against_all(statements, passages)
                return
        self.review.missed, surroundings = None, Surroundings(passages)

        async def judge(pieces: Sequence[Piece]) -> None:
            cases = [each for each in pieces if isinstance(each, _Case)]
            excerpts = surroundings.in_order({excerpt for each in cases for excerpt in each.excerpts})
            await self._ask([each.statement for each in cases], excerpts, pattern_text("check_excerpts"))

        cases = [
            _Case("", each.words, int(each.key[:8], 16), statement=each, excerpts=tuple(surroundings.of(each)))
            for each in statements
        ]
        _, gap = await in_parts(cases, judge, min(limit, _BATCH))
        if gap:
            raise gap

    async def _against_all(self, statements: Sequence[Statement], passages: Sequence[Passage]) -> None:
        """The first call also looks for omissions, so it is told what the other calls' statements say."""
        first, *others = (statements[start : start + MOST] for start in range(0, len(statements), MOST))
        rest = "".join(f"\n- {each.words}" for each in statements[MOST:])
        rest = rest and f"\n\nThese statements count for that too, but need no verdict:{rest}"
        missing = pattern_text("check_missed") + rest if self._task.is_report else ""
        reply, numbering = await self._ask(first, passages, missing)  # alone, so that the others find its prefix cached
        await together(self._ask(batch, passages, "") for batch in others)
        if missing:
            lines = []
            for each in sheet.missed(reply, numbering.place_of):
                places = places_of(spans_of(self._checker.pointed_at(each))) or each.places
                lines.append(f"- {literal(each.reason)} {' '.join(map(citation, places))}")
            self.review.missed = "\n".join(lines)

    async def _ask(
        self, statements: Sequence[Statement], passages: Sequence[Passage], more: str
    ) -> tuple[str, Numbering]:
        """The passages are laid out as for the writer, so that the two calls share their prefix."""
        numbering = Numbering(self._checker.sources)
        listed = Sheet(statements, self._checker.sentences_in(passages))
        # Only the one in `input_first` is a slot for the input.
        parts = f"{pattern_text(CHECKER)}\n{more}", self._task.background, "# STATEMENTS", str(listed)
        task = "\n\n".join(filter(None, parts)).replace("{{input}}", "{input}")
        text = build_input(passages, numbering)
        call = Call(CHECKER, input_first(task), text, self._model, pieces=tuple(passages), is_optional=True)
        record = await self._job.reply(call)
        self.review.calls.append(record.key)
        if record.key not in self._job.pool.foreseen:  # a dry run's reply is made up
            self.review.verdicts |= listed.verdicts(record.reply, numbering.place_of)
        return record.reply, numbering


class Surroundings:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._pieces = [piece for passage in passages for piece in passage.pieces(_PIECE)]
        self._positions = {piece: position for position, piece in enumerate(self._pieces)}
        self._index = Index(f"{piece.speaker or ''} {piece.text}" for piece in self._pieces)

    def of(self, statement: Statement) -> list[Passage]:
        """Its evidence and what follows that, the best matches elsewhere, and the last one, which may reverse it."""
        scores = self._index.matches(statement.words)
        own = [at for at, piece in enumerate(self._pieces) if any(map(piece.overlaps, statement.spans))]
        own = sorted(own, key=lambda at: -scores.get(at, 0))[:_OWN]
        others = sorted(scores.keys() - own, key=lambda at: (-scores[at], at))
        good = [at for at in others if scores[at] >= _WORTH_SEEING * scores[others[0]]]
        chosen = {*own, *others[: 2 if own else _OWN], *sorted(good)[-1:], *(at + 1 for at in (own or others)[:1])}
        return [self._pieces[at] for at in sorted(chosen) if at < len(self._pieces)] or self._pieces[:1]

    def in_order(self, pieces: set[Passage]) -> list[Passage]:
        return sorted(pieces, key=self._positions.__getitem__)
