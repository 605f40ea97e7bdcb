"""Read a reply against its sources: parse it, find each statement's evidence, and check it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count

from fga.checks.claims import QUOTATION, Claim, claims_in, quoted
from fga.checks.corpus import Corpus, Sentence, sentences_of, spans_of
from fga.checks.inquiry import MOST_PROBLEMS, Inquiry
from fga.checks.verdicts import CHECKER, Review, Verdict
from fga.checks.wording import language_of
from fga.replies.blocks import (
    Block,
    Heading,
    Items,
    Line,
    Paragraph,
    Quote,
    Run,
    Statement,
    Table,
    appended,
    cells,
    plain,
)
from fga.replies.fields import Section, described, without_english_name
from fga.replies.finding import Check, Evidence, Finding
from fga.replies.parsing import Document, Grain, joined, parse
from fga.replies.places import Places, places_of
from fga.sources import Source, Span
from fga.text.sentences import SENTENCE_END
from fga.text.terms import key_terms

_Judge = Callable[[Statement, Section, Line], Statement]
_SAYS_MORE = re.compile(r"\b\d[\d,.]*%? [a-z]|[$€£]\d|, (?:because|for|as|since)\b")  # than a label does
_REASONS = {"contradicted": "The source says otherwise.", "unsupported": "The source does not say this."}


class Checker:
    """Make one for a set of sources, and read any number of replies with it."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = list(sources)
        self.places = Places(self.sources)
        texts = tuple(Span(source, 0, len(source.text)) for source in self.sources)
        self.own_text = [each for each in texts if each.source.kind != "excerpt"]
        """Without the excerpts of earlier documents."""
        self._corpus = cache(partial(Corpus, split=cache(sentences_of)))
        self._everything = self._corpus(texts)

    def sentences_in(self, spans: Iterable[Span]) -> list[Sentence]:
        return list(dict.fromkeys(sentence for span in spans for sentence in self._everything.within(span)))

    def pointed_at(self, verdict: Verdict) -> list[Sentence]:
        """The sentences that a verdict quotes. Where it misquotes, or only names a passage, the likeliest one."""
        passages = [each for place in verdict.places if (each := self.sentences_in(self.places.spans_at(place)))]
        named = list(chain(*passages))
        found: list[Sentence] = []
        for quote in (piece for each in verdict.quotes for piece in SENTENCE_END.split(each) if piece):
            options = quoted(quote, named) or quoted(quote, self._everything.leads(key_terms(quote)))
            found += options[0] if options else ()
        wanted = set(key_terms(" ".join([*verdict.quotes, verdict.reason, verdict.correction])))
        best = (max(each, key=lambda sentence: len(sentence.terms & wanted)) for each in passages)
        return found or [each for each in best if each.terms & wanted]

    def read(
        self,
        markdown: str,
        agent: str,
        given: Sequence[Span] | None = None,
        *,
        numbers: Iterable[int] = (),
        review: Review | None = None,
        is_foreign: bool = False,
    ) -> Document:
        """`given` is what the agent's calls were shown, or None for everything. Rules seek evidence only there.

        The ids take their `numbers` from a count that runs on through a page, or else start at 1.
        """
        corpus = self._everything if given is None else self._corpus(tuple(given))
        language = language_of(QUOTATION.sub("", markdown[:8000])) or corpus.language
        verdicts = review.verdicts if review else {}
        ids = (f"{'m' if agent == CHECKER else 'f'}{number}" for number in numbers or count(1))

        def judged(statement: Statement, section: Section, header: Line) -> Statement:
            line = _cited(statement.line, [])
            finding = replace(described(line, section, header), id=next(ids), agent=agent)
            statement = replace(statement, heading=" > ".join(section.titles), words=_words(line, header))
            claims = claims_in(line, finding, section)
            is_bare = [run.kind for run in line] == ["text"] and not QUOTATION.search(finding.text)
            if section.is_quoted and _places(statement) and is_bare:  # uncited, it may be the model's own remark
                claims = [Claim("quotation", finding.text)]
            claims = [claim for claim in claims if _is_comparable(claim, language, corpus)]
            return self._checked(statement, finding, claims, corpus, verdicts)

        grain: Grain = "claims" if is_foreign else "sentences" if review else "citations"
        return Document(tuple(_read(parse(markdown, self.places, grain), Section(), judged, grain, in_item=False)))

    def _checked(
        self, statement: Statement, finding: Finding, claims: list[Claim], corpus: Corpus, verdicts: dict[str, Verdict]
    ) -> Statement:
        cited = {place: self.places.spans_at(place) for place in _places(statement)}
        inquiry = Inquiry(finding, claims, map(corpus.within, chain(*cited.values())), corpus)
        verdict = verdicts.get(statement.key) if verdicts else None
        pointed = self.pointed_at(verdict) if verdict else []
        spans = spans_of(inquiry.evidence(pointed, shares_citations=bool(statement.shared_citations)))
        places = tuple(places_of(spans))
        objection = spans_of(pointed) if verdict and verdict.verdict in ("contradicted", "unsupported") else []
        spans.sort(key=lambda span: not any(map(span.overlaps, objection)))  # a table shows only the first

        problems = [
            f"{claim} is not in the {'cited lines' if inquiry.cited else 'source'}" for claim in inquiry.missing
        ]
        problems += [f"there is no {place}" for place in cited if not cited[place] and not spans][:MOST_PROBLEMS]
        finding = replace(finding, problems=tuple(problems), places=places)
        finding = _with_verdict(finding, verdict, inquiry.missing) if verdict else finding
        chosen = inquiry.cited.union(pointed)
        evidence = (Evidence.at(span, "match" if chosen.isdisjoint(corpus.within(span)) else "model") for span in spans)
        check: Check = "flagged" if finding.problems else "ok" if spans else "uncited"
        statement = replace(
            statement,
            line=_cited(statement.line, places),
            finding=replace(finding, evidence=tuple(evidence), check=check),
            spans=tuple(spans),
            objection=tuple(objection),
        )
        if finding.problems:
            return replace(statement, standing="flagged")
        if verdict:
            return replace(statement, standing="confirmed" if finding.verdict else "advice")
        return replace(statement, standing="unjudged") if verdicts and not statement.is_carried else statement


def _places(statement: Statement) -> Sequence[str]:
    return statement.shared_citations or [run.text for run in statement.line if run.kind == "citation"]


def _words(line: Line, header: Line) -> str:
    """With a task's box, and in a table with the name of each column."""
    if header:
        return "; ".join(
            f"{plain(name)}: {plain(cell)}" for name, cell in zip(cells(header), cells(line), strict=False)
        )
    return f"[{line[0].text}] {plain(line)}" if line[0].kind == "box" else plain(line)


def _is_comparable(claim: Claim, language: str | None, corpus: Corpus) -> bool:
    """In a report in another language, quotations are translated."""
    if claim.kind != "quotation" or corpus.language in (language, None):
        return True
    words = key_terms(claim.text)
    return sum(bool(corpus.leads([word])) for word in words) * 2 > len(words)


def _read(blocks: Iterable[Block], outer: Section, judged: _Judge, grain: Grain, in_item: bool) -> Iterator[Block]:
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
                is_claim = grain == "claims" and _SAYS_MORE.search(plain(only.line))
                yield Paragraph((judged(only, section, ()),)) if is_claim else block
                section = open_sections[-1][1].under(plain(only.line))
            case Paragraph(statements):
                yield Paragraph(tuple(judged(each, section, ()) if _claims(each) else each for each in statements))
            case Table(header, rows):
                yield Table(header, tuple(judged(row, section, header) if _claims(row) else row for row in rows))
            case Quote(inner):
                yield Quote(tuple(_read(inner, replace(section, is_quoted=True), judged, grain, in_item=True)))
            case Items(items, start):
                yield Items(tuple(tuple(_read(item, section, judged, grain, in_item=True)) for item in items), start)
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
    citations = [Run("citation", place) for place in places]
    stood = [index for index, run in enumerate(line) if run.kind == "citation"]
    if not stood:
        return joined(appended(line, citations))
    # The commas between citations, and the brackets around them, go with them.
    gone = set(stood)
    gone |= {i + 1 for i in stood if i + 2 in gone and line[i + 1].text.strip() in (",", ";", "and")}
    before = [run for index, run in enumerate(line[: stood[-1]]) if index not in gone]
    after = list(line[stood[-1] + 1 :])
    if before and after and before[-1].text.endswith("(") and after[0].text.startswith(")") and after[0].kind == "text":
        before[-1], after[0] = Run(before[-1].kind, before[-1].text[:-1].rstrip()), Run("text", after[0].text[1:])
    return joined([*before, *citations, *after])


def _with_verdict(finding: Finding, verdict: Verdict, missing: Sequence[Claim]) -> Finding:
    """A model may clear a rule's doubt, such as a worked-out total, but not a quotation that is not there."""
    misquoted = tuple(f"{claim} is not in the source" for claim in missing if claim.kind == "quotation")
    if verdict.verdict == "contradicted" or verdict.verdict == "unsupported":
        problems = (verdict.reason or _REASONS[verdict.verdict], *misquoted)
        return replace(finding, problems=problems, verdict=verdict.verdict, correction=verdict.correction or None)
    if misquoted:
        return replace(finding, problems=misquoted, verdict="unsupported")
    return replace(finding, problems=(), verdict=None if verdict.verdict == "advice" else "confirmed")
