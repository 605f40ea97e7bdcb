"""Give a session its dimensions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fga.agents import EXTRACTOR, pattern_text, router
from fga.agents.prompts import Note, Piece
from fga.analysis.job import Job
from fga.calls.splitting import in_parts
from fga.concurrency import aside
from fga.dimensions import GENERAL, Label, Segment, lexical, model
from fga.dimensions.dimension import assemble
from fga.dimensions.segments import segments
from fga.engines.base import Call, CallError
from fga.events import Event
from fga.sources import cut
from fga.store import names, serialization
from fga.store.schema import Labels
from fga.text import plural, shorten


async def find_topics(job: Job) -> None:
    request, session = job.request, job.session
    agents = [
        agent for agent in request.catalogue.defined.values() if agent.routed or agent.name in request.settings.agents
    ]
    job.account.progress(Event("planned", "Topics", EXTRACTOR))
    job.account.progress(Event("started", "Finding the topics", EXTRACTOR))
    found = await aside(lambda: segments(cut(job.sources[0])))
    labelled = await aside(lambda: lexical.labels(found, partial(router.classify, agents=agents)))
    session.state.extractor = "lexical"

    if request.settings.extractor != "lexical" and not request.is_offline and not request.settings.dry_run:
        units = model.units(found)
        types = {agent.domain: agent.description or ", ".join(agent.keywords) for agent in agents if agent.domain}
        answers = await _Extraction(job, types).label([unit for _, unit in units])
        if any(answers):
            session.state.extractor = "model"
            labelled = [
                (unit, answer, router.confirm(unit, answer.type, agents)) if answer else (unit, *labelled[index][1:])
                for (index, unit), answer in zip(units, answers, strict=True)
            ]

    job.dimensions = assemble(labelled)
    summary = f"{plural(len(job.dimensions), 'topic')}, from the {session.state.extractor} extractor"
    session.log(summary)
    serialization.save_dimensions(session, job.dimensions)
    job.account.progress(Event("finished", summary, EXTRACTOR))


class _Extraction:
    """Labels are remembered unit by unit, so after an edit the model sees only what changed."""

    def __init__(self, job: Job, types: dict[str, str]) -> None:
        self._job = job
        self._types = types | {GENERAL: "Anything else."}
        listed = "\n".join(f"  - {name}: {description}" for name, description in self._types.items())
        pattern = pattern_text(EXTRACTOR).replace("{{types}}", listed) + "\n\n{{input}}"
        # In English whatever the user's reply language, which would translate the JSON's keys and types.
        self._call = Call(EXTRACTOR, pattern, "", replace(job.request.model_for(), language="en"))
        self._known = Labels()
        self._titles = ""

    async def label(self, units: Sequence[Segment]) -> list[Label | None]:
        job, request = self._job, self._job.request
        keys = [replace(self._call, input=unit.text).key(request.engine.name) for unit in units]
        if own := job.session.unseal(names.LABELS, Labels):
            self._known = own
        elif not (request.settings.no_cache or job.session.info.workflow.fresh):
            self._known = job.account.cache.labels(set(keys))
        known = self._known.labels
        self._titles = shorten("; ".join(dict.fromkeys(each[0] for key in keys if (each := known.get(key)))), 600)
        new = {key: unit for key, unit in zip(keys, units, strict=True) if key not in known}
        pieces = [Note(key, model.excerpt(unit), unit.passages[0].seed) for key, unit in new.items()]
        job.session.state.extractor_calls = []
        job.usage.cached += not pieces
        try:
            if pieces:
                await in_parts(pieces, self._ask, job.account.limits.configured(self._call.model))
        except CallError as error:
            job.warn(f"The model extractor failed, so the lexical one stands in. {error}")
        if self._known.unusable:
            job.warn("The model extractor's reply was unusable, so the lexical one stands in. --no-cache asks again.")
        job.account.cache.announce(job.session, known)
        job.session.seal(names.LABELS, self._known)
        return [Label(*each) if (each := known.get(key)) else None for key in keys]

    async def _ask(self, pieces: Sequence[Piece]) -> None:
        numbered = "\n\n".join(f"[{number}] {piece.text}" for number, piece in enumerate(pieces, 1))
        if self._titles:
            numbered += f"\n\nThe rest of the document has these topics. Reuse a title that fits: {self._titles}"
        for text in (numbered, f"{numbered}\n\n{pattern_text('repair')}"):
            record = await self._job.reply(replace(self._call, input=text, pieces=tuple(pieces)))
            self._job.session.state.extractor_calls.append(record.key)
            if labels := model.parse(record.reply, len(pieces), self._types):
                break
        for number, key in enumerate((piece.title for piece in pieces if isinstance(piece, Note)), 1):
            label = labels.get(number)
            self._known.labels[key] = (label.title, label.type, label.keywords) if label else None
            self._known.unusable += [] if labels else [key]
