"""The sources as the page shows them, and the links that lead into them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup

from fga.sources import Source, Span
from fga.sources.structure import structure_of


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

    def target(self, spans: Sequence[Span]) -> Markup:
        """The attributes of a link that highlights these spans. Without scripts, it goes to the first one's row."""
        ranges = [[*self._point(span.source, span.start), *self._point(span.source, span.end)] for span in spans]
        return Markup('href="#r{}" data-spans="{}"').format(ranges[0][0], ranges)

    def citation(self, spans: Sequence[Span], *, speaker: str | None = None, matched: bool = False) -> Markup:
        """The link for one place. Every citation on the page is made here."""
        span = spans[0]
        name = ", ".join(filter(None, (span.place, span.speaker)))
        return Markup('<a class="cite{}" {} aria-label="{}" title="{}">{}{}</a>').format(
            " matched" if matched else "",
            self.target(spans),
            name,
            f"{name} (found by its words, not cited by the model)" if matched else name,
            Markup("<b>{}</b> ").format(speaker) if speaker else "",
            span.place if len(self.sources) > 1 else _without_name(span),
        )

    def _point(self, source: Source, offset: int) -> tuple[int, int]:
        row = source.row(offset)
        return self._first_row[source.name] + row, offset - source.line_starts[row]


def _without_name(span: Span) -> str:
    first, last = span.lines
    return span.label or (f"line {first}" if first == last else f"lines {first}–{last}")
