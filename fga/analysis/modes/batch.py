"""Many documents, with one pool of workers and one rate limit."""

import gc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple, Self

from fga.agents import SYNTHESIS
from fga.agents.prompts import build_pattern
from fga.analysis import lifecycle, preflight, publishing
from fga.analysis.modes import merging
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.calls.budget import TYPICAL_REPLY
from fga.calls.usage import Usage
from fga.concurrency import aside, together
from fga.engines.base import Call
from fga.errors import FgaError, InputError
from fga.events import Event
from fga.ledger.dates import dating
from fga.readers.folders import InputFile
from fga.report import output_files
from fga.settings import SHAPING
from fga.sources import Source
from fga.store import names
from fga.text import digest, escaped, plural, printable, shorten

_KEPT = 2_000_000
"""Characters of text that wait for their turn. The rest is read again, so that memory stays flat."""
INDEX = "INDEX.md"

_Reporter = Callable[[InputFile | None, Result | InputError], object]


class Documents:
    """Reads them so that a secret which one of them gives away is masked in all."""

    def __init__(self, request: Request) -> None:
        self.masker = request.masker()
        """It knows the secrets of all that was surveyed."""
        self._request = request
        self._kept: dict[InputFile, Source | Exception] = {}
        self._room = _KEPT

    async def survey(self, documents: Sequence[InputFile]) -> Request:
        """Learn every document's secrets before any is sent. Gives the request without them."""
        for document in documents if len(documents) > 1 and self.masker.level != "off" else ():
            with suppress(Exception):  # it is raised again, and reported, when the document's turn comes
                self.masker.learn(await aside(partial(self._read, document)))
        request = self._request.masked_by(self.masker)
        return request.with_settings(name=request.settings.name and self.masker.without_secrets(request.settings.name))

    def source(self, document: InputFile) -> Source:
        return self.masker.marked(self._read(document))

    def date(self, document: InputFile) -> str:
        with suppress(Exception):
            return dating(self._read(document), document.path, None)[0]
        return ""

    def _read(self, document: InputFile) -> Source:
        settings, known = self._request.settings, self._kept.get(document)
        if isinstance(known, Exception):
            raise known
        try:
            source = known or document.read(settings.encoding, every_line=settings.every_line)
        except Exception as error:
            self._kept[document] = error
            raise
        if not known and (len(source.text) <= self._room or not document.path.is_file()):  # a pipe is read only once
            self._kept[document] = source
            self._room -= len(source.text)
        return source


class Outcome(NamedTuple):
    """What is kept of a document once it is done, which is little: a batch's memory stays flat."""

    document: InputFile
    status: str
    note: str
    usage: Usage
    session: str | None = None

    @classmethod
    def of(cls, document: InputFile, result: Result | InputError) -> Self:
        if isinstance(result, InputError):
            return cls(document, "skipped", result.message.replace(str(document.path), document.name), Usage())
        topics = shorten("; ".join(dimension.title for dimension in result.dimensions), 120)
        return cls(document, result.status, topics, result.usage, result.session.name if result.session else None)

    @property
    def has_result(self) -> bool:
        return self.status not in ("skipped", "failed")

    @property
    def gap(self) -> str:
        return f"{self.document.name} is left out: {self.note if self.status == 'skipped' else 'its analysis failed.'}"


async def analyze_all(
    request: Request, documents: Sequence[InputFile], output: Path | None, report: _Reporter
) -> list[Outcome]:
    """Analyze each document, then write the index. `report` gets each result, and the combined one with None."""
    settings = request.settings
    _check(request, documents)
    sources = Documents(request)
    request = await sources.survey(documents)
    if settings.ledger:
        others = (each for each in documents if each.path.resolve() != settings.ledger.resolve())
        documents = sorted(others, key=sources.date)
    if request.pool.budget.wants_forecast:
        plans = [each.usage for each in await _each(request.as_rehearsal(), documents, sources, None, lambda *_: None)]
        has_news = any(each.planned for each in plans)
        request.pool.budget.approve(*plans, combining(request, len(documents) if has_news else 0))
    output = None if settings.dry_run else output
    publishing.prepare(settings, output)
    request.pool.is_batch = len(documents) > 1
    outcomes = await _each(request, documents, sources, output, report)
    files = {}
    if sessions := [each.session for each in outcomes if each.session and each.has_result]:
        request.store.make_current(sessions[-1])
        if settings.combine:
            gaps = [sources.masker.without_secrets(each.gap) for each in outcomes if not each.has_result]
            combined = await _combine(request, sessions, gaps)
            files[names.REPORT] = combined.text
            report(None, combined)
    if output and any(each.has_result for each in outcomes):  # a typo or an outage must not cost the last results
        files[INDEX] = sources.masker.without_secrets(_index(outcomes, combined=bool(files)))
        output_files.publish(output, files, [each.document.folder for each in outcomes if each.status != "skipped"])
    return outcomes


def _check(request: Request, documents: Sequence[InputFile]) -> None:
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


async def _each(
    request: Request, documents: Sequence[InputFile], sources: Documents, output: Path | None, report: _Reporter
) -> list[Outcome]:
    outcomes: dict[InputFile, Outcome] = {}
    waiting = iter(documents)

    async def work() -> None:
        for document in waiting:
            result = await _attempt(request, document, sources, output and output / document.folder)
            outcomes[document] = Outcome.of(document, result)
            report(document, result)
            request.pool.progress(Event("document", f"{document.name}: {outcomes[document].status}"))
            if request.settings.ledger and outcomes[document].status in ("failed", "partial"):
                raise FgaError(f"{document.name} did not finish, and later ones build on it.", "Repeat the command.")
            if len(outcomes) % 50 == 0:
                gc.collect()  # finished documents are cycles, which the command would otherwise let pile up

    # More documents than calls are open, so that a free worker always finds a call that is ready.
    # With a ledger, each must see what the one before it has written.
    await together(work() for _ in range(1 if request.settings.ledger else request.settings.jobs * 3))
    return [outcomes[document] for document in documents]


async def _attempt(request: Request, file: InputFile, sources: Documents, output: Path | None) -> Result | InputError:
    """Even a bug that one file brings out must not cost the others. What would fail them all is raised."""
    try:
        return await _analyze(request, await aside(partial(sources.source, file)), file.path, output)
    except InputError as error:
        return error
    except (FgaError, OSError):
        raise
    except Exception as error:
        hint = "Please report it, with the output of `fga analyze --debug` on that file alone."
        return InputError(f"{file.path}: unexpected {type(error).__name__}: {error}.", hint)


def combining(request: Request, documents: int) -> Usage:
    """A forecast for --combine, which a dry run cannot rehearse: it needs the documents' stored sessions."""
    if not request.settings.combine or not documents:
        return Usage()
    writer = request.catalogue[SYNTHESIS]
    call = Call(writer.name, build_pattern(writer), TYPICAL_REPLY * documents, request.model_for(writer))
    return replace(request.pool.budget.expected(call), calls=0, planned=1)


async def _analyze(request: Request, source: Source, file: Path, output: Path | None) -> Result:
    """In the session that this document already has, if nothing that shapes its report has changed."""
    request = request.with_settings(report=None)  # that file is for the combined report
    settings = request.settings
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
        request = request.with_settings(name=f"{PurePath(source.name).stem} in {settings.name}")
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
