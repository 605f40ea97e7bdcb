"""What a call asks of the writer: its sections, its length and its topics."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from fga.agents.prompts import TOPICS, Note
from fga.sources import Gap, Passage
from fga.topics import Dimension

_USUAL_WORDS = 800


@dataclass(frozen=True)
class Shown(Note):
    """The output of an agent that has its own section in the report, so the page must not repeat it."""


@dataclass(frozen=True)
class Topics(Note):
    titles: Mapping[Passage, str] = field(default_factory=dict, compare=False)
    """For each passage that opens a stretch, the title of its topic."""


def topics_of(dimensions: Iterable[Dimension]) -> Topics:
    titles = {
        passage: dimension.title
        for dimension in dimensions
        for passage in dimension.passages
        if passage.gap == Gap.TOPIC or passage is dimension.passages[0]
    }
    return Topics(TOPICS, "\n".join(titles.values()), titles=titles)


@dataclass(frozen=True)
class Outline:
    headings: Mapping[str, str]
    """Each with what the outline says of it. With none, the page goes by topic."""
    words: int

    @classmethod
    def of(cls, pattern: str) -> Self:
        """The likeliest outline of those that a model would be offered."""
        first = pattern.partition("<outline>")[2].partition("</outline>")[0]
        sections = (section.partition("\n") for section in re.split(r"(?m)^## +", first)[1:])
        words = re.search(r"Use at most (\d+) words in all", pattern)
        headings = {title.strip(): guide for title, _, guide in sections if title.strip().lower() != "summary"}
        return cls(headings, int(words[1]) if words else _USUAL_WORDS)
