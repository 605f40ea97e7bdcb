"""What was read, in one line for somebody who has never used fga. `fga session view` says by which agent."""

from fga.report.contents import Report, Topic
from fga.text import plural, shorten

_NAMED = 8
"""How many unread topics are named before the rest are counted."""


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
