"""Carry open items into an analysis, from a ledger or an earlier session, and write what became of them back."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fga.analysis.job import Job
from fga.analysis.request import Request
from fga.errors import InputError
from fga.ledger.dates import dating
from fga.ledger.file import Ledger, Minutes, editing
from fga.ledger.items import Item, Mention, advance
from fga.masking import Masker
from fga.report import tables
from fga.report.changes import mentions
from fga.report.contents import Report
from fga.sources import Source, Span
from fga.store import ledger_path
from fga.store.session import masked, serialization
from fga.store.session.schema import Carried, Since
from fga.store.store import Store
from fga.text import digest, plural
from fga.text.ranker import Index
from fga.text.terms import key_terms

ASKED, ASKED_DECISIONS = 50, 20
"""The most tasks and questions in a prompt, and the most decisions, so that it does not grow with the history."""
_ENDS = 3
"""An item brings along the first and the last so many quotations of its history."""


def key_of(source: Source) -> str:
    """By which a ledger knows a document again, under any name."""
    return digest(source.text)[:12]


def fingerprint(request: Request, source: Source) -> str | None:
    path = request.settings.ledger
    return digest("ledger", ascii(path.resolve()), key_of(source), request.engine.name) if path else None


def has_taken(request: Request, source: Source, file: Path | None) -> bool:
    if not (path := request.settings.ledger):
        return False
    if request.settings.since:
        raise InputError(f"{path} has the open items, so --since has none to add.", "Give one of the two.")
    if path.resolve() in [each.resolve() for each in (file, request.settings.report) if each]:
        raise InputError(f"{path} is the ledger, and cannot be the input or the report too.", "Name another file.")
    taken = {each.key: each for each in reversed(Ledger(path).documents)}.get(key_of(source))
    if taken and request.settings.date not in (None, taken.date):
        hint = "To take it in anew, delete its items and its line under Documents. Or use `fga tasks edit`."
        raise InputError(f"{path} has {source.name} already, with the date {taken.date}.", hint)
    return bool(taken) and not request.settings.no_cache


def prepare(job: Job, document: Source, file: Path | None) -> None:
    """Give a new session its date, and the items that it is to follow up."""
    state, settings = job.session.state, job.request.settings
    state.date, is_guess = dating(document, file, settings.date)
    if is_guess:
        day = "the day it last changed" if file else "today"
        state.date_notice = f"{job.sources[0].name} has no date, so {state.date} is taken, {day}. --date sets it."
    if settings.ledger or settings.since:
        _carry_over(job, document)
        serialization.save_sources(job.session, job.sources, are_masked=not state.may_hold_secrets)


def conclude(job: Job, report: Report) -> None:
    """After the report: carry the series on, and write the ledger."""
    state, store = job.session.state, job.request.store
    since = state.since or Since(label="", items=[])
    open_tasks = len(tables.select(report.findings, kind="task", open=True))
    if state.date_notice and job.worked and (since.ledger or any(each.due_date for each in report.findings)):
        job.pool.notice(state.date_notice)
    if since.session and job.worked and job.session.tree.folder and state.status == "complete":
        store.pass_on(since.session, job.session.name, open_tasks)
    if since.ledger and not job.session.info.workflow.is_imported:  # an archive cannot name a file to write
        _write_back(job, report, since)


def _carry_over(job: Job, document: Source) -> None:
    """The quoted lines become sources of the new session, so it needs neither the ledger nor the old session."""
    settings, state = job.request.settings, job.session.state
    if path := settings.ledger:
        ledger = Ledger(path)
        items = [_masked(each, ledger, job.masker) for each in ledger.items if each.status == "open"]
        relative = os.path.relpath(path.absolute(), job.request.store.root)
        state.since = Since(label=path.name, items=_carried(job, items), ledger=relative, key=key_of(document))
        carried = f"Carried over from {path}: {plural(len(items), 'open item')}."
        job.pool.notice(carried if path.exists() else f"Starting the ledger {path}.")
    elif settings.since:
        _from_session(job, Store.nearest(settings.cache_dir), settings.since)
    if state.since and (left := len(state.since.items) - len(_asked(state.since, document))):
        job.warn(f"Of the earlier items, the {left:,} that have least in common with this document are not judged.")


def listed(since: Since, later: Source) -> str:
    """The items for a prompt."""
    lines = []
    for position in _asked(since, later):
        item = since.items[position]
        due = item.due_date or item.due
        details = ", ".join(filter(None, [item.kind, item.owner, due and f"due {due}"]))
        lines.append(f"C{position + 1} ({details}): {item.text}")
    return "# EARLIER ITEMS\n\n" + "\n".join(lines)


def _write_back(job: Job, report: Report, since: Since) -> None:
    """Only a complete run changes the ledger, and only once."""
    state, settings = job.session.state, job.request.settings
    path, name = Path(os.path.normpath(job.request.store.root / since.ledger)), job.sources[0].name
    if state.status != "complete":
        job.pool.notice(f"{path.name} is left as it was, until `fga run` has finished this session.")
        return
    with editing(path) as ledger:
        taken = next((each for each in ledger.documents if each.key == since.key), None)
        if taken and not (settings.no_cache and job.worked):
            return
        known, masker = {item.id: item for item in ledger.items}, Masker()
        masker.learn(job.sources[0])  # the job's own may be off
        deleted = {id for each in ledger.documents if each.name == name for id in each.ids} - known.keys()
        news = [each._replace(after=each.after.through(masker.without_secrets)) for each in report.news]
        touched = [each for each in advance(known.values(), news, deleted) if not (taken and each.id in taken.ids)]
        for item in touched:
            ledger.put(item)
        if not taken:
            ledger.record(Minutes(state.date, name, since.key, tuple(item.id for item in touched)))
    ledger_path.remember(job.request.store, path)
    outcomes = Counter(_outcome(known.get(item.id), item) for item in touched)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items())) or "nothing new"
    is_older = any(each.date > state.date for each in ledger.documents)
    older = " This document is older than others in it, and undoes nothing that they said." if is_older else ""
    job.pool.notice(f"{path.name}: {counts}. `fga tasks` lists what is open.{older}")


def _from_session(job: Job, store: Store, ref: str) -> None:
    try:
        earlier = store.open(store.latest(ref))
    except InputError as error:
        error.hint = f"{error.hint} Sessions get cleaned: for a list that lasts, use --ledger FILE."
        raise
    state, sources = job.session.state, serialization.load_sources(earlier, job.masker)
    shown = masked.for_display(earlier, job.masker)
    if sources and sources[0].text == job.sources[0].text:  # a repeat follows what that one followed, and not itself
        state.since = shown.state.since and shown.state.since.model_copy(update={"session": earlier.name, "ledger": ""})
        state.date = shown.state.date if state.date_notice and shown.state.date else state.date
        job.sources += [source for source in sources if source.kind == "excerpt"]
        job.pool.notice(f"Session {earlier.id} is of this same document, so it is not compared with itself.")
        return
    report = Report.of(shown, sources)
    items = {}
    for number, each in enumerate(shown.state.since.items if shown.state.since else (), 1):
        spans = (span for place in each.places for span in report.checker.places.spans_at(place))
        evidence = tuple(mention for span in spans for mention in mentions([span], span.source.date, ""))
        item = each.item(number)
        items[item.id] = replace(item, evidence=evidence)
    items |= {item.id: item for item in advance(items.values(), report.news, in_order=True)}
    still_open = [item for item in items.values() if item.status == "open"]
    label = shown.info.workflow.label
    state.since = Since(label=label, items=_carried(job, still_open, earlier.id), session=earlier.name)
    leaves = still_open and earlier.state.is_offline and not job.request.is_offline
    warning = " That session was offline, and these now go to the model." if leaves else ""
    whence = f"session {earlier.id} ({label}, of {earlier.state.date or earlier.info.created[:10]})"
    job.pool.notice(f"Carried over from {whence}: {plural(len(still_open), 'open item')}.{warning}")


def _masked(item: Item, ledger: Ledger, masker: Masker) -> Item:
    """One that has no other evidence has its own line in the ledger."""
    if not any(each.source for each in item.evidence):
        name, line = ledger.path.name, ledger.line_of(item.id)
        item = replace(item, evidence=(Mention("", "", name, f"{name}:{line}", str(item), line),))
    return item.through(masker.without_secrets)


def _carried(job: Job, items: Sequence[Item], tag: str = "") -> list[Carried]:
    """Adds to the job, for each earlier document, an excerpt with one line for each quotation."""
    quoted = [[each for each in item.evidence if each.source] for item in items]
    quoted = [own[:_ENDS] + own[_ENDS:][-_ENDS:] for own in quoted]
    documents: dict[tuple[str, str], dict[Mention, None]] = {}
    for mention in (each for own in quoted for each in own):
        documents.setdefault((mention.source, mention.date), {})[mention] = None
    places: dict[Mention, str] = {}
    for (name, date), own in documents.items():
        if any(source.name == name for source in job.sources):  # weekly notes often have one name
            path = PurePosixPath(name)
            name = f"{path.with_suffix('')} ({tag or date}){path.suffix}"
        rows = sorted({(_mark(each), each.quote) for each in own})
        marks, text = tuple(mark for mark, _ in rows), "\n".join(quote for _, quote in rows)
        excerpt = Source(name, text, marks, kind="excerpt", date=date)
        starts = dict(zip(rows, excerpt.line_starts, strict=True))
        places |= {each: Span(excerpt, at := starts[_mark(each), each.quote], at + 1).place for each in own}
        job.sources.append(excerpt)
    return [
        Carried.model_validate(vars(item) | {"places": list(dict.fromkeys(map(places.get, own)))})
        for item, own in zip(items, quoted, strict=True)
    ]


def _mark(mention: Mention) -> tuple[int, str]:
    """The line, and the time or page, at which it starts."""
    rest = mention.place.removeprefix(mention.source)
    return mention.line, rest.partition("-")[0].strip() if rest.startswith(" ") else ""


def _asked(since: Since, later: Source) -> list[int]:
    """Of too many items, those that the later document is likeliest to speak of, and then the latest."""
    index = Index(item.text for item in since.items)
    scores = index.scores(dict.fromkeys(key_terms(later.text), 1.0))
    ranked = sorted(range(len(scores)), key=lambda position: (scores[position], position), reverse=True)
    decisions = [each for each in ranked if since.items[each].kind == "decision"]
    others = [each for each in ranked if since.items[each].kind != "decision"]
    return sorted(others[:ASKED] + decisions[:ASKED_DECISIONS])


def _outcome(before: Item | None, after: Item) -> str:
    if not before:
        return "added"
    return after.status if after.status != before.status else "changed" if str(after) != str(before) else "mentioned"
