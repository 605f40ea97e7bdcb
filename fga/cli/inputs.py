"""From what the user named to a source: a file, stdin, a video or a web page."""

import os
import re
import stat
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from fga import readers
from fga.cli.terminal import note
from fga.engines import fabric
from fga.errors import InputError
from fga.readers import folders, read_file
from fga.readers.file import SIZE_LIMIT
from fga.settings import Settings
from fga.sources import Source
from fga.text import slug

STDIN = 0
Video = Annotated[str | None, Option("--youtube", "-y", metavar="URL", help="Read a YouTube video's transcript.")]
Page = Annotated[str | None, Option("--scrape_url", "-u", metavar="URL", help="Read a web page, through r.jina.ai.")]


def read_input(name: str | None, settings: Settings) -> Source:
    path = Path(name) if name and name != "-" else None
    return readers.from_bytes(*read_bytes(name), settings.encoding, every_line=settings.every_line, path=path)


def read_bytes(name: str | None) -> tuple[bytes, str]:
    """An input's content, and the name that its citations will have."""
    if name and name != "-":
        refuse_address(name)
        return read_file(Path(name))
    if not sys.stdin or (name is None and stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)):
        raise InputError("There is no input.", "Name a file, or pipe text in.")
    return sys.stdin.buffer.read(SIZE_LIMIT + 1), "stdin"


def read_several(names: Sequence[str]) -> list[tuple[bytes, str]]:
    """Files of one name get their folders' names too, so that a citation can tell them apart."""
    read = list(map(read_bytes, names))
    files = [Path(name) for name in names if name != "-" and os.path.isfile(name)]
    found = folders.find(files, (), lambda _: False, note) if len(files) > 1 else []
    longer = {str(document.path): document.name for document in found}
    return [(data, longer.get(os.path.abspath(given), name)) for given, (data, name) in zip(names, read, strict=True)]


def refuse_address(name: str) -> None:
    """Fetching tells an outside service what the user reads, so it happens only when asked for by its flag."""
    if re.match(r"https?://|www\.", name) and not os.path.exists(name):
        flag = "-y" if re.match(r"(?:https?://)?(?:\w+\.)?youtu(?:\.be|be\.com)/", name) else "-u"
        hint = f"To fetch it, put {flag} before it, as in `fga analyze {flag} URL`."
        raise InputError(f"{name} is an address, not a file.", hint)


def fetch(video: str | None, page: str | None, settings: Settings) -> list[Source]:
    fetched = []
    if video:
        note(f"Fetching the transcript from {fabric.VIDEO_SERVICE}.")
        id, text = fabric.fetch_video(settings.fabric, video, settings.language, settings.timeout)
        fetched.append(replace(readers.from_text(text, f"video {id}"), url=f"https://youtu.be/{id}"))
    if page:
        note(f"Fetching the page from {fabric.PAGE_SERVICE}.")
        name = slug(page.partition("://")[2].partition("?")[0] or page, 60)
        fetched.append(readers.from_text(fabric.fetch_page(settings.fabric, page, settings.timeout), f"{name}.md"))
    return fetched
