"""A flagged finding as the first lines of a report give it, in Markdown and on the page."""

from collections.abc import Iterator

from fga.replies.blocks import Statement
from fga.sources import Span
from fga.text import shorten

_LONGEST = 300
_QUOTED = 3


def claim(statement: Statement) -> str:
    words = statement.words.removeprefix("[ ] ")
    return shorten(f"Done: {words[4:]}" if words.startswith("[x] ") else words, _LONGEST)


def details(statement: Statement) -> Iterator[tuple[str, str, Span | None]]:
    """The reason, the source's own words and the correction: each with its label, and the words with their place."""
    finding = statement.finding
    assert finding
    yield "Why:", "; ".join(finding.problems), statement.spans[0] if statement.spans and not finding.verdict else None
    for span in statement.objection[:_QUOTED]:
        yield "The source:", f"“{shorten(span.text, _LONGEST)}”" + (f" ({span.speaker})" if span.speaker else ""), span
    if finding.correction:
        yield "Correction:", finding.correction, None
