"""Show a run on stderr: live in a terminal, and as plain lines anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from fga.cli.terminal import console, note
from fga.events import Event
from fga.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class Display:
    def __init__(self, quiet: bool = False, *, transient: bool = False, documents: int = 0) -> None:
        """A quiet display shows notices alone. A transient one leaves nothing else behind. A batch has one bar."""
        self._transient = transient
        self._quiet = quiet
        self._live: Progress | None = None
        self._tasks: dict[str | None, TaskID] = {}
        self._documents = documents
        self._done = 0
        self._said: set[str] = set()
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
        if self._live:
            self._live.stop()
            self._live = None

    def stream(self, text: str) -> None:
        """Print what is new in a result that grows, in place of the progress. Nothing can be taken back."""
        if text != self.streamed and text.startswith(self.streamed):
            self.__exit__()
            print(text.removeprefix(self.streamed), end="", flush=True)
            self.streamed = text

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take a batch's bar away while a report is drawn. It comes back if documents remain."""
        if self._live:
            self._live.stop()
        yield
        if self._live and not self._live.finished:
            self._live.start()

    def __call__(self, event: Event) -> None:
        message = printable(event.message)
        if event.kind == "notice":
            if message not in self._said and not self.streamed:  # it would break into a line, and the result has it
                self._said.add(message)
                note(message)
        elif self._quiet or (self._documents and event.kind not in ("document", "waiting")):
            return
        elif self._live:
            self._update(self._live, event, message)
        elif event.kind == "document":
            self._done += 1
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
