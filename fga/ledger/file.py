"""The ledger's file, in the format of docs/ledger.md. It is the user's, so fga changes only the lines that it must."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from fga.errors import InputError
from fga.folders import state_folder, write_atomically
from fga.ledger.dates import full_date
from fga.ledger.items import Item, ItemKind, ItemStatus, Mention, new_id
from fga.readers.decoding import decode
from fga.replies.writing import literal
from fga.text import digest, regex

_ID = regex(r"(?<!\S)\\?\^([a-z0-9]{4,8})\b")
BULLET = regex(r"([ \t]*(?:[-*+]|\d+[.)])[ \t]+)(?:\\?\[([^\]]?)\\?\](?:[ \t]+|$))?(.*)")
_OWNER = regex(r"(\*\*|__)(.+?)(?::\1|\1:) *")
_DUE = regex(r"(?:^| )\(?\b[Dd]ue: *(?:(\d{4}-\d\d?-\d\d?)(?: \((.*)\))?\)?\.?(?!\S)|(.*?)\.?$)")
_DOUBT = regex(r" *([*_])\(doubtful: (.*)\)\1")
_MENTION = regex(r"(\d{4}-\d\d-\d\d) ?(.*?) ?(?:“([^“”]*)” \(`([^`]+)`([^`]*)\))?")
_ESCAPE = regex(r"\\([^\w\s]|_)|&#94;")
_STATUS: dict[str | None, ItemStatus] = {"x": "done", "X": "done", "-": "dropped"}
_SECTIONS: dict[ItemKind, str] = {"task": "Tasks", "question": "Open questions", "decision": "Decisions"}
_DOCUMENTS = "Documents"
_HEADING = regex(r"(#{1,6})[ \t]+(.*?)[ #]*")
_DOCUMENT = regex(r"(\d{4}-\d\d-\d\d) `(.*)` <!-- (\w{12})((?: \w+)*) -->")
_NOT_MARKDOWN = regex(r"(?ms)\A---\n.*?^---$|^ *(```|~~~).*?^ *\1|^<!--.*?-->")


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
    if found := _ID.search(words):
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


def _mention_line(mention: Mention) -> str:
    quote = _text(re.sub("[“”]", '"', mention.quote))
    evidence = f"“{quote}” (`{mention.source}`{mention.place.removeprefix(mention.source)})" if mention.source else ""
    return " ".join(filter(None, [mention.date, _text(mention.change), evidence]))


def _read_mention(words: str) -> Mention | None:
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


class Minutes(NamedTuple):
    """A document that the ledger has taken in."""

    date: str
    name: str
    key: str
    ids: tuple[str, ...] = ()
    """The items that came up in it."""


@dataclass
class _Entry:
    item: Item
    marker: str
    rows: range
    """Those of the item's own line, which an editor may have wrapped."""
    end: int
    """The last row of what is indented under it."""


class Ledger:
    def __init__(self, path: Path) -> None:
        """A file that is not there is an empty ledger."""
        self.path = path
        if path.is_dir() or path.suffix.lower() not in (".md", ".markdown", ".txt"):
            raise InputError(f"{path} cannot be a ledger.", "Name a Markdown file, such as team.md.")
        text = decode(path.read_bytes(), str(path))[0].removeprefix("\ufeff") if path.exists() else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        text = re.sub(r"\r\n?", "\n", text).rstrip("\n") or f"# {path.stem}"
        self._lines = text.split("\n")
        self._entries: dict[str, _Entry] = {}
        self._ends: dict[str, int] = {}
        """For each of fga's sections, the row after which a new line goes."""
        self._added: defaultdict[str, list[str]] = defaultdict(list)
        self.documents: list[Minutes] = []
        self._read(_NOT_MARKDOWN.sub(lambda block: "\n" * block[0].count("\n"), text).split("\n"))

    @property
    def items(self) -> list[Item]:
        dated = sorted(self.documents, key=lambda each: each.date)
        since = {id: len(dated) - number for number, each in enumerate(dated, 1) for id in each.ids}
        items = (entry.item for entry in self._entries.values())
        return [replace(each, documents_since=since[each.id]) if since.get(each.id) else each for each in items]

    def line_of(self, id: str) -> int:
        return self._entries[id].rows.start + 1

    def put(self, item: Item) -> None:
        """Add an item, or change the one that has its id. Its history only grows."""
        if not (entry := self._entries.get(item.id)):
            self._added[_SECTIONS[item.kind]] += [f"- {item_line(item)}", *_history(item.evidence, "- ")]
            return
        if (line := item_line(item)) != item_line(entry.item):
            if item.text == entry.item.text and item.text in self._lines[entry.rows.start]:
                line = line.replace(_text(item.text), item.text, 1)  # the user's own Markdown stays live
            for row in entry.rows:  # a line that is NUL is left out of the file, so that rows keep their numbers
                self._lines[row] = "\0" if row > entry.rows.start else entry.marker + line
        news = _history(item.evidence[len(entry.item.evidence) :], entry.marker)
        self._lines[entry.end] = "\n".join([self._lines[entry.end], *news])

    def record(self, minutes: Minutes) -> None:
        """Items that the user has added count from this document on."""
        listed = {id for each in self.documents for id in each.ids}
        ids = "".join(f" {id}" for id in dict.fromkeys([*minutes.ids, *sorted(self._entries.keys() - listed)]))
        self._added[_DOCUMENTS].append(f"- {minutes.date} `{minutes.name}` <!-- {minutes.key}{ids} -->")

    def text(self) -> str:
        written = self._lines.copy()
        for title in (*_SECTIONS.values(), _DOCUMENTS):
            if title not in self._ends and (self._added[title] or not self.path.exists()):
                written.append("\n".join(["", f"## {title}", "", *self._added[title]]).rstrip())
            elif self._added[title]:
                row = self._ends[title]
                gap = [""] if _HEADING.fullmatch(self._lines[row]) else []
                written[row] = "\n".join([written[row], *gap, *self._added[title]])
        return re.sub("\n\0", "", "\n".join([*written, ""])).replace("\n", self._newline)

    def _read(self, visible: list[str]) -> None:
        titles = {title.lower(): title for title in (*_SECTIONS.values(), _DOCUMENTS)}
        kinds = {title: kind for kind, title in _SECTIONS.items()}
        section, level, entry = "", 0, None
        entries: list[_Entry] = []
        for row, line in enumerate(visible):
            if line.startswith(("<<<<<<< ", ">>>>>>> ")):
                raise self._fault(row, "has a merge conflict", "Keep one side, and remove the markers.")
            if line.startswith("#") and (heading := _HEADING.fullmatch(line)):
                entry = None
                if heading[2].lower() in titles or len(heading[1]) <= level:
                    section, level = titles.get(heading[2].lower(), ""), len(heading[1])
                    self._ends.setdefault(section, row)
                continue
            bullet = BULLET.match(line)
            is_below = line[:1].isspace() and line.strip() and not (bullet and _ID.search(line))
            mention = _read_mention(bullet[3]) if bullet and is_below else None
            if mention and (not entry or (entry.item.evidence and mention.change == "added")):
                entry = None  # the history of a line that was deleted
            elif entry and is_below:
                entry.end = self._ends[section] = row
                if mention:
                    entry.item = replace(entry.item, evidence=(*entry.item.evidence, mention))
            elif bullet and (known := _DOCUMENT.match(bullet[3])):
                self.documents.append(Minutes(known[1], known[2], known[3], tuple(known[4].split())))
                self._ends[_DOCUMENTS] = row
            elif bullet and bullet[3] and (section in kinds or bullet[2] is not None or _ID.search(line)):
                kind = kinds.get(section, "decision" if bullet[2] is None else "task")
                entries.append(entry := self._entry(visible, row, bullet, kind))
                self._ends[section] = entry.end
            elif line.strip() and not (entry and row in entry.rows):
                entry = None
        for each in sorted(entries, key=lambda each: not each.item.id):
            if each.item.id in self._entries:
                hint = f"Line {self.line_of(each.item.id)} has it too. Take it off one, which then gets a new id."
                raise self._fault(each.rows.start, f"repeats the id ^{each.item.id}", hint)
            if not each.item.id:
                each.item = replace(each.item, id=new_id(each.item, self._entries))
                self._lines[each.rows.start] = f"{self._lines[each.rows.start].rstrip()} ^{each.item.id}"
            self._entries[each.item.id] = each
        self._entries = {each.item.id: each for each in entries}

    def _entry(self, visible: list[str], row: int, bullet: re.Match[str], kind: ItemKind) -> _Entry:
        last = row
        while not _ID.search(visible[last]):  # the id may be on a later line, if an editor has wrapped this one
            last += 1
            if last == len(visible) or not visible[last].strip() or BULLET.match(visible[last]):
                last = row
                break
        try:
            item = read_item(bullet[2], " ".join([bullet[3], *map(str.strip, visible[row + 1 : last + 1])]), kind)
        except ValueError:
            raise self._fault(row, "has a due date that does not exist", "Write it as YYYY-MM-DD.") from None
        return _Entry(item, bullet[1], range(row, last + 1), last)

    def _fault(self, row: int, problem: str, hint: str) -> InputError:
        return InputError(f"{self.path}: line {row + 1} {problem}, so the ledger is left as it is.", hint)


@contextmanager
def editing(path: Path) -> Iterator[Ledger]:
    """Read the ledger afresh, and write it back whole or not at all. Other runs wait meanwhile."""
    from filelock import FileLock

    real = path.resolve()
    with FileLock(state_folder() / "ledgers" / f"{digest(os.fsencode(real).hex())[:16]}.lock"):
        ledger = Ledger(path)
        unchanged, mode = ledger.text(), real.stat().st_mode if real.exists() else None
        yield ledger
        if ledger.text() != unchanged:
            write_atomically(real, ledger.text().encode(), durable=True, private=mode is not None)
            if mode is not None:
                real.chmod(mode)


def _history(mentions: tuple[Mention, ...], marker: str) -> list[str]:
    return [f"{' ' * len(marker.expandtabs(4))}- {_mention_line(each)}" for each in mentions]
