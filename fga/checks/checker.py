"""Read a reply against its sources: parse it, find each statement's evidence, and check it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from fga.checks.claims import QUOTATION, Claim, claims_in
from fga.checks.corpus import Corpus
from fga.checks.inquiry import MOST_PROBLEMS, Inquiry
from fga.checks.language import language_of
from fga.checks.narrowing import places_of, spans_of
from fga.checks.sentences import sentences_of
from fga.replies.blocks import Block, Heading, Items, Line, Paragraph, Quote, Run, Statement, Table, plain
from fga.replies.document import Document
from fga.replies.fields import Section, described, without_english_name
from fga.replies.finding import Check, Evidence, Finding
from fga.replies.parsing import joined, parse
from fga.replies.places import Places
from fga.search import key_terms
from fga.sources import Source, Span

_Judge = Callable[[Statement, Section, Line], Statement]


class Checker:
    """Make one for a set of sources, and read any number of replies with it."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = list(sources)
        self.places = Places(self.sources)
        self._split = cache(sentences_of)
        self._corpora: dict[tuple[Span, ...], Corpus] = {}

    def spans_at(self, place: str) -> list[Span]:
        return self.places.spans_at(place)

    def read(self, markdown: str, agent: str, given: Sequence[Span] | None = None, *, first_id: int = 1) -> Document:
        """`given` is what the agent's calls were shown, or None for everything. Evidence is sought only there."""
        spans = tuple(Span(source, 0, len(source.text)) for source in self.sources) if given is None else tuple(given)
        if spans not in self._corpora:
            self._corpora[spans] = Corpus(spans, self._split)
        corpus = self._corpora[spans]
        language = language_of(QUOTATION.sub("", markdown[:8000])) or corpus.language
        ids = count(first_id)

        def judged(statement: Statement, section: Section, header: Line) -> Statement:
            line = _cited(statement.line, [])
            finding = replace(described(line, section, header), id=f"f{next(ids)}", agent=agent)
            places = {run.text: self.spans_at(run.text) for run in statement.line if run.kind == "citation"}
            claims = claims_in(line, finding, section)
            if (
                section.is_quoted
                and places
                and [run.kind for run in line] == ["text"]
                and not QUOTATION.search(finding.text)
            ):
                claims = [Claim("quotation", finding.text)]  # without a citation, it may be the model's own remark
            claims = [claim for claim in claims if _is_comparable(claim, language, corpus)]
            cited = [corpus.within(span) for spans in places.values() for span in spans]
            inquiry = Inquiry(finding, claims, cited, corpus)
            return _with_evidence(statement, finding, inquiry, [place for place in places if not places[place]])

        return Document(tuple(_read(parse(markdown, self.places), Section(), judged)))


def _is_comparable(claim: Claim, language: str | None, corpus: Corpus) -> bool:
    """In a report in another language, quotations are translated."""
    if claim.kind != "quotation" or corpus.language in (language, None):
        return True
    words = key_terms(claim.text)
    return sum(bool(corpus.holding(word, 1)) for word in words) * 2 > len(words)


def _with_evidence(statement: Statement, finding: Finding, inquiry: Inquiry, nowhere: Sequence[str]) -> Statement:
    sentences = inquiry.evidence([], shares_citations=False)
    spans = spans_of(sentences)
    own = spans_of(inquiry.cited.intersection(sentences))
    evidence = tuple(Evidence.at(span, "model" if any(map(span.overlaps, own)) else "match") for span in spans)
    problems = (
        *(f"{claim} is not in the {'cited lines' if inquiry.cited else 'source'}" for claim in inquiry.missing),
        *(f"there is no {place}" for place in nowhere[:MOST_PROBLEMS] if not spans),
    )
    check: Check = "flagged" if problems else "ok" if spans else "uncited"
    finding = replace(finding, evidence=evidence, check=check, problems=problems)
    return Statement(_cited(statement.line, places_of(spans)), finding, tuple(spans))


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
                yield Quote(tuple(_read(inner, replace(section, is_quoted=True), judged, in_item=True)))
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
    gone = set(stood)
    gone |= {i + 1 for i in stood if i + 2 in gone and line[i + 1].text.strip() in (",", ";", "and")}
    before = [run for index, run in enumerate(line[: stood[-1]]) if index not in gone]
    after = list(line[stood[-1] + 1 :])
    if before and after and before[-1].text.endswith("(") and after[0].text.startswith(")") and after[0].kind == "text":
        before[-1], after[0] = Run(before[-1].kind, before[-1].text[:-1].rstrip()), Run("text", after[0].text[1:])
    return joined([*before, *citations, *after])
