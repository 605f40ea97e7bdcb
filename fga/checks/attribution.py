"""Check who said it: a finding that credits a speaker must cite that speaker's words."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fga.checks.claims import QUOTATION, REPORTS
from fga.checks.sentences import Sentence
from fga.replies.finding import Finding
from fga.search import key_terms
from fga.text import regex
from fga.words import STOP_WORDS

_CREDITS = regex(rf"(?:\W? ?\([^()]{{0,40}}\))?(?: [a-z]+){{0,2}}? (?P<verb>{REPORTS}|will)\b|:")
_CLAUSE_END = regex(r"[.;](?: |$)")
_PROMISE = regex(
    r"\bI(?:['’]ll| will| can| shall| am going to|['’]m (?:going to|gonna))\b(?! (?:ask|need|leave|want)\b)"
)
_TITLES = frozenset(["mr", "ms", "mrs", "dr", "hon", "prof", "right", "minister", "user", "project", "chair"])


class Speakers:
    """Finds speakers in a text, by a full name or by a part of it that is nobody else's."""

    def __init__(self, names: Iterable[str]) -> None:
        self._meant: dict[str, set[str]] = {}
        for name in names:
            short = name.partition("(")[0].strip()
            parts = [part for part in re.findall(r"[^\W\d_]{3,}", short) if part.lower() not in _TITLES | STOP_WORDS]
            for form in (short, *parts):
                self._meant.setdefault(form, set()).add(name)
        self._words = {
            word.casefold() for names in self._meant.values() for name in names for word in re.findall(r"\w+", name)
        }
        forms = sorted((form for form in self._meant if form), key=len, reverse=True)
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, forms)) or '(?!)'})(?!\w)")

    def mentions(self, text: str) -> list[tuple[re.Match[str], set[str]]]:
        return [(found, self._meant[found[0]]) for found in self._pattern.finditer(text)]

    def named(self, text: str) -> set[str]:
        return {name for _, names in self.mentions(text) for name in names}

    def has_word(self, word: str) -> bool:
        return word.casefold() in self._words

    def without(self, text: str) -> str:
        return self._pattern.sub(" ", text)


def credits(finding: Finding, speakers: Speakers) -> Iterator[tuple[str, set[str], str, bool]]:
    """Each name that is credited, whom it may mean, the words credited, and whether those are a task."""
    if owners := speakers.named(finding.owner or ""):
        yield finding.owner or "", owners, finding.text, True
    unquoted = QUOTATION.sub(lambda quotation: " " * len(quotation[0]), finding.text)
    mentions = speakers.mentions(unquoted)
    verbs = ((name, meant, _CREDITS.match(unquoted, name.end())) for name, meant in mentions)
    credited = [(name, meant, verb) for name, meant, verb in verbs if verb]
    ends = [*(name.start() for name, _, _ in credited[1:]), len(unquoted)]
    for (name, meant, verb), end in zip(credited[:20], ends, strict=False):
        stop = _CLAUSE_END.search(unquoted, verb.end(), end)
        before = unquoted[max(name.start() - 60, 0) : name.start()]
        jointly = speakers.named(before) if before.endswith("and ") else set()
        yield name[0], meant | jointly, finding.text[verb.end() : stop.start() if stop else end], verb["verb"] == "will"


def real_speaker(
    meant: set[str], words: str, cited: Sequence[Sentence], speakers: Speakers, *, is_task: bool
) -> str | None:
    """Who says those words in the cited lines, if it is clearly someone else."""
    wanted = set(key_terms(speakers.without(words)))
    shared: dict[str | None, set[str]] = {}
    for sentence in cited:
        shared.setdefault(sentence.speaker, set()).update(sentence.terms & wanted)
    best = max(cited, key=lambda sentence: len(sentence.terms & wanted))
    own = max((len(shared.get(name, ())) for name in meant), default=0)
    theirs = len(best.terms & wanted)
    if not best.speaker or best.speaker in meant or meant & speakers.named(best.text):
        return None
    if is_task:  # anyone may hand out a task, so only another's own promise speaks against it
        return best.speaker if _PROMISE.search(best.text) and theirs >= 2 and own < theirs else None
    is_absent = not meant & {*shared, *speakers.named(" ".join(sentence.text for sentence in cited))}
    # An answer takes up the words of its question, so a question proves nothing.
    is_clear = theirs >= 2 and own * 2 + (theirs == 2) <= len(shared[best.speaker]) and not best.text.endswith("?")
    return best.speaker if (is_absent and theirs) or is_clear else None


def miscredited_quotation(finding: Finding, said: Sequence[Sentence], speakers: Speakers) -> str | None:
    """Who says a quotation, if the finding names other speakers only. `said` are all the sentences that hold it."""
    named = speakers.named(f"{finding.owner or ''} {QUOTATION.sub(' ', finding.text)}")
    voices = {sentence.speaker for sentence in said}
    words = " ".join(sentence.text for sentence in said)
    if not named or None in voices or named & (voices | speakers.named(words)):
        return None
    is_handed_out = finding.kind == "task" and not _PROMISE.search(words)
    is_signed = bool(re.search(r"[”\"] ?[(\u2013\u2014-]|According to", finding.text))
    return said[0].speaker if not is_handed_out and (is_signed or any(credits(finding, speakers))) else None
