"""The sources as the page shows them, and the links that lead into them."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate, pairwise

from markupsafe import Markup

from fga.replies.places import is_one_place, runs, whole
from fga.sources import Source, Span, cut
from fga.sources.source import LONG_LINE

_SHOWN = 3
"""The most links after a finding."""


def element(tag: str, content: Iterable[str], attributes: dict[str, str] | None = None) -> Markup:
    pairs = "".join([f' {name}="{escape(value)}"' for name, value in attributes.items()]) if attributes else ""
    inner = "".join([each if isinstance(each, Markup) else escape(each) for each in content])
    return Markup(f"<{tag}{pairs}>{inner}</{tag}>")


_OPENING, _SAID_BY, _CLOSING = (element("span", [each], {"class": "copied"}) for each in ("[", "[said by ", "]"))
"""Unseen on the page. In copied text they set a citation off, so that its speaker does not read as a task's owner."""


class Pane:
    """Rows are numbered through all sources, so a row and a column name any character on the page."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._starts = {source.name: _row_starts(source) for source in sources}
        firsts = accumulate(map(len, self._starts.values()), initial=0)
        self._first_row = dict(zip(self._starts, firsts, strict=False))

    @property
    def is_large(self) -> bool:
        """Whether a browser would take seconds to lay out all the rows."""
        return sum(len(source.text) for source in self.sources) > 300_000

    def rows(self, source: Source) -> Iterator[tuple[int, str, str, str]]:
        """For each line, or passage of a very long one: its number, its margin, its speaker and the rest."""
        speakers = {turn.start: turn.speaker for turn in source.turns}
        bounds = pairwise([*self._starts[source.name], len(source.text)])
        previous = ""
        for number, (start, end) in enumerate(bounds, self._first_row[source.name]):
            text = source.text[start:end].removesuffix("\n")
            line, label = source.mark(source.row(start))
            margin = label or str(line)
            speaker = speakers.get(start, "")
            speaker = speaker if text.startswith(speaker) else ""
            yield number, "" if margin == previous else margin, speaker, text[len(speaker) :]
            previous = margin

    def margin_width(self, source: Source) -> int:
        """In characters."""
        widths = (len(label or str(line)) for line, label in source.marks)
        return max(widths, default=len(str(len(source.line_starts))))

    def target(self, spans: Sequence[Span]) -> dict[str, str]:
        """The attributes of a link that highlights these spans, place by place. Without scripts, it goes to a row."""
        places = [
            [[*self._point(span.source, span.start), *self._point(span.source, span.end)] for span in place]
            for place in runs(spans, is_one_place)
        ]
        return {"href": f"#r{places[0][0][0]}", "data-spans": str(places)}

    def citations(self, spans: Sequence[Span], matched: Collection[Span] = ()) -> list[str]:
        """A link for each of the first few places, and one for the rest. The model did not choose `matched`."""
        places = runs(spans, is_one_place)
        shown = places if len(places) <= _SHOWN else places[: _SHOWN - 1]
        pieces: list[str] = []
        previous = ""
        for place in shown:
            cited, speakers = whole(place), _speakers(place)
            name = ", ".join(filter(None, (cited.place, "excerpt" if cited.source.kind == "excerpt" else "", speakers)))
            link = {"class": "cite", **self.target(place), "aria-label": name, "title": name}
            if all(span in matched for span in place):
                link |= {"class": "cite matched", "title": f"{name} (found by its words, not cited by the model)"}
            who = [element("b", [speakers]), " · "] if speakers not in ("", previous) else []
            pieces += [" ", _SAID_BY if who else _OPENING, element("a", [*who, self.short_name(cited)], link), _CLOSING]
            if address := cited.source.link(cited.label):
                pieces.append(element("a", "▶", {"href": address, "rel": "noreferrer", "aria-label": "Watch"}))
            previous = speakers
        if rest := places[len(shown) :]:
            names = "; ".join(self.short_name(whole(place)) for place in rest)
            link = {"class": "cite more", **self.target([span for place in rest for span in place]), "title": names}
            pieces += [" ", _OPENING, element("a", [f"{len(rest)} more"], link), _CLOSING]
        return pieces

    def short_name(self, span: Span) -> str:
        if len(self.sources) > 1:
            return span.place
        first, last = span.lines
        return span.label or (f"line {first}" if first == last else f"lines {first}–{last}")

    def _point(self, source: Source, offset: int) -> tuple[int, int]:
        starts = self._starts[source.name]
        row = bisect_right(starts, offset) - 1
        return self._first_row[source.name] + row, offset - starts[row]


def _row_starts(source: Source) -> Sequence[int]:
    """A very long line is cut at its passages, because a browser hangs on a paragraph of megabytes."""
    lines = pairwise([*source.line_starts, len(source.text)])
    long_rows = {row for row, (start, end) in enumerate(lines) if end - start > LONG_LINE}
    if not long_rows:
        return source.line_starts
    return sorted({*source.line_starts, *(each.start for each in cut(source) if source.row(each.start) in long_rows)})


def _speakers(spans: Sequence[Span]) -> str:
    names = list(dict.fromkeys(filter(None, (span.speaker for span in spans))))
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} others"
