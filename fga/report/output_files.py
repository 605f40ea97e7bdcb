"""Write results into the user's output folder or one file, without ever losing a file that fga did not write."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

import orjson
from filelock import FileLock

from fga.folders import state_folder, write_atomically
from fga.store import names
from fga.text import digest, regex

MANIFEST = ".fga-files.json"
"""Lists what fga wrote in a folder, by hash, and which subfolders it filled."""

# The manifest may have come with a cloned repository, so it can only ever name files like fga's own.
_OURS = regex(r"FINAL-REPORT\.md|INDEX\.md|results/[\w@][\w.@-]*\.md")
_SUBFOLDER = regex(r"[a-z0-9_][a-z0-9_-]*")
_CHECKSUM = regex(r"(?m)^(?:<!-- )?checksum: x([0-9a-f]{16})(?: -->)?\n")
_OPENING = regex(
    rf"---\ntitle: .*\n(?: .*\n)*session: {names.SESSION_NAME.pattern}\ncreated: "
    r"""|\s*<!doctype html>\n(?:<.*\n)*?.*content="default-src 'none'; base-uri 'none'; form-action 'none'; """
    r"""style-src 'unsafe-inline'; script-src 'sha256-[^']*'; img-src data:">\n<link rel="icon" href="data:,">"""
)
"""How it begins, in Markdown and in HTML."""


def wrote(path: Path) -> bool:
    """Whether a file is one of fga's results, and so no input."""
    folder = path.parent.parent if path.parent.name == "results" else path.parent
    name = path.relative_to(folder).as_posix()
    return bool(_OURS.fullmatch(name)) and any(name == each for each, _ in _manifest(folder)[0])


def publish(folder: Path, files: Mapping[str, str], subfolders: Collection[str] = ()) -> list[Path]:
    """Make `files` and `subfolders` all that fga has in `folder`. Returns the user's files that were moved aside."""
    state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(state_folder() / "output.lock"):
        return _publish(folder, {path: text.encode() for path, text in files.items()}, subfolders)


def _publish(folder: Path, files: Mapping[str, bytes], subfolders: Collection[str]) -> list[Path]:
    written, earlier_subfolders = _manifest(folder)
    hashes = {(path, sha256(data).hexdigest()) for path, data in files.items()}
    _write_manifest(folder, written | hashes, {*earlier_subfolders, *subfolders})  # in case of a kill
    moved = []
    for path in sorted({*files, *(path for path, _ in written)}):
        file = folder / path
        is_ours = file.is_file() and (path, sha256(file.read_bytes()).hexdigest()) in written | hashes
        if path in files:
            if file.exists() and not is_ours:
                moved.append(_set_aside(file))
            write_atomically(file, files[path], private=False)
        elif is_ours and not file.parent.is_symlink():
            file.unlink()
    for name in earlier_subfolders - set(subfolders):
        if not (folder / name).is_symlink() and (folder / name / MANIFEST).is_file():
            _publish(folder / name, {}, ())
    _write_manifest(folder, hashes, subfolders)
    for emptied in (folder / "results", folder):
        with suppress(OSError):
            emptied.rmdir()
    return moved


def _set_aside(file: Path) -> Path:
    spare = (file.with_suffix(f".kept-{number}{file.suffix}") for number in count(1))
    return file.rename(next(each for each in spare if not each.exists()))


def _manifest(folder: Path) -> tuple[set[tuple[str, str]], set[str]]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
        files = {(path, each) for path, each in manifest["files"] if _OURS.fullmatch(path)}
        return files, set(filter(_SUBFOLDER.fullmatch, manifest["folders"]))
    return set(), set()


def _write_manifest(folder: Path, files: Collection[tuple[str, str]], subfolders: Collection[str]) -> None:
    if files or subfolders:
        write_atomically(
            folder / MANIFEST, orjson.dumps({"files": sorted(files), "folders": sorted(subfolders)}), private=False
        )
    else:
        (folder / MANIFEST).unlink(missing_ok=True)


def is_report(path: Path) -> bool:
    """Whether fga wrote a file, with --report or as an export."""
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return bool(_OPENING.match(file.read(2048)))
    return False


def write_report(path: Path, page: str) -> str:
    """It carries its own checksum, by which a later run tells an edit. Gives a notice if that moves a file aside."""
    moved = _set_aside(path) if path.is_file() and _is_users(path.read_text("utf-8", errors="replace")) else None
    line = f"checksum: x{digest(page)[:16]}"  # the x keeps YAML from reading a number
    if page.startswith("---\n"):
        page = page.replace("\n---\n", f"\n{line}\n---\n", 1)
    else:
        page = page.replace("</head>", f"<!-- {line} -->\n</head>", 1)
    write_atomically(path, page.encode(), private=False)
    return f"{path} was not as fga left it, so it is kept as {moved}." if moved else ""


def _is_users(text: str) -> bool:
    checksum = _CHECKSUM.search(text)
    return bool(text.strip()) and not (checksum and digest(text.replace(checksum[0], "", 1)).startswith(checksum[1]))
