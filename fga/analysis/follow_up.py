"""Take an earlier session's open tasks, questions and decisions into a new analysis, with the lines that show them."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from fga.analysis.job import Job
from fga.checks.checker import Checker
from fga.offline import OfflineEngine
from fga.replies import Finding
from fga.report.changes import own_words
from fga.report.contents import report_of
from fga.sources import Source, Span
from fga.store import masked, serialization
from fga.store.schema import Carried, Since
from fga.store.session import Session
from fga.text import plural
from fga.text.ranker import Index
from fga.text.terms import key_terms

DECISIONS = 20
"""Tasks and questions are carried until they are closed. Nothing closes a decision, so only the latest are."""
ASKED = 50
"""The most items in a prompt, so that it does not grow with the history."""
_EVIDENCE = 6


def carry_over(job: Job, earlier: Session) -> None:
    """The cited lines become sources of the new session, so cleaning the old one breaks nothing."""
    masker = job.masker
    sources = serialization.load_sources(earlier, masker)
    shown = masked.for_display(earlier, masker)
    report = report_of(shown, Checker(sources), serialization.dimensions_of(shown.state.dimensions, sources))
    still_open: dict[tuple[str, str | None, str], tuple[Finding, Sequence[Span]]] = {}
    for statement in (each for part in report.parts for each in part.document.statements):  # newest first
        if (finding := statement.finding) and (finding.kind == "decision" or finding.status == "open"):
            key = finding.kind, finding.owner, own_words(finding)
            still_open.setdefault(key, (finding, _evidence(finding, statement.spans)))
    decisions = [key for key in still_open if key[0] == "decision"]
    kept = [each for key, each in still_open.items() if key not in decisions[DECISIONS:]]

    cited = dict.fromkeys(span for _, spans in kept for span in spans)
    excerpts, places = _excerpts(list(cited), {source.name for source in job.sources}, earlier.id)
    items = [
        Carried.model_validate(vars(finding) | {"text": own_words(finding), "places": [places[span] for span in spans]})
        for finding, spans in kept
    ]
    job.sources += excerpts
    job.session.state.since = Since(label=shown.info.workflow.label, items=items)
    leaves = earlier.state.engine == OfflineEngine.name and not job.request.is_offline
    warning = " That session was offline, and these now go to the model." if leaves and items else ""
    job.account.notice(f"Carried over from session {earlier.id}: {plural(len(items), 'open item')}.{warning}")


def listed(since: Since, later: Source) -> str:
    """The items for a prompt. Of too many, those that the later document is likeliest to speak of."""
    index = Index(item.text for item in since.items)
    likeliest = [*index.best(dict.fromkeys(key_terms(later.text), 1.0)), *range(len(since.items))]
    lines = []
    for position in sorted(list(dict.fromkeys(likeliest))[:ASKED]):
        item = since.items[position]
        details = ", ".join(filter(None, [item.kind, item.owner, item.due and f"due {item.due}"]))
        lines.append(f"C{position + 1} ({details}): {item.text}")
    return "# EARLIER ITEMS\n\n" + "\n".join(lines)


def _evidence(finding: Finding, spans: Sequence[Span]) -> list[Span]:
    """Each week may add a line to an item, so only those with the most of its own words are kept."""
    own = set(key_terms(f"{own_words(finding)} {finding.due or ''}"))
    return sorted(spans, key=lambda span: -len(own.intersection(key_terms(span.text))))[:_EVIDENCE]


def _excerpts(spans: Sequence[Span], taken: set[str], session: str) -> tuple[list[Source], dict[Span, str]]:
    """For each document, a source with one line for each span, and each span's place in it."""
    excerpts = []
    places: dict[Span, str] = {}
    for source in dict.fromkeys(span.source for span in spans):
        own = sorted((span for span in spans if span.source is source), key=lambda span: span.start)
        path = PurePosixPath(source.name)  # weekly notes often have one name
        name = f"{path.with_suffix('')} ({session}){path.suffix}" if source.name in taken else source.name
        marks = tuple((span.lines[0], span.label) for span in own)
        excerpt = Source(name, "\n".join(map(_line, own)), marks, kind="excerpt", date=source.date)
        places |= {span: excerpt.place(start, start + 1) for span, start in zip(own, excerpt.line_starts, strict=True)}
        excerpts.append(excerpt)
    return excerpts, places


def _line(span: Span) -> str:
    words = " ".join(span.text.split())
    return f"{span.speaker}: {words}" if span.speaker and not words.startswith(f"{span.speaker}:") else words
