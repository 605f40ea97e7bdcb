"""The check for meaning: calls of its own, in which a model judges statements against their sources."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fga.agents import SYNTHESIS, pattern_text
from fga.agents.prompts import Note, Piece, build_input, input_first
from fga.analysis import follow_up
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
from fga.sources import Passage, cut
from fga.text import digest, plural, shorten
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
_TYPICAL_FINDINGS, _TYPICAL_PASSAGES = 20, 2000


def basis_of(statements: Sequence[Statement]) -> str:
    return digest([each.key for each in statements])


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


@dataclass
class Inspection:
    """One check of some statements against some passages."""

    job: Job
    checker: Checker
    statements: Sequence[Statement]
    passages: Sequence[Passage]
    model: Model
    background: str = ""
    """What else the model must know to understand the statements."""
    is_report: bool = True
    """Only a report is searched for omissions."""
    _review: Review = field(default_factory=Review)

    async def review(self) -> Review:
        """It never fails: the review says why meaning was not checked."""
        job, found = self.job, self._review
        found.model, found.basis = job.request.answerer(self.model), basis_of(self.statements)
        job.pool.progress(Event("started", f"Checking {plural(len(self.statements), 'finding')}", CHECKER))
        try:
            await self._run()
        except UntrustedError as error:
            found.verdicts, found.missed = {}, None
            found.problem = f"Meaning was not checked: {found.model} {error}. Try a stronger model with --check-model."
        except FgaError as error:
            reason = "the budget had no room for it." if isinstance(error, BudgetError) else str(error)
            found.missed, found.basis = None, ""
            found.problem = f"{'Some meaning' if found.verdicts else 'Meaning'} was not checked: {reason}"
        if not job.request.settings.dry_run:
            job.pool.notice(found.problem)
        job.session.log(f"{CHECKER}: {found.problem or plural(len(found.verdicts), 'verdict')}")
        job.pool.progress(Event("finished", f"The check: {'done' if found.verdicts else 'no verdicts'}", CHECKER))
        return found

    async def _run(self) -> None:
        limit = self.job.pool.limits(self.model).configured
        if size(self.passages) < limit:
            with suppress(TooLongError):
                await self._against_all()
                return
        surroundings = Surroundings(self.passages)

        async def judge(pieces: Sequence[Piece]) -> None:
            cases = [each for each in pieces if isinstance(each, _Case)]
            excerpts = sorted({one for each in cases for one in each.excerpts}, key=surroundings.positions.__getitem__)
            await self._ask([each.statement for each in cases], excerpts, pattern_text("check_excerpts"))

        cases = [
            _Case("", each.words, int(each.key[:8], 16), statement=each, excerpts=tuple(surroundings.of(each)))
            for each in self.statements
        ]
        _, gap = await in_parts(cases, judge, min(limit, _BATCH))
        if gap:
            raise gap

    async def _against_all(self) -> None:
        """The first call also looks for omissions, so it is told what the other calls' statements say."""
        statements, passages = self.statements, self.passages
        first, *others = (statements[start : start + MOST] for start in range(0, len(statements), MOST))
        rest = "".join(f"\n- {each.words}" for each in statements[MOST:])
        rest = rest and f"\n\nThese statements count for that too, but need no verdict:{rest}"
        missing = pattern_text("check_missed") + rest if self.is_report else ""
        reply, numbering = await self._ask(first, passages, missing)  # alone, so that the others find its prefix cached
        await together(self._ask(batch, passages, "") for batch in others)
        if missing:
            lines = []
            for each in sheet.missed(reply, numbering.place_of):
                places = places_of(spans_of(self.checker.pointed_at(each))) or each.places
                lines.append(f"- {literal(each.reason)} {' '.join(map(citation, places))}")
            self._review.missed = "\n".join(lines)

    async def _ask(
        self, statements: Sequence[Statement], passages: Sequence[Passage], more: str
    ) -> tuple[str, Numbering]:
        """The passages are laid out as for the writer, so that the two calls share their prefix."""
        numbering = Numbering(self.checker.sources)
        listed = Sheet(statements, self.checker.sentences_in(passages))
        # Only the one in `input_first` is a slot for the input.
        parts = f"{pattern_text(CHECKER)}\n{more}", self.background, "# STATEMENTS", str(listed)
        task = "\n\n".join(filter(None, parts)).replace("{{input}}", "{input}")
        text = build_input(passages, numbering)
        # In English whatever the user's reply language, which would translate the JSON's keys.
        model = replace(self.model, language="en")
        call = Call(CHECKER, input_first(task), text, model, pieces=tuple(passages), is_optional=True)
        record = await self.job.reply(call)
        self._review.calls.append(record.key)
        if record.key not in self.job.pool.foreseen:  # a dry run's reply is made up
            self._review.verdicts |= listed.verdicts(record.reply, numbering.place_of)
        return record.reply, numbering


class Surroundings:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._pieces = [piece for passage in passages for piece in passage.pieces(_PIECE)]
        self.positions = {piece: position for position, piece in enumerate(self._pieces)}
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


async def check_report(job: Job) -> None:
    """Have a session's report checked, unless that is done."""
    state, settings = job.session.state, job.request.settings
    lead = job.session.step(SYNTHESIS) or next(iter(state.steps))
    earlier, state.review = state.review or Review(), Review()
    passages = [passage for source in job.sources if source.kind != "excerpt" for passage in cut(source)]
    if job.pool.foreseen.intersection(lead.calls):
        passages = passages[:_TYPICAL_PASSAGES]
        statements = _typical(passages)
    else:
        statements = job.report().checkable if lead.finished else []
    model = job.request.checking_model(job.request.model_of(lead))
    is_asked_anew = (settings.check or settings.check_model) and earlier.model != job.request.answerer(model)
    if earlier.basis == basis_of(statements) and not is_asked_anew:
        state.review = earlier
        job.usage.cached += len(earlier.calls)
    elif statements:
        background = ""
        if state.since and state.since.items:
            background = f"{pattern_text('check_carried')}\n\n{follow_up.listed(state.since, job.sources[0])}"
        state.review = await Inspection(job, job.checker, statements, passages, model, background).review()


def _typical(passages: Sequence[Passage]) -> list[Statement]:
    """For a dry run, which has no report yet: findings from all over the source."""
    spread = passages[:: -(-len(passages) // _TYPICAL_FINDINGS)]
    return [Statement((), spans=(each,), words=shorten(each.text, 100)) for each in spread]
