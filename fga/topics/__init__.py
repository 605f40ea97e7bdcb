"""A dimension is one topic of the input: a label, and the passages that bear it. The extractors are below."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

from fga.sources import Gap, Passage
from fga.text.terms import subject_terms

GENERAL = "general"
"""The type of a topic that no specialist claims."""
_LARGE_TOPIC = 4000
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

    @cached_property
    def terms(self) -> Counter[str]:
        return Counter(chain.from_iterable(map(terms_of, self.passages)))

    @cached_property
    def text(self) -> str:
        return self.passages[0].source.text[self.passages[0].start : self.passages[-1].end]


@dataclass(frozen=True)
class Readership:
    """Who should read a segment: its type, and keywords by which further agents find it."""

    type: str
    tags: tuple[str, ...] = ()


Labelled = tuple[Segment, Label, Readership]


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
        starts = [index for index, passage in enumerate(self.passages) if passage.gap == Gap.TOPIC or not index]
        runs = pairwise([*starts, len(self.passages)])
        return [replace(self.passages[first], end=self.passages[last - 1].end) for first, last in runs]

    @property
    def lines(self) -> list[tuple[int, int]]:
        return [run.lines for run in self.stretches]

    @property
    def size(self) -> int:
        """In characters."""
        return sum(passage.end - passage.start for passage in self.passages)

    @property
    def text(self) -> str:
        return "\n\n".join(run.text for run in self.stretches)


def terms_of(passage: Passage) -> Iterable[str]:
    """Those that tell its topic. A transcript's title and its list of those present say nothing of its first one."""
    source = passage.source
    is_above_speech = source.kind == "speech" and source.marks and not source.mark(source.row(passage.end - 1))[1]
    return () if is_above_speech else subject_terms(passage.text)


def assemble(labelled: Sequence[Labelled]) -> list[Dimension]:
    """One dimension for each topic, in order of first appearance. A large topic has one for each readership."""
    sizes: Counter[tuple[str, str]] = Counter()
    for segment, label, _ in labelled:
        sizes[label.title.casefold(), label.type] += len(segment.text)
    groups: dict[object, tuple[Label, list[Passage], list[str]]] = {}
    previous = None
    for segment, label, readership in labelled:
        topic = label.title.casefold(), label.type
        key = topic, readership.tags if sizes[topic] > _LARGE_TOPIC else ()
        _, passages, keywords = groups.setdefault(key, (label, [], []))
        first, *rest = segment.passages
        passages += [first if key == previous else replace(first, gap=Gap.TOPIC), *rest]
        keywords += [*label.keywords, *readership.tags]
        previous = key
    return [
        Dimension(f"dim{number}", label.title, label.type, tuple(dict.fromkeys(keywords)), tuple(passages))
        for number, (label, passages, keywords) in enumerate(groups.values(), 1)
    ]
