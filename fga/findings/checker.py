"""Read a reply against its sources: parse it, find each statement's evidence, and check it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from fga.findings.blocks import Block, Heading, Items, Line, Paragraph, Quote, Run, Statement, Table, plain
from fga.findings.document import Document
from fga.findings.fields import Section, described, without_english_name
from fga.findings.finding import Check, Evidence
from fga.findings.parsing import joined, parse
from fga.findings.places import Places
from fga.sources import Source, Span

_Judge = Callable[[Statement, Section, Line], Statement]


class Checker:
    """Make one for a set of sources, and read any number of replies with it."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = list(sources)
        self.places = Places(self.sources)

    def spans_at(self, place: str) -> list[Span]:
        return self.places.spans_at(place)

    def read(self, markdown: str, agent: str, given: Sequence[Span] | None = None, *, first_id: int = 1) -> Document:
        """`given` is what the agent's calls were shown, or None for everything. Evidence is sought only there."""
        ids = count(first_id)

        def judged(statement: Statement, section: Section, header: Line) -> Statement:
            finding = described(_cited(statement.line, []), section, header)
            places = [run.text for run in statement.line if run.kind == "citation"]
            spans = [span for place in dict.fromkeys(places) for span in self.spans_at(place)]
            evidence = tuple(map(Evidence.at, spans))
            check: Check = "ok" if spans else "uncited"
            finding = replace(finding, id=f"f{next(ids)}", agent=agent, evidence=evidence, check=check)
            return Statement(_cited(statement.line, [each.place for each in evidence]), finding, tuple(spans))

        return Document(tuple(_read(parse(markdown, self.places), Section(), judged)))


def _read(blocks: Iterable[Block], outer: Section, judged: _Judge, *, in_item: bool = False) -> Iterator[Block]:
    """The same blocks, with a finding for each statement that claims something."""
    open_sections = [(0, outer)]
    section = outer
    for block in blocks:
        match block:
            case Heading(level, line):
                open_sections = [each for each in open_sections if each[0] < level]
                section = open_sections[-1][1].under(plain(line))
                open_sections.append((level, section))
                yield Heading(level, without_english_name(line))
            case Paragraph((only,)) if _is_label(only.line, in_item=in_item):
                section = open_sections[-1][1].under(plain(only.line))
                yield block
            case Paragraph(statements):
                yield Paragraph(tuple(judged(each, section, ()) if _claims(each) else each for each in statements))
            case Table(header, rows):
                yield Table(header, tuple(judged(row, section, header) if _claims(row) else row for row in rows))
            case Quote(inner):
                yield Quote(tuple(_read(inner, section, judged, in_item=True)))
            case Items(items, start):
                yield Items(tuple(tuple(_read(item, section, judged, in_item=True)) for item in items), start)
            case _:
                yield block


def _is_label(line: Line, *, in_item: bool) -> bool:
    """Whether a paragraph only names what follows, as `**Decisions**` and `The tasks are:` do."""
    if not line or any(run.kind in ("citation", "box") for run in line):
        return False
    text = plain(line)
    is_bold = len(line) == 3 and line[0].kind == "open" and len(text.split()) <= (3 if in_item else 6)
    return text.endswith((":", "：")) or (is_bold and not text.endswith((".", "?")))


def _claims(statement: Statement) -> bool:
    text = plain(statement.line)
    return bool(re.search(r"\w", text)) and text.lower().rstrip(".") not in ("none", "n/a", "nothing")


def _cited(line: Line, places: Iterable[str]) -> Line:
    """A line with these citations in place of its own, where the last of those stood, or else at its end."""
    citations = [Run("citation", place) for place in dict.fromkeys(places)]
    stood = [index for index, run in enumerate(line) if run.kind == "citation"]
    if not stood:
        last = line[-1]
        words = last.text.rstrip() if last.kind == "text" else last.text
        return joined([*line[:-1], Run(last.kind, words), *citations, Run("text", last.text[len(words) :])])
    # The commas between citations, and the brackets around them, go with them.
    gone = set(stood) | {i + 1 for i in stood if i + 2 in stood and line[i + 1].text.strip() in (",", ";", "and")}
    before = [run for index, run in enumerate(line[: stood[-1]]) if index not in gone]
    after = list(line[stood[-1] + 1 :])
    if before and after and before[-1].text.endswith("(") and after[0].text.startswith(")") and after[0].kind == "text":
        before[-1], after[0] = Run(before[-1].kind, before[-1].text[:-1].rstrip()), Run("text", after[0].text[1:])
    return joined([*before, *citations, *after])
