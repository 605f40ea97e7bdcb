"""Check one finding against its evidence, and mend its citations where the support is elsewhere."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import digits

from fga.checks.attribution import Speakers, credits, miscredited_quotation, real_speaker
from fga.checks.claims import Claim, without_fix
from fga.checks.corpus import Corpus
from fga.checks.figures import CURRENCIES
from fga.checks.matching import match
from fga.checks.narrowing import narrowed
from fga.checks.sentences import Sentence
from fga.checks.support import Support, is_misplaced, rival, support
from fga.checks.wording import unspelled
from fga.replies.finding import Finding
from fga.search import key_terms, terms
from fga.sources import Span
from fga.sources.dates import DATE
from fga.text import shorten

NEARBY = 300
"""Characters by which a citation may miss its support with no other sign that the two belong together."""
WIDEST = 300
"""Sentences in one citation beyond which it is searched, not read."""
MOST_PROBLEMS = 5

# Words that tell of what was said. They are the writer's, so finding them in the source means nothing.
_NARRATION = frozenset(
    key_terms(
        "suggested proposed mentioned discussed discussion explained argued stated noted expressed indicated claimed"
        " concluded emphasized thought believed agreed disagreed decided added pointed responded replied opinion"
        " team group meeting participants members speaker additionally moreover furthermore finally firstly secondly"
        " lastly besides regarding according including"
    )
)


@dataclass(frozen=True)
class Verdict:
    sentences: list[Sentence]
    cited: set[Sentence]
    """Those of them that the model cited. fga found the others."""
    problems: list[str]

    def is_cited(self, span: Span) -> bool:
        return any(each.source is span.source and span.start <= each.start < span.end for each in self.cited)


def is_comparable(claim: Claim, language: str | None, corpus: Corpus) -> bool:
    """In a report in another language, words are translated. In German, every noun looks like a name."""
    if claim.kind in ("identifier", "date") or (claim.figure and not claim.figure.is_spelled):
        return True
    if language == corpus.language or not corpus.language:
        return claim.kind != "name" or language != "de"
    words = key_terms(claim.text) if claim.kind == "quotation" else []
    return sum(bool(corpus.holding(word, 1)) for word in words) * 2 > len(words)


class Inquiry:
    """The work on one finding. Its citations grow as support turns up outside them."""

    def __init__(self, finding: Finding, claims: Sequence[Claim], corpus: Corpus, speakers: Speakers) -> None:
        self._finding, self._claims, self._corpus, self._speakers = finding, claims, corpus, speakers
        self._named = speakers.named(f"{finding.owner or ''} {finding.text}")
        words = key_terms(unspelled(f"{speakers.without(without_fix(finding))} {finding.due or ''}"))
        self._wanted = [term for term in words if term not in _NARRATION] or words
        self._citations: list[list[Sentence]] = []
        self._pool: list[Sentence] = []

    def verdict(self, cited: Sequence[Sequence[Sentence]]) -> Verdict:
        self._citations = [self._searched(citation) for citation in cited if citation]
        own = {sentence for citation in self._citations for sentence in citation}
        if self._overlap(own) * 4 < len(self._wanted) and len({sentence.source for sentence in own}) < 2:
            self._rematch(own)
        self._pool = list(dict.fromkeys(sentence for citation in self._citations for sentence in citation))
        needed: list[Support] = []
        problems: list[str] = []
        is_pinned = False
        for claim in self._claims:
            if len(problems) == MOST_PROBLEMS:
                break
            if found := support(claim, self._pool) or self._elsewhere(claim):
                needed += [found] if all(found) and not self._is_speaker(claim) else []
                is_pinned |= claim.is_telling and all(found)
                problems += self._misuses(claim, found)
            elif self._is_wrong(claim, is_cited=bool(own)):
                problems.append(f"{_shown(claim)} is not in the {'cited lines' if own else 'source'}")
        if not problems and own.intersection(self._pool):  # a match by words is no ground for blaming a speaker
            problems += self._miscredits()
        # In "`setting`: why it matters", the words after the colon are about that line, and point at no other.
        subject = next((each.text for each in self._claims if self._finding.text.startswith(f"{each.text}:")), "")
        wanted = (is_pinned and key_terms(subject)) or self._wanted
        chosen = narrowed(self._citations, wanted, needed, self._named, is_pinned=is_pinned)
        return Verdict(chosen, own.intersection(chosen), problems)

    def _searched(self, citation: Sequence[Sentence]) -> list[Sentence]:
        if len(citation) <= WIDEST:
            return list(citation)
        first, last = citation[0], citation[-1]
        leads = self._corpus.leads(self._wanted)
        inside = [each for each in leads if each.source is first.source and first.number <= each.number <= last.number]
        return [near for each in inside for near in self._corpus.around(each, NEARBY)] or list(citation[:WIDEST])

    def _rematch(self, own: set[Sentence]) -> None:
        """Cite a finding that has no citation, or whose words are plainly somewhere else."""
        found = match(self._finding.text, self._wanted, self._named, self._corpus)
        is_better = self._overlap(found) == self._overlap([*found, *own]) >= max(0.7 * len(self._wanted), 2)
        if found and (not own or is_better):
            self._citations = [found]

    def _elsewhere(self, claim: Claim) -> Support:
        """Support that the citations miss, which then joins them."""
        if self._is_speaker(claim) or not (self._pool or claim.is_telling or claim.is_distinct):
            return []
        rivals = [each for each in self._pool if claim.kind != "quotation" and rival(claim, each, self._claims)]
        to_beat = max((self._overlap([each], key_terms(claim.text)) for each in rivals), default=0)
        if options := ([] if to_beat else self._nearby(claim)) or self._far_off(claim, to_beat):
            best = max(options, key=self._overlap)
            if not self._overlap(self._pool):  # then the citation was simply wrong
                self._citations, self._pool = [], []
            self._citations.append(best)
            self._pool += best
        return options

    def _nearby(self, claim: Claim) -> Support:
        edges = (each for citation in self._citations[:10] for each in (citation[0], citation[-1]))
        options = support(claim, [near for each in edges for near in self._corpus.around(each, NEARBY)])
        own = key_terms(claim.text)
        if claim.kind == "date":  # the "tomorrow" of another matter is no support
            return [each for each in options if DATE.search(each[0].text) or self._overlap(each, own)]
        return [each for each in options if not claim.figure or claim.is_distinct or self._overlap(each, own)]

    def _far_off(self, claim: Claim, to_beat: int) -> Support:
        """A value that merely occurs somewhere is no support: its sentence must share words with the finding."""
        own = key_terms(claim.text) or list(terms(claim.text))
        least = 0 if claim.is_telling else 1 if claim.is_distinct or len(self._wanted) < 5 else 2
        leads = dict.fromkeys(self._corpus.leads(own)[:10] + self._corpus.leads(self._wanted)[:10])
        reach = len(claim.text) * 2 if claim.kind == "quotation" else 0
        options = (option for lead in leads for option in support(claim, self._corpus.around(lead, reach)))
        return [each for each in options if self._overlap(each, own) >= max(least, to_beat + bool(to_beat))]

    def _misuses(self, claim: Claim, found: Support) -> Iterator[str]:
        """What is wrong with a claim though the cited lines have it."""
        if is_misplaced(claim, self._pool, self._claims):
            yield f"the cited lines have another figure where this has {_shown(claim)}"
        said = [sentence for option in found for sentence in option] if claim.kind == "quotation" else []
        if said and (who := miscredited_quotation(self._finding, said, self._speakers)):
            yield f"{_shown(claim)} was said by {who}"

    def _is_wrong(self, claim: Claim, *, is_cited: bool) -> bool:
        """Whether a claim with no support is worth a flag. A writer may count, abbreviate and call things by name."""
        if claim.kind == "quotation":
            return is_cited or len(claim.text.split()) > 2 or not claim.text.isascii()
        if self._is_speaker(claim):
            return False
        has_rival = any(self._overlap([each]) >= 2 and rival(claim, each, self._claims) for each in self._pool)
        if is_cited and self._may_be_in_other_words(claim):
            most = max(self._overlap([each]) for each in self._pool)
            return all(rival(claim, each, self._claims) for each in self._pool if self._overlap([each]) * 2 >= most)
        if claim.kind == "identifier" and re.fullmatch(r"[A-Za-z]+\d+", claim.text):  # a name such as IPv6 or S3
            stem = claim.text.rstrip(digits)
            return any(re.search(rf"(?i)\b{stem}\d", each.text) for each in self._pool)
        if figure := claim.figure:
            if not is_cited:
                is_amount = figure.unit in {*CURRENCIES, "%"}
                return (is_amount or has_rival) and not any(map(figure.agrees_with, self._corpus.figures))
            is_count = figure.is_spelled and not figure.unit and figure.values[0] <= 12
            # A writer counts what the source only lists, but then the finding lists it too, or cites it all over.
            listed = 1 + self._finding.text.count(",") + self._finding.text.count(" and ")
            return has_rival or not is_count or figure.values[0] > max(listed, len(self._citations), 3)
        if claim.kind == "name":
            uses = self._corpus.holding(next(terms(claim.text), ""))
            if claim.text.rstrip("s").isupper() or uses:
                is_proper = all(claim.text.lower() not in each.text for each in uses)
                return is_cited and has_rival and is_proper
            # Whoever weighs a risk names the products involved, which the source may not.
            return has_rival or (is_cited and (claim.is_actor or self._finding.kind != "risk"))
        return is_cited

    def _may_be_in_other_words(self, claim: Claim) -> bool:
        """fga reads "ten thousand" and "tomorrow" in English only. Nobody spells out 11,840."""
        if self._corpus.language in ("en", None):
            return False
        if not claim.figure:
            return claim.kind == "date"
        has_digits = any(not figure.is_spelled for each in self._pool for figure in each.figures)
        return not has_digits or len(re.sub(r"\D", "", claim.text).strip("0")) < 3

    def _is_speaker(self, claim: Claim) -> bool:
        return claim.kind == "name" and self._speakers.has_word(claim.text)

    def _miscredits(self) -> Iterator[str]:
        for name, meant, words, is_task in credits(self._finding, self._speakers):
            if who := real_speaker(meant, words, self._pool, self._speakers, is_task=is_task):
                yield f"the cited words are {who}'s, not {min(meant) if len(meant) == 1 else name}'s"

    def _overlap(self, sentences: Iterable[Sentence], without: Collection[str] = ()) -> int:
        shared = {term for sentence in sentences for term in sentence.terms.intersection(self._wanted)}
        return len(shared.difference(without))


def _shown(claim: Claim) -> str:
    return f"“{shorten(claim.text, 60)}”" if claim.kind == "quotation" else shorten(claim.text, 60)
