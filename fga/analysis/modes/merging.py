"""Join several sessions' material into one draft. What is identical appears once."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import chain, count
from pathlib import Path, PurePosixPath

from fga.agents import FOLLOW_UP, genres
from fga.analysis import fabric_sessions, lifecycle
from fga.analysis.job import Job, adding
from fga.analysis.request import Request
from fga.analysis.results import Result
from fga.errors import InputError
from fga.messages import Message
from fga.replies import Places
from fga.sources import Source
from fga.store import names
from fga.store.session import Session, masked, serialization
from fga.store.session.schema import Step, StoredDimension
from fga.store.store import Store
from fga.text import digest


def merged(store: Store, chosen: Iterable[str], label: str, *, reports_only: bool) -> Session:
    """With `reports_only`, each session brings its synthesis in place of its agents' outputs."""
    merge = _Merge(Session.draft(label), reports_only)
    for name in chosen:  # one at a time, so that a thousand need no more locks than two
        with store.edit(name, "session merge") as session:
            if not session.outputs() or session.state.foreign:
                raise InputError(f"Session {session.id} has no outputs to merge.", f"Run `fga run -s {session.id}`.")
            fabric_sessions.adopt_all(session)
            merge.add(session)
    return merge.finish()


async def synthesize(request: Request, draft: Session, output: Path | None) -> Result:
    """Store a merged draft, and write one report over all of it."""
    draft.info.workflow.settings = request.settings.remembered() | {"agents": []}
    masker = request.masker()
    job = Job(request, masked.without_secrets(draft, masker), masker=masker)
    await lifecycle.require_affordable(job)
    with adding(request.store, job.session, "session merge") as job.session:
        return await lifecycle.complete(job, output)


class _Merge:
    def __init__(self, draft: Session, reports_only: bool) -> None:
        self._draft = draft
        self._reports_only = reports_only
        self._sources: dict[str, Source] = {}
        self._genres: set[str] = set()
        self._dimensions: dict[str, list[StoredDimension]] = {}
        self._ids = (f"dim{number}" for number in count(1))
        self._first_with: dict[str, str] = {}
        self._outputs: dict[tuple[str, str], Step] = {}
        self._wordings: dict[tuple[str, str, frozenset[str]], str] = {}
        self._exchanges: dict[tuple[Message, ...], None] = {}
        self._pages: dict[str, str | None] = {}

    def add(self, session: Session) -> None:
        self._draft.info.parents.append(session.name)
        self._genres.update(set(session.state.genres[:1]) & set(genres.MERGED))
        sources = serialization.verbatim_sources(session)
        renamed, places = {source.name: self._keep_source(session, source) for source in sources}, Places(sources)

        def moved(place: str) -> str:
            source, rest = places.split(place) or (None, place)
            return f"[{renamed[source.name] if source else ''}{rest}]"

        # Two analyses of one document may have cut it differently, so dimensions are matched by their lines.
        new_ids = {
            own.id: [each.same_as or each.id for each in self._dimensions[renamed[own.source]] if _overlap(own, each)]
            for own in session.state.dimensions
        }
        for step in self._contribution(session):
            read = [new for id in step.dimensions for new in new_ids.get(id, [])]
            output = session.output(step.agent)
            wording = places.replace(output, lambda place: "")
            self._keep_output(step, step.origin or session.id, places.replace(output, moved), wording, read)
        turns = [replace(turn, content=places.replace(turn.content, moved)) for _, turn in session.all_turns()]
        self._draft.state.answer_reviews |= session.state.answer_reviews
        self._exchanges |= dict.fromkeys(tuple(turns[index : index + 2]) for index in range(0, len(turns), 2))

    def finish(self) -> Session:
        draft = self._draft
        versions = Counter(agent for agent, _ in self._outputs)
        for (agent, text), step in self._outputs.items():
            if versions[agent] > 1:
                step.agent = _unused(f"{agent}@{step.origin}", "{}-{}", {each.agent for each in self._outputs.values()})
            self._pages[names.output_path(step.agent)] = text + "\n"
        draft.info.origin = draft.state.extractor = "merge"
        draft.state.genres = sorted(self._genres, key=genres.MERGED.index)
        draft.state.steps = list(self._outputs.values())
        draft.state.dimensions = [each for of_source in self._dimensions.values() for each in of_source]
        draft.turns(None).add(*(turn for exchange in self._exchanges for turn in exchange))
        serialization.save_sources(draft, list(self._sources.values()))
        draft.commit(self._pages)
        draft.log(f"merged from {', '.join(draft.info.parents)}")
        return draft

    def _contribution(self, session: Session) -> list[Step]:
        """The steps whose outputs a session brings. Those that it lacks are named in the report."""
        readers = session.state.readers
        self._draft.state.warnings += [
            f"Session {session.id} has no output of {step.agent}." for step in readers if not step.finished
        ]
        readers = [step for step in readers if step.finished and step.agent != FOLLOW_UP]
        read = [id for step in readers for id in step.dimensions]
        if not (writer := session.state.writer) or not writer.finished:
            return readers
        if self._reports_only:
            return [writer.model_copy(update={"dimensions": [*writer.dimensions, *read]})]
        return [*readers, writer] if set(writer.dimensions) - set(read) else readers

    def _keep_output(self, step: Step, origin: str, text: str, wording: str, read: list[str]) -> None:
        agent = "report" if step.is_writer else step.agent.partition("@")[0]
        carried = step.model_dump(include={"answered_by", "removed_citations"})
        copy = Step(agent=agent, status="done", origin=origin, reasoning=f"merged from session {origin}", **carried)
        # The same words on the same dimensions are one output, though a newer version cites other line numbers.
        text = self._wordings.setdefault((agent, wording, frozenset(read)), text)
        kept = self._outputs.setdefault((agent, text), copy)
        kept.dimensions = list(dict.fromkeys([*kept.dimensions, *read]))

    def _keep_source(self, session: Session, source: Source) -> str:
        """The name of the merge's copy of a source. A different text under a name that is taken gets another."""
        key = digest(source.text, source.marks)
        if key not in self._sources:
            suffix = PurePosixPath(source.name).suffix
            name = _unused(source.name.removesuffix(suffix), "{} ({})", self._dimensions, suffix)
            self._sources[key] = replace(source, name=name)
            own = [each for each in session.state.dimensions if each.source == source.name]
            self._keep_dimensions(own, self._sources[key])
        self._sources[key] = self._sources[key].marked(source.given_away)
        return self._sources[key].name

    def _keep_dimensions(self, stored: list[StoredDimension], source: Source) -> None:
        moved = {"source": source.name, "same_as": None}
        kept = [each.model_copy(update=moved | {"id": next(self._ids)}) for each in stored]
        self._dimensions[source.name] = kept
        by_id = {each.id: each for each in kept}
        for dimension in serialization.dimensions_of(kept, [source]):
            first = self._first_with.setdefault(digest(dimension.text), dimension.id)
            if first == dimension.id:
                self._pages |= serialization.pages([dimension])
            else:
                by_id[dimension.id].same_as = first


def _overlap(one: StoredDimension, other: StoredDimension) -> bool:
    return any(
        first <= other_last and other_first <= last
        for first, last in one.lines
        for other_first, other_last in other.lines
    )


def _unused(stem: str, numbered: str, taken: Container[str], suffix: str = "") -> str:
    """A name, or the first numbered form of it that is free."""
    spellings = chain([stem], (numbered.format(stem, number) for number in count(2)))
    return next(each + suffix for each in spellings if each + suffix not in taken)
