"""A session as one self-contained page: the report beside its source."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from fga.agents import FOLLOW_UP
from fga.ledger.items import Item
from fga.replies.blocks import plain
from fga.report import caveats
from fga.report.contents import Report
from fga.report.html.markup import Pane, Prose
from fga.store.session.schema import Record
from fga.text import plural, printable, shorten

_FOLDER = Path(__file__).parent


def page(report: Report) -> str:
    pane, turns = Pane(report.checker.sources), list(report.turns())
    answers = [each for _, turn in turns if not isinstance(turn, str) for each in turn.statements]
    statements = [*report.statements, *answers]
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    environment = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = True
    # No title, question or warning can reverse the text around it.
    environment.finalize = lambda value: printable(value) if type(value) is str else value
    environment.filters.update(plural=plural, shorten=shorten)
    return environment.get_template("page.html").render(
        session=report.session,
        report=report,
        tally=report.tally(answers),
        flagged=[each for each in statements if each.standing == "flagged"],
        tasks=sum(bool(each.finding and each.finding.kind == "task") for each in statements),
        task_lines=list(task_lines(report)),
        caveats=caveats,
        turns=turns,
        pane=pane,
        prose=Prose(pane, report.checker.places),
        bars=timeline(report.session.records()),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def task_lines(report: Report) -> Iterator[str]:
    """In plain text. An earlier item keeps the page's words, which say what became of it."""
    earlier = {
        each.finding.id: each.line for each in report.statements if each.finding and each.finding.agent == FOLLOW_UP
    }
    for task in (each for each in report.findings if each.kind == "task"):
        box = "[x]" if task.status == "done" else "[ ]"
        if line := earlier.get(task.id):
            parts = [box if line[0].kind == "box" else None, plain(line)]  # a dropped one is neither open nor done
        else:
            due = Item("", "task", "", due=task.due, due_date=task.due_date).deadline
            parts = [box, task.owner and f"{task.owner}:", task.text, due and f"Due: {due}."]
        parts += [f"[{'; '.join(task.places)}]"] if task.places else []
        parts += [f"(flagged: {task.flag})"] if task.problems else []
        yield " ".join(filter(None, parts))


def timeline(records: Iterable[Record]) -> list[tuple[Record, float, float]]:
    """Each call with its start and its length in percent. Idle time, as before a later question, is closed up."""
    calls = []
    idle = busy_until = 0.0
    for record in sorted(records, key=lambda record: record.started):
        start = datetime.fromisoformat(record.started).timestamp()
        idle += max(0, start - busy_until)
        busy_until = max(busy_until, start + record.seconds)
        calls.append((record, start - idle))
    total = busy_until - idle or 1
    return [(record, min(100 * start / total, 99), 100 * record.seconds / total) for record, start in calls]
