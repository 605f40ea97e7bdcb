"""Results go to stdout, and messages and progress to stderr. Whatever is printed is text, never markup."""

import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from textwrap import TextWrapper
from typing import TYPE_CHECKING, Self, TextIO

import orjson

from fga.events import Event
from fga.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def say_prose(text: str) -> None:
    say(_wrapped(text, sys.stdout))


def note(text: str) -> None:
    print(_wrapped(printable(text), sys.stderr), file=sys.stderr, flush=True)


def _wrapped(text: str, stream: TextIO) -> str:
    """Broken between words for a terminal. Paths stay whole, so that they can be copied."""
    if not stream.isatty():
        return text
    wrapper = TextWrapper(columns(), subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.split("\n")))


def columns() -> int:
    return shutil.get_terminal_size().columns


def say_json(value: object) -> None:
    say(orjson.dumps(value, default=lambda path: printable(str(path))).decode())


def console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=stream, markup=False, highlight=False, emoji=False)


def say_markdown(text: str, sources: Collection[str]) -> None:
    """A terminal gets it drawn, with the citations of these sources shortened."""
    if not sys.stdout.isatty():
        say(text.rstrip("\n"))
        return
    from rich.markdown import Markdown

    from fga.report.markdown import short_citations

    console(sys.stdout).print(Markdown(printable(short_citations(text, sources)), hyperlinks=False))


def say_table(rows: Iterable[Sequence[object]]) -> None:
    """Whole lines for a file or a pipe. Cells are wrapped only in a terminal that is too narrow for them."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if not sys.stdout.isatty() or sum(widths) + 2 * len(widths) <= columns():
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
        return
    from rich.table import Column, Table

    # A column of single words, such as names, is never broken.
    whole = [all(" " not in row[index] for row in cells[1:]) and width < 30 for index, width in enumerate(widths)]
    table = Table(
        *(Column(overflow="fold", no_wrap=each) for each in whole), box=None, pad_edge=False, show_header=False
    )
    for row in cells:
        table.add_row(*row)
    console(sys.stdout).print(table)


def file_size(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size, precision=0 if size < 10**9 else 1)


class Display:
    """Shows a run: live in a terminal, and as plain lines anywhere else."""

    def __init__(self, quiet: bool = False, *, transient: bool = False, documents: int = 0) -> None:
        """A quiet display shows notices alone. A transient one leaves nothing else behind. A batch has one bar."""
        self._transient = transient
        self._quiet = quiet
        self._live: Progress | None = None
        self._tasks: dict[str | None, TaskID] = {}
        self._documents = documents
        self._done = 0
        self.said: set[str] = set()
        self.streamed = ""

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and not self._quiet:
            from rich import progress
            from rich.table import Column

            text = progress.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
            batch = (
                progress.BarColumn(20),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                progress.TextColumn("left"),
            )
            self._live = progress.Progress(
                progress.SpinnerColumn(finished_text="·"),
                text,
                *(batch if self._documents else [progress.TimeElapsedColumn()]),
                console=console(sys.stderr),
                expand=True,
                transient=self._transient or bool(self._documents),
                redirect_stdout=sys.stdout.isatty(),
                speed_estimate_period=600,
            )
            if self._documents:
                self._tasks[None] = self._live.add_task("Documents", total=self._documents)
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.make_way()

    def make_way(self) -> None:
        """End the live view, since a result is about to be printed. Any further progress comes as plain lines."""
        if self._live:
            self._live.stop()
            self._live = None

    def stream(self, text: str) -> None:
        """Print what is new in a result that grows, in place of the progress. Nothing can be taken back."""
        if text != self.streamed and text.startswith(self.streamed):
            self.make_way()
            print(text.removeprefix(self.streamed), end="", flush=True)
            self.streamed = text

    def __call__(self, event: Event) -> None:
        message = printable(event.message)
        self._done += event.kind == "document"
        if event.kind == "notice":
            if message not in self.said and not self.streamed:  # it would break into a line, and the result has it
                self.said.add(message)
                note(message)
        elif self._quiet or (self._documents and event.kind not in ("document", "waiting")):
            return
        elif self._live:
            self._update(self._live, event, message)
        elif event.kind == "document":
            note(f"[{self._done}/{self._documents}] {message}")
        elif event.kind == "waiting" or (event.kind == "finished" and not self._transient):
            note(message)

    def _update(self, live: "Progress", event: Event, message: str) -> None:
        key = None if self._documents else event.agent
        if key not in self._tasks:
            self._tasks[key] = live.add_task(message, total=1, start=False)
        if event.kind != "planned":
            live.start_task(self._tasks[key])
        live.update(self._tasks[key], description=message, advance=int(event.kind in ("finished", "document")))
