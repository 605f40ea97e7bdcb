"""Find one finding's evidence, and what the rules are sure is wrong with it."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

from fga.checks.claims import Claim, Support, stating, support, without_fix
from fga.checks.corpus import CLOSE, Corpus, Sentence, covering
from fga.checks.figures import figures
from fga.checks.wording import unspelled
from fga.replies.finding import Finding
from fga.text.dates import DATE
from fga.text.terms import key_terms, terms

WIDEST = 300
"""Sentences in one citation beyond which it is searched, not read."""
SHORT = 900
"""Characters up to which a citation stays whole: a passage of prose, with some to spare."""
FEW = 8
"""The same in sentences, for a list or a block of settings. An exchange in speech needs all its short turns."""
MOST = 3
"""Further sentences that are chosen for their words alone."""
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


class Inquiry:
    """The work on one finding. `missing` has its claims that the source does not bear out."""

    def __init__(
        self, finding: Finding, claims: Sequence[Claim], cited: Iterable[Sequence[Sentence]], corpus: Corpus
    ) -> None:
        self._claims, self._corpus = claims, corpus
        capitals = key_terms(
            " ".join(word for word in f"{finding.owner or ''} {finding.text}".split() if not word.islower())
        )
        self._speakers = {name for name, own in corpus.speakers.items() if not set(own).isdisjoint(capitals)}
        words = key_terms(unspelled(f"{without_fix(finding)} {finding.due or ''}"))
        names = set(key_terms(" ".join(self._speakers)))
        self._wanted = [term for term in words if term not in _NARRATION and term not in names] or words
        self._citations = [self._searched(citation) for citation in cited if citation]
        self.cited = set(chain(*self._citations))
        self._found: list[Sentence] = []
        """The sentences that hold its claims."""
        self._is_pinned = False
        self.missing: list[Claim] = []
        if self._overlap(self.cited) * 4 < len(self._wanted) and len({each.source for each in self.cited}) < 2:
            self._rematch(finding.text)
        for claim in claims:
            if len(self.missing) < MOST_PROBLEMS:
                self._look_for(claim)

    def evidence(self, pointed: Sequence[Sentence], *, shares_citations: bool) -> list[Sentence]:
        """A short citation stays whole, unless a model's check has `pointed` at the lines in it that matter."""
        citations = self._citations
        if shares_citations:
            citations = [] if pointed or not citations else [max(citations, key=self._overlap)]
        chosen = [*pointed, *self._found]
        if self._is_pinned and self._overlap(self._found) >= self._overlap(chain(*citations)):
            return chosen  # the rest has no word of the finding, which is its quotation
        for citation in citations:
            is_short = citation[-1].end - citation[0].start <= SHORT and (len(citation) <= FEW or citation[0].speaker)
            if not set(pointed).isdisjoint(citation):
                chosen += self._narrowed(citation, chosen, least=3)
            elif citation[0] in self.cited and is_short:
                chosen += citation
            elif not pointed:
                chosen += self._narrowed(citation, chosen, least=3 if self._is_pinned else 1)
        return chosen

    def _searched(self, citation: Sequence[Sentence]) -> list[Sentence]:
        if len(citation) <= WIDEST:
            return list(citation)
        first, last = citation[0], citation[-1]
        leads = self._corpus.leads(self._wanted)
        inside = [each for each in leads if each.source is first.source and first.number <= each.number <= last.number]
        return [near for each in inside for near in self._corpus.around(each, CLOSE)] or list(citation[:WIDEST])

    def _narrowed(self, citation: Sequence[Sentence], found: Collection[Sentence], *, least: int) -> Sequence[Sentence]:
        """Those `found`, and any that add at `least` so many words. Too many are a small fault, the wrong ones not."""
        chosen = [each for each in citation if each in found] or list(islice(covering(citation, set(self._wanted)), 1))
        missing = set(self._wanted).difference(*(each.terms for each in chosen))
        chosen += islice(covering(citation, missing, least), MOST)
        # A request is accepted by what follows it, so that is kept if the speaker whom the finding names has no line.
        is_unanswered = self._speakers and self._speakers.isdisjoint(each.speaker for each in chosen)
        kept = {each.number + after for each in chosen for after in range(4 if is_unanswered else 1 + each.is_heading)}
        return [each for each in citation if each.number in kept] or citation

    def _rematch(self, text: str) -> None:
        """Cite a finding that has no citation, or whose words are plainly somewhere else."""
        found = self._corpus.match(text, self._wanted, self._speakers)
        is_better = self._overlap(found) == self._overlap([*found, *self.cited]) >= max(0.7 * len(self._wanted), 2)
        if found and (not self.cited or is_better):
            self._citations = [found]

    def _look_for(self, claim: Claim) -> None:
        pool = list(dict.fromkeys(chain(*self._citations, self._found)))
        if options := support(claim, pool) or self._elsewhere(claim):
            best = max(options, key=self._overlap)
            if best and best[0] not in pool and not self._overlap(pool):  # the citation was simply wrong
                self._citations = []
            self._found += best
            self._is_pinned |= claim.is_telling and all(options)
        elif self._is_sure(claim, pool):
            self.missing.append(claim)

    def _elsewhere(self, claim: Claim) -> Support:
        """A value that merely occurs somewhere is no support: its sentence must share words with the finding."""
        own = key_terms(claim.text) or list(terms(claim.text))
        least = 0 if claim.is_telling else 1 if claim.is_distinct or len(self._wanted) < 5 else 2
        leads = dict.fromkeys(self._corpus.leads(own) + self._corpus.leads(self._wanted))
        reach = len(claim.text) * 2 if claim.kind == "quotation" else 0
        options = (option for lead in leads for option in stating(claim, self._corpus.around(lead, reach)))
        return [each for each in options if self._overlap(each, own) >= least]

    def _is_sure(self, claim: Claim, pool: Sequence[Sentence]) -> bool:
        """Whether a claim that was not found is wrong, and not merely said in other words or in another place."""
        if claim.kind == "quotation":  # a word or two in quotation marks may be the writer's own term
            return bool(self.cited) or claim.is_telling or not claim.text.isascii()
        if claim.kind != "identifier" and self._corpus.language not in ("en", None):  # "zweitausend" is not read
            return claim.is_exact or (
                bool(pool) and self._has_another(claim, max(pool, key=lambda each: self._overlap([each])))
            )
        return bool(self.cited) or not support(claim, self._corpus.with_values)

    def _has_another(self, claim: Claim, sentence: Sentence) -> bool:
        """Whether it has a date, or digits in the claim's unit, that the finding does not account for."""
        if not claim.figure:
            return bool(DATE.search(sentence.text))
        stated = (each for each in figures(DATE.sub("", sentence.text)) if each.unit == claim.figure.unit)
        return any(not any(own.figure and own.figure.agrees_with(each) for own in self._claims) for each in stated)

    def _overlap(self, sentences: Iterable[Sentence], without: Collection[str] = ()) -> int:
        shared = {term for sentence in sentences for term in sentence.terms.intersection(self._wanted)}
        return len(shared.difference(without))
