"""A session as one self-contained page: the report beside its source."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from fga.checks.checker import Checker
from fga.messages import Role
from fga.report import flags
from fga.report.contents import CAVEAT, MOST_FLAGS, CheckedAnswer, Report, report_of, stored_answer
from fga.report.coverage import coverage
from fga.report.html.pane import Pane
from fga.report.html.prose import Prose
from fga.report.html.task_list import task_lines
from fga.report.html.timeline import timeline
from fga.sources import Source
from fga.store.session import Session
from fga.text import plural, printable, shorten
from fga.topics import Dimension

_FOLDER = Path(__file__).parent


def export(session: Session, sources: Sequence[Source], dimensions: Sequence[Dimension]) -> str:
    return page(session, report_of(session, Checker(sources), dimensions))


def page(session: Session, report: Report) -> str:
    pane, turns = Pane(report.checker.sources), list(_turns(session, report))
    answers = [turn for _, turn in turns if isinstance(turn, CheckedAnswer)]
    statements = [*report.statements, *(each for answer in answers for each in answer.document.statements)]
    script = (_FOLDER / "page.js").read_text(encoding="utf-8")
    environment = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_clean
    )
    environment.filters.update(plural=plural, shorten=shorten)
    return environment.get_template("page.html").render(
        session=session,
        report=report,
        caveat=CAVEAT,
        coverage=coverage(report),
        tally=report.tally(*answers),
        flagged=[each for each in statements if each.standing == "flagged"],
        tasks=sum(bool(each.finding and each.finding.kind == "task") for each in statements),
        task_lines=list(task_lines(report)),
        flags=flags,
        most_flags=MOST_FLAGS,
        turns=turns,
        pane=pane,
        prose=Prose(pane, report.checker),
        bars=timeline(session.records()),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _clean(value: object) -> object:
    """No title, question or warning can reverse the text around it."""
    return printable(value) if type(value) is str else value


def _turns(session: Session, report: Report) -> Iterator[tuple[str | None, str | CheckedAnswer]]:
    """A question is the user's own text. An answer is checked like the report, and its findings are numbered on."""
    found = len(report.findings)
    for agent, message in session.all_turns():
        if message.role == Role.ASSISTANT:
            answer = stored_answer(session, report.checker, message.content, found + 1)
            found += len(answer.document.findings)
            yield agent, answer
        else:
            yield agent, message.content
