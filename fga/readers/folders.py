"""Find the documents among the files and folders that a user names."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from fga.errors import InputError
from fga.readers import EmptyError, read
from fga.sources.source import Source
from fga.text import digest, plural, slug

_HIDDEN = {"thumbs.db", "desktop.ini"}
_PICTURES = {".avif", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"}
_LONGEST_EMPTY_NOTE = 1024
"""In bytes. A note may have a template's comments, and still no text."""


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """Unique in its batch, and what its citations say."""
    folder: str
    leads_outside: bool = False
    """Whether it is a link that was found in a folder, and whose target is in none that the user named."""

    def read(self, encoding: str | None, *, every_line: bool, alone: bool = False) -> Source:
        if self.leads_outside:
            raise InputError(f"{self.path} is a link to something outside the folder.", "To have it read, name it.")
        return read(self.path, encoding, self.name, every_line=every_line, alone=alone)


def find(
    inputs: Sequence[Path], excluded: Iterable[Path], is_output: Callable[[Path], bool], say: Callable[[str], None]
) -> list[InputFile]:
    """The files named, and the documents in the folders named. It says what it passed over, other than fga's own."""
    skip = {path.resolve() for path in excluded}
    found: dict[Path, tuple[Path, int]] = {}
    passed_over: dict[Path, str] = {}
    for given in inputs:
        for path in _walk(given, skip) if given.is_dir() else [given]:
            if is_output(path):
                continue
            if path != given and (kind := _no_document(path)):
                passed_over[path.resolve()] = kind
            else:
                found.setdefault(path.resolve(), (path, max(1, len(path.relative_to(given).parts))))
    kinds = Counter(kind for path, kind in passed_over.items() if path not in found)
    notice = f"Passed over {', '.join(plural(kinds[kind], kind) for kind in sorted(kinds))}." if kinds else ""
    if not found:
        raise InputError(f"There are no files to read in {', '.join(map(str, inputs))}.", notice)
    if notice:
        say(notice)
    roots = {given.resolve() for given in inputs}
    documents = _named({Path(os.path.abspath(path)): depth for path, depth in found.values()})
    outside = (roots.isdisjoint([target, *target.parents]) for target in found)
    return [replace(each, leads_outside=leads) for each, leads in zip(documents, outside, strict=True)]


def _walk(folder: Path, skip: set[Path]) -> Iterator[Path]:
    """Its files, and the folders in it that are not entered."""
    for parent, folders, files in os.walk(folder):
        paths = (Path(parent, file) for file in sorted(files))
        yield from (path for path in paths if path.is_file() or not path.exists())  # a pipe would block
        inner = [Path(parent, each) for each in sorted(folders) if Path(parent, each).resolve() not in skip]
        # A linked folder may lead anywhere, or in a circle. It is reported, and not followed.
        yield from (path for path in inner if path.name[0] == "." or path.is_symlink())
        folders[:] = [path.name for path in inner if path.name[0] != "."]


def passed_over_as(*names: str) -> str | None:
    """What a file is, if its name or its folders' names say that it is no document."""
    if any(name.startswith((".", "~$")) and name.strip(".") for name in names) or names[-1].lower() in _HIDDEN:
        return "hidden file"
    return "picture" if PurePath(names[-1]).suffix.lower() in _PICTURES else None


def _no_document(path: Path) -> str | None:
    """What a file is, if it is nothing that a user would want a report on."""
    if kind := passed_over_as(path.name):
        return "hidden folder" if kind == "hidden file" and path.is_dir() else kind
    try:
        if not path.is_symlink() and path.stat().st_size <= _LONGEST_EMPTY_NOTE:
            read(path)
    except (InputError, OSError) as error:  # any other fault is reported when the file's turn comes
        return "empty note" if isinstance(error, EmptyError) else None
    return None


def _named(depths: dict[Path, int]) -> list[InputFile]:
    """Name each path by its last parts: as many as its depth, and more where names would be equal."""
    while True:
        labels = {path: "/".join(path.parts[-depth:]) for path, depth in depths.items()}
        uses = Counter(labels.values())
        if len(uses) == len(labels):
            break
        depths = {path: depth + (uses[labels[path]] > 1) for path, depth in depths.items()}
    folders = {path: slug(str(PurePath(label).with_suffix("")), 80) for path, label in labels.items()}
    uses = Counter(folders.values())
    folders |= {path: slug(labels[path], 80) for path, folder in folders.items() if uses[folder] > 1}  # `app-log`
    uses = Counter(["", "results", *folders.values()])
    for path in (path for path, folder in folders.items() if uses[folder] > 1):
        folders[path] = f"{folders[path] or 'file'}-{digest(ascii(labels[path]))[:6]}"
    return [InputFile(path, label, folders[path]) for path, label in labels.items()]
