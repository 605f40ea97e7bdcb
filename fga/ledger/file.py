"""The ledger's file. It is the user's, so fga changes only the lines that it must."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fga.errors import InputError
from fga.folders import state_folder, write_atomically
from fga.ledger import lines
from fga.ledger.items import Item, ItemKind, Mention, new_id
from fga.readers.decoding import decode
from fga.text import digest, regex

_SECTIONS: dict[ItemKind, str] = {"task": "Tasks", "question": "Open questions", "decision": "Decisions"}
_DOCUMENTS = "Documents"
_HEADING = regex(r"(#{1,6})[ \t]+(.*?)[ #]*")
_DOCUMENT = regex(r"(\d{4}-\d\d-\d\d) `(.*)` <!-- (\w{12})((?: \w+)*) -->")
_NOT_MARKDOWN = regex(r"(?ms)\A---\n.*?^---$|^ *(```|~~~).*?^ *\1|^<!--.*?-->")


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
            self._added[_SECTIONS[item.kind]] += [f"- {lines.item_line(item)}", *_history(item.evidence, "- ")]
            return
        if lines.item_line(item) != lines.item_line(entry.item):
            for row in entry.rows:  # a line that is NUL is left out of the file, so that rows keep their numbers
                self._lines[row] = "\0" if row > entry.rows.start else entry.marker + lines.item_line(item)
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
            bullet = lines.BULLET.match(line)
            if entry and line[:1].isspace() and line.strip() and not (bullet and lines.ID.search(line)):
                entry.end = self._ends[section] = row
                if bullet and (mention := lines.read_mention(bullet[3])):
                    entry.item = replace(entry.item, evidence=(*entry.item.evidence, mention))
            elif bullet and (known := _DOCUMENT.match(bullet[3])):
                self.documents.append(Minutes(known[1], known[2], known[3], tuple(known[4].split())))
                self._ends[_DOCUMENTS] = row
            elif bullet and bullet[3] and (section in kinds or bullet[2] is not None or lines.ID.search(line)):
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
        while not lines.ID.search(visible[last]):  # the id may be on a later line, if an editor has wrapped this one
            last += 1
            if last == len(visible) or not visible[last].strip() or lines.BULLET.match(visible[last]):
                last = row
                break
        try:
            item = lines.read_item(bullet[2], " ".join([bullet[3], *map(str.strip, visible[row + 1 : last + 1])]), kind)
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
    return [f"{' ' * len(marker.expandtabs(4))}- {lines.mention_line(each)}" for each in mentions]
