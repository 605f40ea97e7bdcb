"""Have a session's report checked for meaning, unless that is done or unwanted."""

from collections.abc import Sequence

from fga.agents import SYNTHESIS, pattern_text
from fga.analysis import follow_up
from fga.analysis.job import Job
from fga.checks.verdicts import Review
from fga.replies.blocks import Statement
from fga.sources import Passage, cut
from fga.text import shorten

OFFLINE = "Meaning was not checked: that takes a model, and fga is offline."
_TYPICAL_FINDINGS, _TYPICAL_PASSAGES = 20, 2000


async def check_report(job: Job) -> None:
    state, settings = job.session.state, job.request.settings
    if not job.wants_check:
        if job.worked:
            state.review = None
        if job.request.is_offline and not state.review and (settings.check == "model" or state.foreign):
            state.review = Review(problem=OFFLINE)
        return
    from fga.analysis.steps import checking  # late, as a plain pipe needs none of it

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
    if earlier.basis == checking.basis_of(statements) and not is_asked_anew:
        state.review = earlier
        job.usage.cached += len(earlier.calls)
    elif statements:
        background = ""
        if state.since and state.since.items:
            background = f"{pattern_text('check_carried')}\n\n{follow_up.listed(state.since, job.sources[0])}"
        state.review = await checking.review(job, job.checker, checking.Task(statements, passages, background), model)


def _typical(passages: Sequence[Passage]) -> list[Statement]:
    """For a dry run, which has no report yet: findings from all over the source."""
    spread = passages[:: -(-len(passages) // _TYPICAL_FINDINGS)]
    return [Statement((), spans=(each,), words=shorten(each.text, 100)) for each in spread]
