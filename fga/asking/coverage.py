"""What a question may be answered from, and how much of it was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from fga.analysis.job import Job
from fga.sources import Passage, Source, cut
from fga.store.session.schema import Step
from fga.text import plural


@dataclass
class Readable:
    """One document, which is cut into passages only if it may hold the answer."""

    source: Source
    part: list[Passage] | None = None
    """What one agent read of it, if the question is for that agent."""

    @property
    def size(self) -> int:
        return sum(len(each.text) for each in self.part) if self.part else len(self.source.text)

    @cached_property
    def passages(self) -> list[Passage]:
        return self.part or cut(self.source)


@dataclass(frozen=True)
class Coverage:
    """How much was read for an answer."""

    share: float
    """Of the text, from 0 to 1. It is 1 only if nothing was left out."""
    passages: int
    files: int
    of_files: int
    text: str
    """The same as a sentence."""

    def __str__(self) -> str:
        return self.text


def of_session(job: Job, step: Step | None) -> list[Readable]:
    """The session's input, or as much of it as one agent read."""
    if not step or not step.dimensions:
        return list(map(Readable, job.sources))
    by_source = groupby(job.passages(step.dimensions), key=lambda passage: passage.source)
    return [Readable(source, list(own)) for source, own in by_source]


def coverage(items: Sequence[Readable], read: Collection[Passage], gap: str, agent: str | None) -> Coverage:
    sources = {passage.source for passage in read}
    is_whole = len(sources) >= len(items) and all(passage in read for item in items for passage in item.passages)
    length = sum(passage.end - passage.start for passage in read)
    share = 1.0 if is_whole else min(length / sum(item.size for item in items), 0.99)
    whole = [item.source.name for item in items if item.source.kind != "excerpt"]
    what = plural(len(whole), "file") if len(whole) != 1 else whole[0]
    what += " and the lines carried over" if len(whole) < len(items) else ""
    what = f"the digest of {what}" if all(source.is_digest for source in sources) else what
    what = f"what {agent} read of {what}" if agent else what
    if is_whole:
        text = f"Read all of {what}."
    else:
        among = f" from {len(sources):,} of them" if len(items) > 1 else ""
        percent = f"{share:.0%}" if share >= 0.01 else "under 1%"
        text = f"Read {percent} of {what}: {plural(len(read), 'passage')}{among}. {gap or 'To read all, add --all.'}"
    return Coverage(round(share, 4), len(read), len(sources), len(items), text)
