"""What became of the items that were carried over. The model gives verdicts; an item without one stays as it was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from fga.agents import FOLLOW_UP
from fga.checks.checker import Checker
from fga.checks.corpus import covering
from fga.checks.verdicts import Review
from fga.ledger.dates import due_date
from fga.ledger.items import Item, Mention, News
from fga.replies import Document, Evidence, Finding, Places
from fga.replies.blocks import Block, Heading, Items, Paragraph, Run, Statement, plain
from fga.replies.parsing import joined
from fga.replies.places import BRACKETED
from fga.replies.writing import citation, literal
from fga.sources import Span
from fga.store.session.schema import Carried, State
from fga.text import plural, regex, shorten
from fga.text.terms import key_terms

_VERDICT = regex(r"(?im)^\W*C(\d{1,6})\b[^\w\n]*(?:\(.{0,80}?\)\W*)?(done|changed|dropped|open)\b[*_]*\W?\s*(.*)")
_HEADINGS = {"done": "Done", "changed": "Changed", "dropped": "Dropped", "open": "Still open"}
_LISTED = 10
"""Of the tasks and questions that did not come up. The rest are counted, so the page does not grow with the weeks."""
_QUOTED, _QUOTE_LENGTH = 3, 240


def changes(
    carried: Sequence[Carried], output: str | None, checker: Checker, state: State, numbers: Iterator[int]
) -> tuple[Document, list[News]]:
    """`output` is the model's, or None if no model has judged the items."""
    silent = "Not mentioned" if output is not None else "Not judged"
    sections: dict[str, list[Statement]] = {heading: [] for heading in (*_HEADINGS.values(), silent)}
    verdicts, news = _verdicts(output or "", checker), []
    for number, each in enumerate(carried, 1):
        item, earlier = each.item(number), [span for place in each.places for span in checker.places.spans_at(place)]
        word, reply = verdicts.get(number, ("", ""))
        word = "open" if (item.kind, word) == ("decision", "done") else word
        if word and (said := _checked(item, word, reply, each.places, checker, state.review)):
            word = "open" if said.standing == "flagged" else word
            after = _after(item, word, said, state.date)
            news.append(News(item, after))
            is_listed = item.kind != "decision" or word != "open" or said.standing == "flagged"
            sections[_HEADINGS[word] if is_listed else silent].append(_statement(item, earlier, after, said))
        else:
            sections[silent].append(_statement(item, earlier, item, None))

    quiet = sections[silent]
    sections[silent] = [each for each in quiet if each.finding and each.finding.kind != "decision"][:_LISTED]
    unlisted = [each for each in quiet if each not in sections[silent]]
    ids = (f"f{number}" for number in numbers)
    blocks: list[Block] = []
    for heading, statements in sections.items():
        numbered = (replace(each, finding=replace(each.finding, id=next(ids))) for each in statements if each.finding)
        items = tuple((Paragraph((each,)),) for each in numbered)
        blocks += [Heading(2, (Run("text", heading),)), Items(items)] if items else []
    findings = tuple(replace(each.finding, id=next(ids)) for each in unlisted if each.finding)
    if remark := " ".join(_remarks(findings, is_judged=output is not None)):
        blocks.append(Paragraph((Statement((Run("text", remark),)),)))
    return Document(tuple(blocks), findings), news


def new_items(statements: Sequence[Statement], checker: Checker, date: str) -> Iterator[News]:
    """A report's own tasks, questions and decisions. One that is flagged comes in open, and in doubt."""
    for each in statements:
        if (found := each.finding) and (found.kind == "task" or found.kind == "question" or found.kind == "decision"):
            doubt = found.flag or None
            is_done = found.status == "done" and not doubt
            evidence = mentions(_telling(each, checker), date, "done" if is_done else "added")
            item = Item("", found.kind, found.text, found.owner, found.due, due_date(found.due, date))
            yield News(None, replace(item, status="done" if is_done else "open", doubt=doubt, evidence=evidence))


def mentions(spans: Sequence[Span], date: str, change: str) -> tuple[Mention, ...]:
    def quote(span: Span) -> str:
        words = shorten(span.text, _QUOTE_LENGTH)
        return f"{span.speaker}: {words}" if span.speaker and not words.startswith(f"{span.speaker}:") else words

    found = (
        Mention(date, "" if number else change, span.source.name, span.place, quote(span), span.lines[0])
        for number, span in enumerate(spans)
    )
    return tuple(found) or (Mention(date, f"{change}, with no citation"),)


def _telling(statement: Statement, checker: Checker) -> tuple[Span, ...]:
    """Of its evidence, the few sentences that have most of its words, best first. An item carries them for good."""
    owner = statement.finding and statement.finding.owner
    wanted = set(key_terms(statement.words)).difference(key_terms(owner or ""))
    sentences = checker.sentences_in(statement.spans)
    return tuple(islice(covering(sentences, wanted), _QUOTED)) or tuple(sentences[:1])


def _verdicts(output: str, checker: Checker) -> dict[int, tuple[str, str]]:
    """Only one that cites the later document counts, so that nothing is closed without evidence."""
    later = Places(span.source for span in checker.own_text)
    return {
        int(number): (word.lower(), reply)
        for number, word, reply in _VERDICT.findall(output)
        if any(map(later.place_in, BRACKETED.findall(reply)))
    }


def _checked(
    item: Item, word: str, reply: str, places: Sequence[str], checker: Checker, review: Review | None
) -> Statement | None:
    """A verdict may repeat figures from the item's own lines, but its evidence is in the later document alone."""
    reply = reply.replace(f"Due: {item.due_date}", "")
    markdown = f"## Now {word}: {literal(str(item))}\n\n- {'[ ] ' if item.kind == 'task' else ''}{reply}"
    own = checker.read(markdown, FOLLOW_UP, checker.own_text, review=review).statements
    judged = checker.read(" ".join([markdown, *map(citation, places)]), FOLLOW_UP, review=review).statements
    return replace(judged[0], spans=_telling(own[0], checker)) if own and own[0].finding and own[0].spans else None


def _after(item: Item, word: str, said: Statement, date: str) -> Item:
    assert said.finding
    found, remark = said.finding, plain(said.line)
    if said.standing == "flagged":
        return replace(item, evidence=mentions(said.spans[:1], date, f"mentioned, in doubt: {remark}"))
    if word == "changed":
        is_moved = found.due not in (None, item.due) or (found.due and item.due_date)
        item = replace(item, evidence=mentions(said.spans, date, f"changed. Was: {item}"), doubt=None)
        item = replace(item, due=found.due, due_date=due_date(found.due, date)) if is_moved else item
        return replace(item, text=found.text, owner=found.owner or item.owner)
    if word == "open" and item.kind == "decision":  # it comes up at most meetings, which is no history
        return item
    if word == "open":
        return replace(item, evidence=mentions(said.spans[:1], date, f"mentioned: {remark}"))
    evidence = mentions(said.spans[:1], date, f"{word}: {remark}")
    return replace(item, status="done" if word == "done" else "dropped", doubt=None, evidence=evidence)


def _statement(before: Item, earlier: Sequence[Span], after: Item, said: Statement | None) -> Statement:
    """The item as it now stands, with the evidence of both documents."""
    later = said.spans if said else ()
    is_changed = str(after) != str(before)
    verb = "Replaces" if before.kind == "decision" else "Was"
    remark = "" if not said else f" {verb}: {before}" if is_changed else f" Now: {plain(said.line)}"
    first, second = (later, earlier) if is_changed else (earlier, later)
    line = (*_stated(after), *_cited(first), Run("text", remark), *_cited(second))
    doubts = (after.doubt,) if after.doubt else ()
    found = said.finding if said and said.finding else Finding("", FOLLOW_UP, after.kind, "", check="ok")
    spans = (*first, *second)
    finding = replace(
        found,
        kind=after.kind,
        text=after.text + remark,
        owner=after.owner,
        due=after.due,
        due_date=after.due_date,
        status="done" if after.status != "open" else None if after.kind == "decision" else "open",
        severity=None,
        evidence=tuple(map(Evidence.at, spans)),
        places=tuple(dict.fromkeys(span.place for span in spans)),
        problems=found.problems + doubts,
        check="flagged" if found.problems or doubts else "ok" if spans else "uncited",
    )
    statement = replace(said or Statement(()), line=joined(line), finding=finding, spans=spans)
    return replace(statement, standing="flagged") if finding.problems else statement


def _stated(item: Item) -> Iterator[Run]:
    if item.status == "dropped":
        yield Run("text", "Dropped: ")
    elif item.kind == "task":
        yield Run("box", "x" if item.status == "done" else " ")
    else:
        yield Run(
            "text", "Decided: " if item.kind == "decision" else "Open: " if item.status == "open" else "Answered: "
        )
    if item.owner:
        yield from (Run("open", "**"), Run("text", f"{item.owner}:"), Run("close", "**"), Run("text", " "))
    yield Run("text", f"{item.text} Due: {item.deadline}." if item.deadline else item.text)


def _cited(spans: Sequence[Span]) -> list[Run]:
    return [Run("citation", place) for place in dict.fromkeys(span.place for span in spans)]


def _remarks(unlisted: Sequence[Finding], *, is_judged: bool) -> Iterator[str]:
    if not is_judged:
        yield "No model has judged the earlier items against this document, so they stay as they were."
    decisions = sum(each.kind == "decision" for each in unlisted)
    counts = {"more open item": len(unlisted) - decisions, "earlier decision": decisions}
    if counted := " and ".join(plural(number, name) for name, number in counts.items() if number):
        yield f"Unchanged, and not listed: {counted}."
