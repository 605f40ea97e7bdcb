"""Join several sessions' material into one draft. What is identical appears once."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath

import orjson

from fga.agents import SYNTHESIS
from fga.citations import PLACE
from fga.messages import Message
from fga.sources import Source
from fga.store import contents, names
from fga.store.schema import Step, StoredDimension
from fga.store.session import Session
from fga.text import digest


def merged(sessions: Iterable[Session], label: str, *, reports_only: bool) -> Session:
    """With `reports_only`, each session brings its synthesis in place of its agents' outputs."""
    merge = _Merge(Session.draft(label), reports_only)
    for session in sessions:
        merge.add(session)
    return merge.finish()


class _Merge:
    def __init__(self, draft: Session, reports_only: bool) -> None:
        self._draft = draft
        self._reports_only = reports_only
        self._sources: dict[str, Source] = {}
        self._names: set[str] = set()
        self._dimensions: dict[str, list[StoredDimension]] = {}
        self._ids = (f"dim{number}" for number in count(1))
        self._first_with: dict[str, str] = {}
        self._outputs: dict[tuple[str, str], Step] = {}
        self._turns: dict[tuple[Message, ...], None] = {}
        self._pages: dict[str, str | None] = {}

    def add(self, session: Session) -> None:
        self._draft.info.parents.append(session.name)
        renamed: dict[str, str] = {}
        new_ids: dict[str, list[str]] = {}
        for source in contents.load_sources(session):
            kept = self._keep_source(session, source)
            renamed[source.name] = kept.name
            # Two analyses of one document may have cut it differently, so dimensions are matched by their lines.
            for own in (each for each in session.state.dimensions if each.source == source.name):
                overlapping = (each for each in self._dimensions[kept.name] if _overlap(own, each))
                new_ids[own.id] = [each.same_as or each.id for each in overlapping]

        def repoint(place: re.Match[str]) -> str:
            return place[0].replace(place["name"], renamed.get(place["name"], place["name"]), 1)

        for step in session.state.steps:
            if not step.finished and step.agent != SYNTHESIS:
                self._draft.state.warnings.append(
                    f"Session {session.id} has no output of {step.agent} ({step.status})."
                )
        turns = [replace(turn, content=PLACE.sub(repoint, turn.content)) for _, turn in session.all_turns()]
        self._turns |= dict.fromkeys(tuple(turns[index : index + 2]) for index in range(0, len(turns), 2))

        finished = [step for step in session.state.steps if step.finished]
        steps = [step for step in finished if step.agent != SYNTHESIS]
        if self._reports_only and len(steps) < len(finished):
            read = [id for step in steps for id in step.dimensions]
            steps = [finished[-1].model_copy(update={"dimensions": read})]
        for step in steps:
            agent = "report" if step.agent == SYNTHESIS else step.agent.partition("@")[0]
            text = PLACE.sub(repoint, session.output(step.agent))
            fresh = Step(agent=agent, status="done", origin=step.origin or session.id, answered_by=step.answered_by)
            kept_step = self._outputs.setdefault((agent, text), fresh)
            kept_step.removed_citations = step.removed_citations
            kept_step.reasoning = f"merged from session {kept_step.origin}"
            read = [new for id in step.dimensions for new in new_ids.get(id, [])]
            kept_step.dimensions = list(dict.fromkeys([*kept_step.dimensions, *read]))

    def finish(self) -> Session:
        draft = self._draft
        versions = Counter(agent for agent, _ in self._outputs)
        for (agent, text), step in self._outputs.items():
            spellings = (f"{agent}@{step.origin}{f'-{number}' if number > 1 else ''}" for number in count(1))
            step.agent = (
                agent
                if versions[agent] == 1
                else next(each for each in spellings if names.output_path(each) not in self._pages)
            )
            self._pages[names.output_path(step.agent)] = text + "\n"
        draft.info.origin = "merge"
        draft.state.extractor = "merge"
        draft.state.steps = list(self._outputs.values())
        draft.state.dimensions = [each for of_source in self._dimensions.values() for each in of_source]
        contents.save_sources(draft, list(self._sources.values()))
        draft.commit(self._pages)
        turns = [turn.to_dict() for exchange in self._turns for turn in exchange]
        draft.tree.write(names.turns_path(None), orjson.dumps(turns))
        draft.log(f"merged from {', '.join(draft.info.parents)}")
        return draft

    def _keep_source(self, session: Session, source: Source) -> Source:
        """The merge's copy of a source. A different text under a name that is taken gets another name."""
        key = digest(source.text, source.marks)
        if key not in self._sources:
            path = PurePosixPath(source.name)
            spellings = (f"{source.name.removesuffix(path.suffix)} ({number}){path.suffix}" for number in count(2))
            name = (
                source.name
                if source.name not in self._names
                else next(each for each in spellings if each not in self._names)
            )
            self._names.add(name)
            self._sources[key] = replace(source, name=name)
            self._keep_dimensions(session, source, name)
        return self._sources[key]

    def _keep_dimensions(self, session: Session, source: Source, name: str) -> None:
        stored = [
            each.model_copy(update={"same_as": None}) for each in session.state.dimensions if each.source == source.name
        ]
        renamed = replace(source, name=name)
        self._dimensions[name] = [each.model_copy(update={"source": name, "id": next(self._ids)}) for each in stored]
        by_id = {each.id: each for each in self._dimensions[name]}
        for dimension in contents.dimensions_of(self._dimensions[name], [renamed]):
            first = self._first_with.setdefault(digest(dimension.text), dimension.id)
            if first == dimension.id:
                self._pages |= contents.pages([dimension])
            else:
                by_id[dimension.id].same_as = first


def _overlap(one: StoredDimension, other: StoredDimension) -> bool:
    return any(
        first <= other_last and other_first <= last
        for first, last in one.lines
        for other_first, other_last in other.lines
    )
