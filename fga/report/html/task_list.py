"""The tasks as the page's button copies them."""

from collections.abc import Iterator

from fga.agents import FOLLOW_UP
from fga.ledger.items import Item
from fga.replies.blocks import plain
from fga.replies.writing import flag
from fga.report.contents import Report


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
        parts += [f"(flagged: {flag(task)})"] if task.problems else []
        yield " ".join(filter(None, parts))
