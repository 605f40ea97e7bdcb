"""An item, what documents have said of it, and how a new document moves a list of items on."""

from base64 import b32encode
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Literal, NamedTuple, Self

from fga.checks.figures import in_digits
from fga.text import digest, regex
from fga.text.terms import key_terms

ItemKind = Literal["task", "question", "decision"]
ItemStatus = Literal["open", "done", "dropped"]
_PARTICULAR = regex(r"\d+|\b(?:[Nn]ot?|[Nn]ever|[B-HJ-Z])\b|n['’]t\b")  # too slight to be key terms, yet telling


@dataclass(frozen=True)
class Mention:
    """One line of an item's history. One that the user made has no source."""

    date: str
    change: str = ""
    """What became of the item, such as `added` or `done: The gutter is clear.`"""
    source: str = ""
    place: str = ""
    quote: str = ""
    line: int = 0
    """In the source, where that is known."""


@dataclass(frozen=True)
class Item:
    """Its fields are the JSON of `fga tasks`."""

    id: str
    kind: ItemKind
    text: str
    owner: str | None = None
    due: str | None = None
    """In the source's words."""
    due_date: str | None = None
    status: ItemStatus = "open"
    doubt: str | None = None
    """Why the check flagged the finding that it came from."""
    evidence: tuple[Mention, ...] = ()
    documents_since: int = 0
    """How many of the ledger's documents are later than the last one in which it came up."""

    @property
    def deadline(self) -> str:
        """Such as `2026-03-06 (Friday)`."""
        if self.due_date and self.due and self.due != self.due_date:
            return f"{self.due_date} ({self.due})"
        return self.due_date or self.due or ""

    def through(self, change: Callable[[str], str]) -> Self:
        """With `change` applied to all its words, as for masking."""
        names = "text", "owner", "due", "doubt"
        words: dict[str, Any] = {name: change(text) for name in names if (text := getattr(self, name))}
        evidence = tuple(replace(each, change=change(each.change), quote=change(each.quote)) for each in self.evidence)
        return replace(self, evidence=evidence, **words)

    def __str__(self) -> str:
        details = ", ".join(filter(None, [self.owner, self.deadline and f"due {self.deadline}"]))
        return f"{self.text} ({details})" if details else self.text


class News(NamedTuple):
    """What one document says of one item."""

    before: Item | None
    """As the model was shown it, or None if the report takes it for new."""
    after: Item
    """With this document's evidence alone."""


def advance(
    items: Iterable[Item], news: Iterable[News], deleted: Collection[str] = (), *, in_order: bool = False
) -> list[Item]:
    """The items that a document adds or speaks of, as they now stand. Unless `in_order`, dates say what is later."""
    current = {item.id: item for item in items}
    earlier, touched = set(current), dict[str, Item]()
    for before, after in sorted(news, key=lambda each: not each.before):
        if before:
            known = current.get(before.id)
        elif known := next((each for each in current.values() if _is_same(each, after, each.id in earlier)), None):
            before, after = known, _repeated(known, after)
        elif (id := new_id(after, current)) not in deleted:
            current[id] = touched[id] = replace(after, id=id)
        if before and known and known.id not in touched:
            if not in_order and _last_date(after) < _last_date(known):  # it undoes nothing that a later one has said
                said = tuple(replace(each, change="mentioned") for each in after.evidence[:1])
                after = replace(before, evidence=said)
            current[known.id] = touched[known.id] = _merged(known, before, after)
    return list(touched.values())


def new_id(item: Item, taken: Collection[str]) -> str:
    """It follows from the source's words, so an item that the user deleted is known again whatever a model calls it."""
    basis = item.evidence[0].quote if item.evidence and item.evidence[0].quote else item.text
    ids = (b32encode(bytes.fromhex(digest(item.kind, basis, attempt)))[:4].decode().lower() for attempt in count())
    return next(each for each in ids if each not in taken and each[0].isalpha() and not each.isalpha())


def _merged(known: Item, before: Item, after: Item) -> Item:
    """The user's edits since `before` was read stay."""
    changes: dict[str, Any] = {}
    for names in (("text",), ("owner",), ("due", "due_date"), ("status",), ("doubt",)):
        if all(getattr(known, name) == getattr(before, name) for name in names):
            changes |= {name: getattr(after, name) for name in names}
    return replace(known, evidence=(*known.evidence, *after.evidence), **changes)


def _is_same(known: Item, new: Item, is_earlier: bool) -> bool:
    """The model leaves out what is listed already, and this catches its lapses. In doubt, both are kept."""
    may_recur = known.status != "open" and _last_date(new) > _last_date(known)
    may_be_reworded = is_earlier and not may_recur and new.due_date in (None, known.due_date)
    if known.kind != new.kind or not _includes(known.text, new.text, least=0.5 if may_be_reworded else 1):
        return False
    ours, theirs = (set(_PARTICULAR.findall(f"{each.text} {in_digits(each.text)}")) for each in (known, new))
    if ours != theirs or not _includes(known.owner or "", new.owner or "", least=0):
        return False
    closed_by_document = any(each.source and each.change.startswith(known.status) for each in known.evidence)
    is_due_later = (new.due_date or "") > (known.due_date or "")
    return not (may_recur and new.status == "open" and (closed_by_document or is_due_later))


def _includes(one: str, other: str, *, least: float) -> bool:
    """Whether the longer has all the words of the shorter, and those are at least this share of it."""
    fewer, more = sorted((set(key_terms(each) or each.split()) for each in (one, other)), key=len)
    return fewer <= more and len(fewer) >= least * len(more)


def _repeated(known: Item, new: Item) -> Item:
    """A finding that repeats an open item may close it or move its date, unless it is in doubt."""
    evidence = tuple(replace(each, change=f"mentioned: {new}") for each in new.evidence[:1])
    if new.doubt or known.status != "open":
        return replace(known, evidence=evidence)
    dated = replace(known, due=new.due, due_date=new.due_date) if new.due_date else known
    return replace(dated, owner=known.owner or new.owner, status=new.status, doubt=None, evidence=evidence)


def _last_date(item: Item) -> str:
    return max((each.date for each in item.evidence if each.source), default="")
