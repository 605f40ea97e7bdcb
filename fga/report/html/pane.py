"""The sources as the page shows them, and the links that lead into them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup

from fga.sources import Source, Span
from fga.sources.structure import structure_of

_SHOWN = 3
"""The most links after a finding."""


class Row(NamedTuple):
    """A line of a source. `speaker` and `words` together are its text."""

    number: int
    margin: str
    speaker: str
    words: str


class Pane:
    """Rows are numbered through all sources, so a row and a column name any character on the page."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        firsts = accumulate((len(source.line_starts) for source in sources), initial=0)
        self._first_row = {source.name: first for source, first in zip(sources, firsts, strict=False)}

    def rows(self, source: Source) -> Iterator[Row]:
        speakers = {turn.start: turn.speaker for turn in structure_of(source).turns}
        previous = ""
        for row, (start, text) in enumerate(zip(source.line_starts, source.text.split("\n"), strict=True)):
            line, label = source.mark(row)
            margin = label or str(line)
            speaker = speakers.get(start, "")
            speaker = speaker if text.startswith(speaker) else ""
            number = self._first_row[source.name] + row
            yield Row(number, "" if margin == previous else margin, speaker, text[len(speaker) :])
            previous = margin

    def margin_width(self, source: Source) -> int:
        """In characters."""
        widths = (len(label or str(line)) for line, label in source.marks)
        return max(widths, default=len(str(len(source.line_starts))))

    def target(self, spans: Sequence[Span]) -> Markup:
        """The attributes of a link that highlights these spans. Without scripts, it goes to the first one's row."""
        ranges = [[*self._point(span.source, span.start), *self._point(span.source, span.end)] for span in spans]
        return Markup('href="#r{}" data-spans="{}"').format(ranges[0][0], ranges)

    def citations(self, spans: Sequence[Span], matched: Collection[Span] = ()) -> list[Markup]:
        """A link for each of the first few places, and one for the rest. The model did not choose `matched`."""
        places = _places(spans)
        shown = places if len(places) <= _SHOWN else places[: _SHOWN - 1]
        links, previous = [], ""
        for place in shown:
            speakers = _speakers(place)
            links.append(self._citation(place, "" if speakers == previous else speakers, matched))
            previous = speakers
        if rest := places[len(shown) :]:
            target = self.target([span for place in rest for span in place])
            names = "; ".join(self._short_name(_whole(place)) for place in rest)
            links.append(Markup('<a class="cite more" {} title="{}">{} more</a>').format(target, names, len(rest)))
        return links

    def _citation(self, place: Sequence[Span], speakers: str, matched: Collection[Span]) -> Markup:
        """The link to one place."""
        whole = _whole(place)
        name = ", ".join(filter(None, (whole.place, _speakers(place))))
        is_matched = all(span in matched for span in place)
        return Markup('<a class="cite{}" {} aria-label="{}" title="{}">{}{}</a>').format(
            " matched" if is_matched else "",
            self.target(place),
            name,
            f"{name} (found by its words, not cited by the model)" if is_matched else name,
            Markup("<b>{}</b> · ").format(speakers) if speakers else "",
            self._short_name(whole),
        )

    def _short_name(self, span: Span) -> str:
        if len(self.sources) > 1:
            return span.place
        first, last = span.lines
        return span.label or (f"line {first}" if first == last else f"lines {first}–{last}")

    def _point(self, source: Source, offset: int) -> tuple[int, int]:
        row = source.row(offset)
        return self._first_row[source.name] + row, offset - source.line_starts[row]


def _places(spans: Sequence[Span]) -> list[list[Span]]:
    """Spans that are a line or two apart, such as the turns of an exchange, are one place to a reader."""
    places: list[list[Span]] = []
    for span in spans:
        if places and _is_near(places[-1][-1], span):
            places[-1].append(span)
        else:
            places.append([span])
    return places


def _is_near(one: Span, following: Span) -> bool:
    source = one.source
    if source is not following.source or source.kind == "log":  # a digest's neighbours are far apart in the log
        return False
    return one.end <= following.start and source.row(following.start) - source.row(one.end - 1) <= 2


def _whole(place: Sequence[Span]) -> Span:
    return Span(place[0].source, place[0].start, place[-1].end)


def _speakers(spans: Sequence[Span]) -> str:
    names = list(dict.fromkeys(filter(None, (span.speaker for span in spans))))
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} others"
