"""What a report says of itself, in Markdown and on the page: what was checked, by what, and what is flagged."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fga.checks.verdicts import Review
from fga.replies.blocks import Statement
from fga.settings import CheckedBy
from fga.sources import Span
from fga.text import plural, shorten

CAVEAT = (
    "Rules compare a finding's figures, dates and quotations with the lines that it cites. "
    "Only a model's check reads for meaning, and it can be wrong too."
)
MOST_FLAGS = 20
"""Listed in the first lines of a report. Every flag also stands beside its finding."""
_LONGEST = 300
_QUOTED = 3


def checked_by(statements: Sequence[Statement]) -> CheckedBy:
    is_judged = any(each.standing == "advice" or (each.finding and each.finding.verdict) for each in statements)
    return "model" if is_judged else "rules"


def tally(statements: Sequence[Statement], *reviews: Review | None) -> str:
    """Such as `24 findings: 22 confirmed by MODEL, 2 flagged.`"""
    findings = [(each.finding, each.standing) for each in statements if each.finding]
    count = Counter(standing for _, standing in findings)
    uncited = sum(finding.check == "uncited" and standing != "advice" for finding, standing in findings)
    models = dict.fromkeys(each.model for each in reviews if each and each.verdicts)
    is_judged = checked_by(statements) == "model"
    shares = {
        f"confirmed by {' and '.join(models)}": count["confirmed"],
        "flagged": count["flagged"],
        "advice or no claim": count["advice"],
        "not checked for meaning": count["unjudged"] + count["compared"] if is_judged else 0,
        "without a citation": uncited,
    }
    listed = ", ".join(f"{number:,} {share}" for share, number in shares.items() if number)
    problems = " ".join(dict.fromkeys(each.problem for each in reviews if each and each.problem))
    if not is_judged:
        problems = f"Only figures and quotations were checked. {problems or 'Meaning was not checked.'}"
    elif not count["confirmed"]:
        problems = f"{' and '.join(models)} confirmed none. {problems}"
    return f"{plural(len(findings), 'finding')}{': ' if listed else ''}{listed}. {problems}".strip()


def claim(statement: Statement) -> str:
    words = statement.words.removeprefix("[ ] ")
    return shorten(f"Done: {words[4:]}" if words.startswith("[x] ") else words, _LONGEST)


def details(statement: Statement) -> Iterator[tuple[str, str, Span | None]]:
    """The reason, the source's own words and the correction: each with its label, and the words with their place."""
    finding = statement.finding
    assert finding
    yield "Why:", "; ".join(finding.problems), statement.spans[0] if statement.spans and not finding.verdict else None
    for span in statement.objection[:_QUOTED]:
        yield "The source:", f"“{shorten(span.text, _LONGEST)}”" + (f" ({span.speaker})" if span.speaker else ""), span
    if finding.correction:
        yield "Correction:", finding.correction, None
