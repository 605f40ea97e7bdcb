"""What a report says of itself, in Markdown and on the page: what is flagged, and what was read."""

from collections.abc import Iterator

from fga.replies.blocks import Statement
from fga.report.contents import Report, Topic
from fga.sources import Span
from fga.text import plural, shorten

_LONGEST = 300
_QUOTED = 3
_NAMED = 8
"""How many unread topics are named before the rest are counted."""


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


def coverage(report: Report) -> str:
    sources = report.checker.sources
    unread = [topic for topic in report.topics if not topic.is_read]
    said = ["Part of the analysis failed or did not finish, so findings may be missing."] if report.failed else []
    if unread:
        named = [_named(topic) for topic in unread[:_NAMED]]
        named += [f"and {plural(len(unread) - _NAMED, 'more topic')}"] if unread[_NAMED:] else []
        said.append(f"Not read: {'; '.join(named)}.")
    elif not report.failed:
        limits = ", within the limits noted above" if any(source.notice for source in sources) else ""
        said.append(f"The whole text was read{limits}.")
    if any(source.kind == "excerpt" for source in sources):
        said.append("Earlier documents were seen only in excerpts.")
    if report.removed_citations:
        said.append(f"Removed: {plural(report.removed_citations, 'citation')} of text that the model was never given.")
    return " ".join(said)


def _named(topic: Topic) -> str:
    first, *others = topic.dimension.stretches
    return f"{shorten(topic.title, 60)} ({first.place}{' and elsewhere' if others else ''})"
