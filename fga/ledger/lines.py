"""An item as lines of Markdown, and back. docs/ledger.md has the format."""

import re
from datetime import date

from fga.ledger.dates import full_date
from fga.ledger.items import Item, ItemKind, ItemStatus, Mention
from fga.replies.writing import literal
from fga.text import regex

ID = regex(r"(?<!\S)\\?\^([a-z0-9]{4,8})\b")
BULLET = regex(r"([ \t]*(?:[-*+]|\d+[.)])[ \t]+)(?:\\?\[([^\]]?)\\?\](?:[ \t]+|$))?(.*)")
_OWNER = regex(r"(\*\*|__)(.+?)(?::\1|\1:) *")
_DUE = regex(r"(?:^| )\(?\b[Dd]ue: *(?:(\d{4}-\d\d?-\d\d?)(?: \((.*)\))?\)?\.?(?!\S)|(.*?)\.?$)")
_DOUBT = regex(r" *([*_])\(doubtful: (.*)\)\1")
_MENTION = regex(r"(\d{4}-\d\d-\d\d) ?(.*?) ?(?:“([^“”]*)” \(`([^`]+)`([^`]*)\))?")
_ESCAPE = regex(r"\\([^\w\s]|_)|&#94;")
_STATUS: dict[str | None, ItemStatus] = {"x": "done", "X": "done", "-": "dropped"}


def item_line(item: Item) -> str:
    """Without its list marker."""
    words = [
        item.owner and f"**{_text(item.owner)}:**",
        _text(item.text),
        item.deadline and f"Due: {_text(item.deadline)}.",
    ]
    stated = " ".join(filter(None, words))
    is_dropped = item.status == "dropped"
    box = "[x]" if item.status == "done" or is_dropped else "[ ]"
    parts = [
        box if item.kind != "decision" or item.status == "done" else "",
        f"~~{stated}~~" if is_dropped else stated,
        item.doubt and f"*(doubtful: {_text(item.doubt)})*",
        f"^{item.id}",
    ]
    return " ".join(filter(None, parts))


def read_item(box: str | None, words: str, kind: ItemKind) -> Item:
    """Raises ValueError for a date that does not exist."""
    id, owner, due, due_date, doubt = "", None, None, None, None
    if found := ID.search(words):
        id, words = found[1], _without(found)
    if "doubtful" in words and (found := _DOUBT.search(words)):
        doubt, words = _plain(found[2]), _without(found)
    is_struck = words.startswith("~~")
    words = words.replace("~~", "") if is_struck else words
    if found := _OWNER.match(words):
        owner, words = _plain(found[2]), _without(found)
    if found := _DUE.search(words):
        due, words = _plain(found[2] or found[1] or found[3]) or None, _without(found)
        due_date = date(*map(int, found[1].split("-"))).isoformat() if found[1] else full_date(due or "") or None
    status = "dropped" if is_struck else _STATUS.get(box, "open")
    return Item(id, kind, _plain(words), owner, due, due_date, status, doubt)


def mention_line(mention: Mention) -> str:
    quote = _text(re.sub("[“”]", '"', mention.quote))
    evidence = f"“{quote}” (`{mention.source}`{mention.place.removeprefix(mention.source)})" if mention.source else ""
    return " ".join(filter(None, [mention.date, _text(mention.change), evidence]))


def read_mention(words: str) -> Mention | None:
    """None for a note of the user's."""
    if not (found := _MENTION.fullmatch(words.rstrip())):
        return None
    day, change, quote, source, rest = found.groups("")
    line = re.match(r":(\d{1,9})", rest)
    return Mention(day, _plain(change), source, source + rest, _plain(quote), int(line[1]) if line else 0)


def _text(text: str) -> str:
    """Nothing in it is live, or reads as an id, a date or a box."""
    return re.sub(r"\^|(?<=\b[Dd]ue):|^\[", lambda sign: "&#94;" if sign[0] == "^" else f"\\{sign[0]}", literal(text))


def _plain(markdown: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[1] or "^", markdown)


def _without(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()].rstrip()} {found.string[found.end() :].lstrip()}".strip()
