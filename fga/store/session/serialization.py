"""Put sources, dimensions and agents into a session's files, and get them back."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import orjson

from fga.agents import Agent
from fga.errors import FgaError
from fga.masking import MaskedSource, Masker, Offsets
from fga.readers.decoding import tidy
from fga.sources import Gap, Passage, Source, cut
from fga.store import names
from fga.store.listing import opening_heading
from fga.store.session import Session
from fga.store.session.schema import StoredDimension, StoredSource
from fga.text import fenced
from fga.topics import Dimension


def save_sources(session: Session, sources: Sequence[Source], *, are_masked: bool = False) -> None:
    """The text is stored verbatim, and so are all offsets into it, which therefore hold however it is masked."""
    files = {}
    for number, source in enumerate(sources, 1):
        files[f"input/{number}.txt"] = _verbatim(source).text + "\n"
        if source.marks:
            files[f"input/{number}.json"] = orjson.dumps(source.marks).decode()
    session.state.sources = [StoredSource.model_validate(source, from_attributes=True) for source in sources]
    for stored, source in zip(session.state.sources, sources, strict=True):
        stored.heading = opening_heading(source.text) if are_masked else None
        stored.given_away = [(start, end, kind) for start, end, kind in _verbatim(source).given_away]
    session.state.status = "unfinished"
    session.commit(files)


def load_sources(session: Session, masker: Masker | None = None) -> list[Source]:
    """The sources as all work sees them: without their secrets."""
    return (masker or Masker()).sources(verbatim_sources(session))


def verbatim_sources(session: Session) -> list[Source]:
    sources = []
    for number, stored in enumerate(session.state.sources, 1):
        try:
            marks = tuple(
                (int(line), str(label)) for line, label in orjson.loads(session.text(f"input/{number}.json") or "[]")
            )
        except (ValueError, TypeError):
            raise FgaError(
                f"input/{number}.json in session {session.id} is damaged.", "Analyze the input again."
            ) from None
        text = tidy(session.text(f"input/{number}.txt"))
        source = Source(text=text, marks=marks, **stored.model_dump(exclude={"heading", "given_away"}))
        sources.append(source.marked(stored.given_away))
    return sources


def save_dimensions(session: Session, dimensions: Sequence[Dimension]) -> None:
    session.state.dimensions = [
        StoredDimension(
            id=dimension.id,
            title=dimension.title,
            type=dimension.type,
            keywords=list(dimension.keywords),
            lines=dimension.lines,
            source=dimension.passages[0].source.name,
            starts=[_offsets(run.source).to_verbatim(run.start) for run in dimension.stretches],
        )
        for dimension in dimensions
    ]
    stale = dict.fromkeys(path for path in session.info.files if path.startswith("dimensions/"))
    session.commit(stale | pages(dimensions))


def pages(dimensions: Iterable[Dimension]) -> dict[str, str]:
    return {names.dimension_path(dimension.id): _page(dimension) for dimension in dimensions}


def dimensions_of(stored: Sequence[StoredDimension], sources: Iterable[Source]) -> list[Dimension]:
    passages: dict[str, list[Passage]] = {dimension.id: [] for dimension in stored}
    by_source: dict[str, list[tuple[int, str]]] = {}
    for dimension in stored:
        by_source.setdefault(dimension.source, []).extend((start, dimension.id) for start in dimension.starts)
    for source in sources:
        own = by_source.get(source.name) or by_source.get(_verbatim(source).name, [])
        starts = sorted((_offsets(source).to_masked(start), id) for start, id in own)
        offsets = [start for start, _ in starts]
        cuts = cut(source) if starts else []
        owners = [starts[max(bisect_right(offsets, passage.start) - 1, 0)][1] for passage in cuts]
        for passage, (before, owner) in zip(cuts, pairwise(["", *owners]), strict=True):
            passages[owner].append(passage if owner == before else replace(passage, gap=Gap.TOPIC))
    return [
        Dimension(each.id, each.title, each.type, tuple(each.keywords), tuple(passages[each.id]))
        for each in stored
        if passages[each.id] and not each.same_as
    ]


def agents_file(agents: Iterable[Agent]) -> dict[str, str | None]:
    """The definitions that another machine would lack, so that the session can run there too."""
    kept = [agent.model_dump(mode="json", exclude_defaults=True) for agent in agents if agent.origin != "built-in"]
    kept = [each | {"installed_as": each["name"]} if "installed_as" in each else each for each in kept]  # no path
    return {names.AGENTS: orjson.dumps(kept, option=orjson.OPT_INDENT_2).decode() if kept else None}


def load_agents(session: Session) -> list[Agent]:
    try:
        tables = orjson.loads(session.text(names.AGENTS) or "[]")
        return [Agent.model_validate(table | {"routed": False}) for table in tables]
    except (ValueError, TypeError):
        raise FgaError(
            f"{names.AGENTS} in session {session.id} is damaged.", "Remove it, then verify --accept."
        ) from None


def _verbatim(source: Source) -> Source:
    return source.verbatim if isinstance(source, MaskedSource) else source


def _offsets(source: Source) -> Offsets:
    return source.offsets if isinstance(source, MaskedSource) else Offsets()


def _page(dimension: Dimension) -> str:
    parts = [f"# {dimension.title}", f"- Type: {dimension.type}\n- Keywords: {', '.join(dimension.keywords)}"]
    timed = dimension.passages[0].label
    for run in dimension.passages if timed else dimension.stretches:
        parts += [f"## {run.place}", fenced(run.text)]
    return "\n\n".join(parts) + "\n"
