"""Findings as lists: filtered, as Markdown with tasks to tick, and as CSV."""

from collections.abc import Iterable, Sequence
from typing import get_args

from fga.errors import InputError, suggestion
from fga.replies import Finding
from fga.replies.finding import TITLES, Kind
from fga.replies.writing import citation, literal
from fga.text import csv_text, is_named

KINDS: tuple[Kind, ...] = get_args(Kind)
COLUMNS = "id,kind,text,owner,due,status,severity,check,problems,places,quote,agent,verdict,correction,due_date"


def select(
    findings: Iterable[Finding],
    *,
    kind: str | None = None,
    owner: str | None = None,
    open: bool = False,
    flagged: bool = False,
) -> list[Finding]:
    """The findings that pass every filter. `owner` is any whole words of the name, in any case."""
    wanted = kind.lower().removesuffix("s") if kind else None
    if wanted and wanted not in KINDS:
        hint = suggestion(wanted, KINDS) or f"The kinds are: {', '.join(KINDS)}."
        raise InputError(f"There is no kind of finding called '{kind}'.", hint)
    standing = None if wanted == "decision" else "open"  # a decision has a status only once it is dropped
    return [
        finding
        for finding in findings
        if wanted in (None, finding.kind)
        and (not owner or is_named(owner, finding.owner))
        and (not open or finding.status == standing)
        and (not flagged or finding.check == "flagged")
    ]


def as_markdown(findings: Sequence[Finding]) -> str:
    """A list for each kind, in the form that fga itself reads."""
    lists = {TITLES[kind]: [_item(each) for each in findings if each.kind == kind] for kind in KINDS}
    return "\n".join("\n".join([f"## {title}", "", *items, ""]) for title, items in lists.items() if items)


def as_csv(findings: Iterable[Finding]) -> str:
    return csv_text([COLUMNS.split(","), *map(_row, findings)])


def _item(finding: Finding) -> str:
    parts = [
        "-",
        finding.kind == "task" and ("[x]" if finding.status == "done" else "[ ]"),
        finding.severity and f"**{literal(finding.severity)}**",
        finding.owner and f"**{literal(finding.owner)}:**",
        literal(finding.text),
        finding.due and finding.due not in finding.text and f"Due: {literal(finding.due)}.",
        *map(citation, finding.places),
        finding.problems and f"*(flagged: {literal(finding.flag)})*",
    ]
    return " ".join(str(part) for part in parts if part)


def _row(finding: Finding) -> list[str]:
    lists = {
        "problems": "; ".join(finding.problems),
        "places": "; ".join(finding.places),
        "quote": " … ".join(evidence.quote for evidence in finding.evidence),
    }
    return [lists[column] if column in lists else getattr(finding, column) or "" for column in COLUMNS.split(",")]
