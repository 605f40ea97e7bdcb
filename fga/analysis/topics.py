"""Give a session its topics, and say what kind of document it holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from fga.agents import EXTRACTOR, Agent, genres, pattern_text, router
from fga.agents.catalogue import is_built_in
from fga.agents.prompts import Note, Piece
from fga.analysis.job import Job
from fga.analysis.planning import fits_one_call
from fga.calls.splitting import in_parts
from fga.concurrency import aside
from fga.engines.base import Call, CallError
from fga.events import Event
from fga.sources import Source, cut
from fga.store import names
from fga.store.session import serialization
from fga.store.session.schema import Labels
from fga.text import plural, shorten
from fga.topics import GENERAL, Dimension, Label, Labelled, assemble, lexical, model


async def find_topics(job: Job) -> None:
    settings, state = job.request.settings, job.session.state
    agents = [each for each in job.request.catalogue.defined.values() if each.routed or each.name in settings.agents]
    job.pool.progress(Event("planned", "Topics", EXTRACTOR))
    job.pool.progress(Event("started", "Finding the topics", EXTRACTOR))
    classify = partial(router.classify, agents=agents)
    labelled = await aside(lambda: list(lexical.labels(lexical.segments(cut(job.sources[0])), classify)))
    dimensions = assemble(labelled)
    state.extractor, state.genres = "lexical", genres.evident(dimensions)
    guess = genres.likely(dimensions)

    if _model_can_help(job, dimensions, agents):
        thorough = settings.extractor == "model" or (guess == [genres.MIXED] and not state.genres)
        samples = await aside(lambda: list(model.samples(labelled, thorough=thorough)))
        answers, genre = await _Extraction(job, agents).label(samples)
        state.genres = state.genres or ([genre] if genre else [])
        if any(answers):
            state.extractor = "model"
            labelled = [
                (stretch, answer, router.confirm(stretch, answer.type, agents)) if answer else (stretch, label, readers)
                for ((stretch, label, readers), _), answer in zip(samples, answers, strict=True)
            ]
            dimensions = assemble(labelled)

    job.dimensions = dimensions
    state.genres = state.genres or (guess if guess == [genres.MIXED] else genres.likely(dimensions))
    summary = f"{plural(len(dimensions), 'topic')}, from the {state.extractor} extractor"
    job.session.log(summary)
    serialization.save_dimensions(job.session, dimensions)
    job.pool.progress(Event("finished", summary, EXTRACTOR))


def one_for_each_source(job: Job) -> list[str]:
    """For work that has no use for topics. Gives their ids."""
    job.dimensions = [
        Dimension(f"dim{number}", title_of(source), GENERAL, passages=tuple(cut(source)))
        for number, source in enumerate(job.sources, 1)
    ]
    job.session.state.extractor = "lexical"
    serialization.save_dimensions(job.session, job.dimensions)
    return [each.id for each in job.dimensions]


def title_of(source: Source) -> str:
    """What a person would know it by. Piped text has no name, so its first words stand in."""
    if source.title or source.name != "stdin":
        return source.title or PurePath(source.name).stem
    return shorten(source.text[:500].lstrip("#*->\n "), 50)


def _model_can_help(job: Job, dimensions: Sequence[Dimension], agents: Sequence[Agent]) -> bool:
    """Its labels are not worth a call where the writer will read the whole document anyway."""
    settings = job.request.settings
    if job.request.is_offline or settings.extractor != "auto":
        return settings.extractor == "model" and not job.request.is_offline
    specialists = [agent for agent in agents if agent.is_specialist]
    if settings.agents:
        return any(agent.name in settings.agents for agent in specialists)
    if settings.strategy != "hybrid" or not all(is_built_in(agent.pattern) for agent in specialists):
        return True
    may_be_mixed = not job.session.state.genres and len({each.type for each in dimensions}) > 1
    return may_be_mixed or not (fits_one_call(job) or job.sources[0].is_digest)


class _Extraction:
    """A label is remembered by what the model was shown, so an edit seldom moves a stretch to another agent."""

    def __init__(self, job: Job, agents: Sequence[Agent]) -> None:
        self._job = job
        types = {agent.domain: agent.description or ", ".join(agent.keywords) for agent in agents if agent.domain}
        self._types = types | {GENERAL: "Anything else."}
        listed = "\n".join(f"  - {name}: {description}" for name, description in self._types.items())
        pattern = pattern_text(EXTRACTOR).replace("{{types}}", listed).replace("{{genres}}", ", ".join(genres.GENRES))
        # In English whatever the user's reply language, which would translate the JSON's keys and types.
        self._call = Call(EXTRACTOR, pattern + "\n\n{{input}}", "", replace(job.request.model_for(), language="en"))
        self._known = Labels()
        self._titles = ""

    async def label(self, samples: Sequence[tuple[Labelled, str]]) -> tuple[list[Label | None], str | None]:
        """Each sample's label, and the kind of document that most of them were taken to be from."""
        job = self._job
        keys = [replace(self._call, input=shown).key(job.request.engine.name) for _, shown in samples]
        if own := job.session.unseal(names.LABELS, Labels):
            self._known = own
        elif not (job.request.settings.no_cache or job.session.info.workflow.fresh):
            self._known = job.pool.cache.labels(set(keys))
        known = self._known.labels
        self._titles = shorten("; ".join(dict.fromkeys(each[0] for key in keys if (each := known.get(key)))), 600)
        new = {key: sample for key, sample in zip(keys, samples, strict=True) if key not in known}
        pieces = [Note(key, shown, stretch.passages[0].seed) for key, ((stretch, _, _), shown) in new.items()]
        job.session.state.extractor_calls = []
        job.usage.cached += not pieces
        try:
            limit = job.pool.limits(self._call.model).configured
            _, failure = await in_parts(pieces, self._ask, limit) if pieces else ([], None)
        except CallError as error:
            failure = error
        if failure:
            job.warn(f"The model extractor failed, so the lexical one stands in. {failure}")
        if self._known.unusable:
            job.warn("The model extractor's reply was unusable, so the lexical one stands in. --no-cache asks again.")
        job.pool.cache.announce(job.session, known)
        job.session.seal(names.LABELS, self._known)
        votes = Counter(self._known.genres[key] for key in keys if key in self._known.genres)
        labels = [Label(*each) if (each := known.get(key)) else None for key in keys]
        return labels, max(votes, key=votes.__getitem__, default=None)

    async def _ask(self, pieces: Sequence[Piece]) -> None:
        numbered = "\n\n".join(f"[{number}] {piece.text}" for number, piece in enumerate(pieces, 1))
        if self._titles:
            numbered += f"\n\nThe rest of the document has these topics. Reuse a title that fits: {self._titles}"
        for text in (numbered, f"{numbered}\n\n{pattern_text('repair')}"):
            record = await self._job.reply(replace(self._call, input=text, pieces=tuple(pieces)))
            self._job.session.state.extractor_calls.append(record.key)
            if labels := model.parse(record.reply, len(pieces), self._types):
                break
            if self._job.request.settings.dry_run:  # an estimate is no reply to repair
                return
        genre = model.genre(record.reply, genres.GENRES)
        for number, key in enumerate((piece.title for piece in pieces if isinstance(piece, Note)), 1):
            label = labels.get(number)
            self._known.labels[key] = (label.title, label.type, label.keywords) if label else None
            self._known.genres |= {key: genre} if genre else {}
            self._known.unusable += [] if labels else [key]
