"""Many documents, with one pool of workers and one rate limit."""

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from fga.agents import SYNTHESIS
from fga.agents.prompts import build_pattern
from fga.analysis import lifecycle, preflight, publishing
from fga.analysis.modes import merging
from fga.analysis.modes.documents import Documents
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.calls.budget import TYPICAL_REPLY
from fga.calls.usage import Usage
from fga.concurrency import aside, together
from fga.engines.base import Call
from fga.errors import FgaError, InputError
from fga.events import Event
from fga.ledger.dates import dating
from fga.masking import Masker
from fga.readers.folders import InputFile
from fga.report import output_folder
from fga.settings import SHAPING
from fga.sources import Source
from fga.store import names
from fga.text import digest, escaped, plural, printable, shorten

INDEX = "INDEX.md"

_Reporter = Callable[[InputFile | None, Result | InputError], object]


@dataclass(frozen=True)
class Outcome:
    """What is kept of a document once it is done, which is little: a batch's memory stays flat."""

    document: InputFile
    status: str
    note: str
    session: str | None = None

    @property
    def has_result(self) -> bool:
        return self.status not in ("skipped", "failed")


async def analyze_all(
    request: Request,
    documents: Sequence[InputFile],
    output: Path | None,
    report: _Reporter,
) -> list[Outcome]:
    """Analyze each document, then write the index. `report` gets each result, and the combined one with None."""
    settings = request.settings
    preflight.check(request)
    preflight.spare_inputs(settings.report, (document.path for document in documents))
    if settings.combine and settings.no_save:
        raise InputError("--combine works on saved sessions.", "Leave out --no-save.")
    if settings.since:
        raise InputError("--since takes one document.", "For several, use --ledger FILE.")
    if settings.date and len(documents) > 1:
        raise InputError("--date takes one document.", "Put each one's date in its name, as in 2026-03-04-sync.txt.")
    if settings.report and not settings.combine:
        raise InputError("--report takes one report, and several documents have one each.", "Add --combine, or use -o.")
    sources = Documents(request)
    request = await sources.survey(documents)
    if settings.ledger:
        others = (each for each in documents if each.path.resolve() != settings.ledger.resolve())
        documents = sorted(others, key=lambda each: _date_of(each, sources))
    if request.pool.budget.wants_forecast:
        rehearsal, forecast = request.as_rehearsal(), Usage()

        def add(_: object, result: Result | InputError) -> None:
            forecast.add(result.usage if isinstance(result, Result) else Usage())

        await _each(rehearsal, documents, sources.source, None, add)
        forecast.add(combining(request, len(documents) if forecast.planned else 0))
        request.pool.budget.approve(forecast)
    output = None if settings.dry_run else output
    publishing.prepare(settings, output)
    request.pool.is_batch = len(documents) > 1
    outcomes = await _each(request, documents, sources.source, output, report)
    await _conclude(request, sources.masker, outcomes, output, report)
    return outcomes


async def _each(
    request: Request,
    documents: Sequence[InputFile],
    source_of: Callable[[InputFile], Source],
    output: Path | None,
    report: _Reporter,
) -> list[Outcome]:
    outcomes: dict[InputFile, Outcome] = {}
    waiting = iter(documents)

    async def work() -> None:
        for document in waiting:
            try:
                source = await aside(partial(source_of, document))
                result = await _analyze(request, source, document.path, output and output / document.folder)
            except Exception as raised:
                error = _documents_fault(raised, document)
                outcomes[document] = Outcome(
                    document, "skipped", error.message.replace(str(document.path), document.name)
                )
                report(document, error)
            else:
                topics = shorten("; ".join(dimension.title for dimension in result.dimensions), 120)
                outcomes[document] = Outcome(
                    document, result.status, topics, result.session.name if result.session else None
                )
                report(document, result)
            request.pool.progress(Event("document", f"{document.name}: {outcomes[document].status}"))
            if len(outcomes) % 50 == 0:
                gc.collect()  # finished documents are cycles, which the command would otherwise let pile up

    # More documents than calls are open, so that a free worker always finds a call that is ready.
    # With a ledger, each must see what the one before it has written.
    await together(work() for _ in range(1 if request.settings.ledger else request.settings.jobs * 3))
    return [outcomes[document] for document in documents]


async def _conclude(
    request: Request,
    masker: Masker,
    ordered: Sequence[Outcome],
    output: Path | None,
    report: _Reporter,
) -> None:
    """Write the report across all documents, if one is wanted, and the index."""
    settings = request.settings
    sessions = [outcome.session for outcome in ordered if outcome.session and outcome.has_result]
    files = {INDEX: masker.without_secrets(_index(ordered, combined=settings.combine and bool(sessions)))}
    if sessions:
        request.store.make_current(sessions[-1])
        if settings.combine:
            gaps = [
                f"{each.document.name} is left out: {each.note if each.status == 'skipped' else 'its analysis failed.'}"
                for each in ordered
                if not each.has_result
            ]
            combined = await _combine(request, sessions, list(map(masker.without_secrets, gaps)))
            files |= {names.REPORT: combined.text}
            report(None, combined)
    if output and any(outcome.has_result for outcome in ordered):  # a typo or an outage must not cost the last results
        output_folder.publish(
            output, files, [outcome.document.folder for outcome in ordered if outcome.status != "skipped"]
        )


def combining(request: Request, documents: int) -> Usage:
    """A forecast for --combine, which a dry run cannot rehearse: it needs the documents' stored sessions."""
    if not request.settings.combine or not documents:
        return Usage()
    writer = request.catalogue[SYNTHESIS]
    call = Call(writer.name, build_pattern(writer), TYPICAL_REPLY * documents, request.model_for(writer))
    return replace(request.pool.budget.expected(call), calls=0, planned=1)


def _date_of(document: InputFile, sources: Documents) -> str:
    with suppress(Exception):  # it is raised again, and reported, when the document's turn comes
        return dating(sources.source(document), document.path, None)[0]
    return ""


def _documents_fault(error: Exception, document: InputFile) -> InputError:
    """Even a bug that one file brings out must not cost the others. What would fail them all is raised again."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, FgaError | OSError):
        raise error
    hint = "Please report it, with the output of `fga analyze --debug` on that file alone."
    return InputError(f"{document.path}: unexpected {type(error).__name__}: {error}.", hint)


async def _analyze(request: Request, source: Source, file: Path, output: Path | None) -> Result:
    """In the session that this document already has, if nothing that shapes its report has changed."""
    settings = replace(request.settings, report=None)  # that file is for the combined report
    request = replace(request, settings=settings)
    agents = [request.catalogue[name] for name in (*request.catalogue.defined, *settings.agents)]
    fingerprint = digest(
        source.name,
        source.text,
        source.marks,
        {key: getattr(settings, key) for key in ("agents", "strategy", "extractor", "full", "mask", *SHAPING)},
        request.engine.name,
        [(agent.model_dump_json(), repr(request.model_for(agent))) for agent in agents],
        *map(tuple, source.given_away),
    )
    if settings.ledger or settings.date:
        return await lifecycle.analyze(request, source, output, file=file, current=False)
    is_fresh = settings.no_cache or settings.no_save or settings.dry_run
    if not is_fresh and (name := request.pool.cache.session(fingerprint)):
        return await lifecycle.reopen(request, name, output)
    if settings.combine and settings.name:  # that label alone is the combined session's
        request = replace(request, settings=replace(settings, name=f"{PurePath(source.name).stem} in {settings.name}"))
    return await lifecycle.analyze(request, source, output, file=file, current=False, fingerprint=fingerprint)


async def _combine(request: Request, chosen: Sequence[str], gaps: Sequence[str]) -> Result:
    """One report across a batch, from each document's synthesis. `gaps` says which documents it lacks."""
    store, label = request.store, request.settings.name or "combined"
    states = [(session.name, session.info.files.get(names.REPORT)) for session in map(store.open, chosen)]
    fingerprint = digest("combine", label, states, gaps)
    if not request.settings.no_cache and (name := request.pool.cache.session(fingerprint)):
        store.make_current(name)
        return await lifecycle.reopen(request, name, None)
    draft = merging.merged(store, chosen, label, reports_only=True)
    draft.info.workflow.fingerprint = fingerprint
    draft.state.warnings += map(printable, gaps)
    return await merging.synthesize(request, draft, None)


def _index(outcomes: Sequence[Outcome], *, combined: bool) -> str:
    lines = [f"# Index of {plural(len(outcomes), 'document')}", ""]
    lines += [f"[The report across all of them]({names.REPORT})", ""] if combined else []
    lines += ["| Document | Status | Session | Topics |", "|---|---|---|---|"]
    for outcome in outcomes:
        name = escaped(shorten(outcome.document.name.encode(errors="replace").decode(), 200))
        if outcome.has_result:
            name = f"[{name.replace('[', '(').replace(']', ')')}]({outcome.document.folder}/{names.REPORT})"
        cells = name, outcome.status, names.id_of(outcome.session or ""), escaped(outcome.note)
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"
