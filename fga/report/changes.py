"""What became of the items that were carried over. The model gives verdicts; an item without one stays as it was."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fga.checks.sentences import sentences_of
from fga.replies import Finding, Places
from fga.replies.places import BRACKETED
from fga.replies.writing import citation, literal
from fga.sources import Source, Span
from fga.store.schema import Carried
from fga.text import regex, shorten
from fga.text.ranker import Index
from fga.text.terms import key_terms

_VERDICT = regex(
    r"^\W*C(\d{1,6})\b[^\w\n]*(?:\(.{0,80}?\)\W*)?(done|changed|dropped|open)\b[*_]*\W?\s*(.*)", re.I | re.M
)
_REMARK = regex(r" (?:Was|Now|See): ")
_HEADINGS = {"done": "Done", "changed": "Changed", "dropped": "Changed", "open": "Still open"}
_ORDER = ("Done", "Changed", "Still open", "Not mentioned", "Carried over")
_LEADS = {"task": "[ ] ", "question": "Open: ", "decision": "Decided: "}
_CLOSED = {"task": "[x] ", "question": "Answered: "}


@dataclass(frozen=True)
class _Verdict:
    word: str
    markdown: str


def changes(items: Sequence[Carried], output: str | None, later: Source) -> str:
    """As Markdown, by outcome. With no `output` of a model, each item gets the line that matches it best."""
    sections: dict[str, list[str]] = {heading: [] for heading in _ORDER}
    if output is None:
        sections["Carried over"] = list(_with_matches(items, later))
    else:
        verdicts = _verdicts(output, Places([later]))
        for number, item in enumerate(items, 1):
            heading, line = _outcome(item, verdicts.get(number))
            sections[heading].append(line)
    lists = (
        f"## {heading}\n\n" + "\n".join(f"- {line}" for line in lines) for heading, lines in sections.items() if lines
    )
    return "\n\n".join(lists)


def own_words(finding: Finding) -> str:
    """An item without this week's remark on it, so that it does not grow from week to week."""
    return _REMARK.split(finding.text)[0]


def _verdicts(output: str, later: Places) -> dict[int, _Verdict]:
    """Only one that cites the later document counts, so that nothing is closed without evidence."""
    return {
        int(number): _Verdict(word.lower(), markdown)
        for number, word, markdown in _VERDICT.findall(output)
        if any(map(later.place_in, BRACKETED.findall(markdown)))
    }


def _outcome(item: Carried, verdict: _Verdict | None) -> tuple[str, str]:
    lead = _LEADS[item.kind]
    if not verdict:
        return "Not mentioned", f"{lead}{_stated(item)} {_cited(item)}"
    word = "open" if (item.kind, verdict.word) == ("decision", "done") else verdict.word
    if word == "changed":
        owner = "" if verdict.markdown.startswith("**") else _owner(item)
        due = "" if "Due:" in verdict.markdown else _due(item)
        before = ", ".join(filter(None, [item.owner, item.due and f"due {item.due}"]))
        was = literal(item.text + (f" ({before})" if before else ""))
        return _HEADINGS[word], f"{lead}{owner}{verdict.markdown}{due} Was: {was} {_cited(item)}"
    if word != "open":
        lead = _CLOSED[item.kind] if word == "done" or item.kind == "task" else "Dropped: "
    now = "Now: dropped." if (word, item.kind) == ("dropped", "task") else "Now:"
    return _HEADINGS[word], f"{lead}{_stated(item)} {_cited(item)} {now} {verdict.markdown}"


def _with_matches(items: Sequence[Carried], later: Source) -> Iterator[str]:
    sentences = sentences_of(later)
    index = Index(sentence.text for sentence in sentences)
    for item in items:
        wanted = set(key_terms(item.text))
        best = (sentences[position] for position in index.best(item.text, 3))
        match = next((each for each in best if len(wanted.intersection(key_terms(each.text))) >= 2), None)
        yield f"{_LEADS[item.kind]}{_stated(item)} {_cited(item)}{_beside(match) if match else ''}"


def _beside(line: Span) -> str:
    words = shorten(re.sub("[“”]", '"', line.text), 200)
    return f" See: “{literal(words)}” {citation(line.place)}"


def _stated(item: Carried) -> str:
    return f"{_owner(item)}{literal(item.text)}{_due(item)}"


def _owner(item: Carried) -> str:
    return f"**{literal(item.owner)}:** " if item.owner else ""


def _due(item: Carried) -> str:
    return f" Due: {literal(item.due)}." if item.due else ""


def _cited(item: Carried) -> str:
    return " ".join(map(citation, item.places))
