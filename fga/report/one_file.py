"""A report in a file of the user's choosing. It carries its own checksum, by which a later run tells an edit."""

from contextlib import suppress
from pathlib import Path

from fga.folders import write_atomically
from fga.report.output_folder import set_aside
from fga.store import names
from fga.text import digest, regex

_CHECKSUM = regex(r"(?m)^(?:<!-- )?checksum: x([0-9a-f]{16})(?: -->)?\n")
_OPENING = regex(
    rf"---\ntitle: .*\n(?: .*\n)*session: {names.SESSION_NAME.pattern}\ncreated: "
    r"""|\s*<!doctype html>\n(?:<.*\n)*?.*content="default-src 'none'; base-uri 'none'; form-action 'none'; """
    r"""style-src 'unsafe-inline'; script-src 'sha256-[^']*'; img-src data:">\n<link rel="icon" href="data:,">"""
)
"""How it begins, in Markdown and in HTML."""


def is_report(path: Path) -> bool:
    """Whether fga wrote a file, with --report or as an export."""
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return bool(_OPENING.match(file.read(2048)))
    return False


def write(path: Path, page: str) -> str:
    """Gives a notice if a file was in the way that is not as fga left it."""
    moved = set_aside(path) if path.is_file() and _is_users(path.read_text("utf-8", errors="replace")) else None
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
