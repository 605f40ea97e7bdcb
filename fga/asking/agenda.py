"""What a question such as "What is overdue?" needs beside the input: today's date and the open items."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from fga.analysis.job import Job
from fga.ledger import tasks
from fga.ledger.file import Ledger
from fga.replies.writing import citation
from fga.report import tables
from fga.sources import Source


class Agenda(NamedTuple):
    text: str
    sources: tuple[Source, ...] = ()
    """What it cites, other than the session's own."""


def agenda(job: Job, ledger: Path | None) -> Agenda:
    today = f"Today is {date.today():%A, %Y-%m-%d}."
    if ledger and ledger.exists():
        job.pool.notice(f"The question goes with the open items of {ledger.name}.")
        rows = Ledger(ledger)
        items = tasks.select(ledger)
        marks = tuple((rows.line_of(each.id), "") for each in items)
        source = job.masker.source(Source(ledger.name, "\n".join(map(str, items)), marks))
        lines = [
            f"- {text} {citation(f'{source.name}:{line}')}"
            for text, (line, _) in zip(source.text.split("\n"), marks, strict=False)
        ]
        return Agenda("\n".join([f"{today} These are open now, whatever the input says:", *lines]), (source,))
    found = tables.select(job.report().findings, open=True) if job.session.state.writer else []
    lines = [
        f"- {each.text} ({each.owner or 'no owner'}, due {each.due_date or each.due or 'at no set time'}) "
        + " ".join(map(citation, each.places[:2]))
        for each in sorted(found, key=lambda each: each.due_date or "9")
    ]
    return Agenda("\n".join([f"{today} These were left open:" if lines else today, *lines]))
