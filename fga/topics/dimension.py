"""A dimension is one topic of the input: a label, and the passages that bear it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from fga.sources import Gap, Passage
from fga.text.words import terms

GENERAL = "general"
"""The type of a topic that no specialist claims."""
LARGE_TOPIC = 4000
"""Characters beyond which a topic is not sent whole to every agent that claims a part of it."""


@dataclass(frozen=True)
class Label:
    title: str
    type: str
    keywords: tuple[str, ...]


@dataclass(frozen=True)
class Segment:
    """Neighbouring passages on one topic, and the terms in them."""

    passages: Sequence[Passage]
    counted: Counter[str] | None = None
    """Its terms, where they are known already."""

    @cached_property
    def terms(self) -> Counter[str]:
        return terms(" ".join(passage.text for passage in self.passages)) if self.counted is None else self.counted

    @cached_property
    def text(self) -> str:
        return self.passages[0].source.text[self.passages[0].start : self.passages[-1].end]


@dataclass(frozen=True)
class Readership:
    """Who should read a segment: its type, and keywords by which further agents find it."""

    type: str
    tags: tuple[str, ...] = ()
    own: tuple[str, ...] = field(default=(), compare=False)
    """The keywords of the type's own agents, for when the segment joins a topic of another type."""


Classifier = Callable[[Segment], Readership]


@dataclass(frozen=True)
class Dimension:
    id: str
    title: str
    type: str
    keywords: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()

    @cached_property
    def stretches(self) -> list[Passage]:
        """Each unbroken run of the passages, as one passage. A topic that returns has several."""
        runs = stretch_bounds(self.passages)
        return [replace(self.passages[first], end=self.passages[last - 1].end) for first, last in runs]

    @property
    def lines(self) -> list[tuple[int, int]]:
        return [run.source.lines(run.start, run.end) for run in self.stretches]

    @property
    def size(self) -> int:
        """In characters."""
        return sum(passage.end - passage.start for passage in self.passages)

    @property
    def text(self) -> str:
        return "\n\n".join(run.text for run in self.stretches)


def stretch_bounds(passages: Sequence[Passage]) -> list[tuple[int, int]]:
    """The slice bounds of each unbroken run on one topic."""
    starts = [index for index, passage in enumerate(passages) if passage.gap == Gap.TOPIC or not index]
    return list(pairwise([*starts, len(passages)]))


def assemble(labelled: Sequence[tuple[Segment, Label, Readership]]) -> list[Dimension]:
    """One dimension for each topic, in order of first appearance. A large topic has one for each claim on it."""
    sizes: Counter[tuple[str, str]] = Counter()
    for segment, label, _ in labelled:
        sizes[label.title.casefold(), label.type] += len(segment.text)
    groups: dict[tuple[str, Readership], tuple[str, list[Passage], dict[str, None]]] = {}
    previous = None
    for segment, label, claim in labelled:
        is_large = sizes[label.title.casefold(), label.type] > LARGE_TOPIC
        key = label.title.casefold(), claim if is_large else Readership(label.type)
        _, passages, keywords = groups.setdefault(key, (label.title, [], {}))
        first, *rest = segment.passages
        passages += [first if key == previous else replace(first, gap=Gap.TOPIC), *rest]
        keywords.update(
            dict.fromkeys([*label.keywords, *claim.tags, *([] if claim.type == key[1].type else claim.own)])
        )
        previous = key
    return [
        Dimension(f"dim{number}", title, claim.type, tuple(keywords), tuple(passages))
        for number, ((_, claim), (title, passages, keywords)) in enumerate(groups.items(), 1)
    ]
