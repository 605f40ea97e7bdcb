"""What was checked, and by what, in plain words."""

from collections import Counter
from collections.abc import Sequence

from fga.checks.verdicts import Review
from fga.replies.blocks import Statement
from fga.settings import CheckedBy
from fga.text import plural

BY_RULES = "Only figures and quotations were checked"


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
        problems = f"{BY_RULES}. {problems or 'Meaning was not checked.'}"
    elif not count["confirmed"]:
        problems = f"{' and '.join(models)} confirmed none. {problems}"
    return f"{plural(len(findings), 'finding')}{': ' if listed else ''}{listed}. {problems}".strip()
