"""The `full` strategy: the agents run in turn in one history, and each adds only what is not in it yet."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from fga.agents.prompts import Note, Piece, build_input
from fga.analysis.job import Job
from fga.analysis.steps.reading import Reading
from fga.engines.base import CallError, TooLongError
from fga.messages import Message
from fga.replies.citations import Numbering
from fga.store.session.schema import Step
from fga.text import digest

HINT = "Use --strategy selective, which works in parts."


async def read(job: Job, step: Step, reading: Reading, inputs: Mapping[str, str], notes: Sequence[Note]) -> str | None:
    """The agent's output, or None if it must read on its own after all."""
    before = [each for each in job.session.state.steps if each.agent in inputs]
    # A history is no use once an output in it has been edited, or was written outside it.
    if any(each.shared_output != digest(inputs[each.agent]) for each in before):
        return None
    with suppress(TooLongError):
        output = await _continue(job, step, reading, before, notes)
        step.shared_output = digest(output.strip())
        return output
    if job.request.settings.strategy == "full":
        raise CallError("The one history of --strategy full has outgrown the context limit.", HINT)
    return None


async def _continue(job: Job, step: Step, reading: Reading, before: Sequence[Step], notes: Sequence[Note]) -> str:
    readers = job.session.state.readers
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
    numbered = numbers_passages or reading.agent.cites
    text = build_input(pieces, numbering, numbered=numbered)
    if history:
        text = f"The passages and the outputs earlier in this conversation are input too.\n\n{text}".strip()
    return await reading.after(history, pieces, text, numbering if numbered else None)
