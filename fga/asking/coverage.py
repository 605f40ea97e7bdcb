"""What a question may be answered from, and how much of it was read."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

from fga.analysis.job import Job
from fga.sources import Passage, Source, cut
from fga.store.session.schema import Step
from fga.text import plural


@dataclass
class Readable:
    """One document. `text` is for searching only, so it may have secrets and markup."""

    name: str
    text: str
    date: str
    load: Callable[[], list[Passage]]
    is_excerpt: bool = False

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(source.name, source.text, source.date, partial(cut, source), source.kind == "excerpt")

    @cached_property
    def passages(self) -> list[Passage]:
        return self.load()

    @property
    def is_empty(self) -> bool:
        """Whether it has been loaded, and turned out to have nothing to read."""
        return vars(self).get("passages") == []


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
        return list(map(Readable.of, job.sources))
    read: dict[Source, list[Passage]] = {}
    for passage in job.passages(step.dimensions):
        read.setdefault(passage.source, []).append(passage)
    return [
        Readable(source.name, "\n".join(each.text for each in own), source.date, own.copy)
        for source, own in read.items()
    ]


def coverage(items: Sequence[Readable], read: Collection[Passage], gap: str, agent: str | None) -> Coverage:
    sources = {passage.source for passage in read}
    is_whole = len(sources) >= sum(not item.is_empty for item in items) and all(
        passage in read for item in items for passage in item.passages
    )
    length = sum(passage.end - passage.start for passage in read)
    share = 1.0 if is_whole else min(length / sum(len(item.text) for item in items), 0.99)
    whole = [item.name for item in items if not item.is_excerpt]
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
