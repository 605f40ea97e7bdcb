"""A dimension is one topic of the input: a label, and the passages that bear it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from fga.sources import Gap, Passage

GENERAL = "general"
"""The type of a topic that no specialist claims."""


@dataclass(frozen=True)
class Label:
    title: str
    type: str
    keywords: tuple[str, ...]


@dataclass(frozen=True)
class Segment:
    """Neighbouring passages on one topic, and the terms in them."""

    passages: Sequence[Passage]
    terms: Counter[str]

    @property
    def text(self) -> str:
        return self.passages[0].source.text[self.passages[0].start : self.passages[-1].end]


Classifier = Callable[[Segment], tuple[str, tuple[str, ...]]]
"""Gives a segment's type, and the keywords by which other agents should find it too."""


@dataclass(frozen=True)
class Dimension:
    id: str
    title: str
    type: str
    keywords: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()

    @property
    def stretches(self) -> list[Passage]:
        """Each unbroken run of the passages, as one passage. A topic that returns has several."""
        runs: list[Passage] = []
        for passage in self.passages:
            if runs and passage.gap != Gap.TOPIC:
                runs[-1] = replace(runs[-1], end=passage.end)
            else:
                runs.append(passage)
        return runs

    @property
    def lines(self) -> list[tuple[int, int]]:
        return [run.source.lines(run.start, run.end) for run in self.stretches]

    @property
    def text(self) -> str:
        return "\n\n".join(run.text for run in self.stretches)


def assemble(labelled: Iterable[tuple[Passage, Label]]) -> list[Dimension]:
    """One dimension for each title and type, in order of first appearance."""
    groups: dict[tuple[str, str], tuple[Label, list[Passage], dict[str, None]]] = {}
    previous = None
    for passage, label in labelled:
        key = label.title.casefold(), label.type
        _, passages, keywords = groups.setdefault(key, (label, [], {}))
        passages.append(passage if key == previous else replace(passage, gap=Gap.TOPIC))
        keywords.update(dict.fromkeys(label.keywords))
        previous = key
    return [
        Dimension(f"dim{number}", label.title, label.type, tuple(keywords), tuple(passages))
        for number, (label, passages, keywords) in enumerate(groups.values(), 1)
    ]
