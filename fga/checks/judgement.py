"""Weigh a model's verdict on a statement against what the rules found."""

from collections.abc import Sequence
from dataclasses import replace

from fga.checks.claims import Claim
from fga.checks.narrowing import spans_of
from fga.checks.sentences import Sentence
from fga.checks.verdicts import Verdict
from fga.replies.blocks import Statement

_REASONS = {"contradicted": "The source says otherwise.", "unsupported": "The source does not say this."}


def with_verdict(
    statement: Statement, verdict: Verdict | None, missing: Sequence[Claim], pointed: Sequence[Sentence]
) -> Statement:
    """A model may clear a rule's doubt, such as a worked-out total, but not a quotation that is not there."""
    finding = statement.finding
    assert finding
    if not verdict:
        return statement if finding.problems or statement.is_carried else replace(statement, standing="unjudged")
    misquoted = tuple(f"{claim} is not in the source" for claim in missing if claim.kind == "quotation")
    if verdict.verdict == "contradicted" or verdict.verdict == "unsupported":
        objection = spans_of(pointed)
        # The lines that speak against it come first, since a table shows only one place.
        spans = sorted(statement.spans, key=lambda span: not any(map(span.overlaps, objection)))
        by_span = dict(zip(statement.spans, finding.evidence, strict=True))
        finding = replace(
            finding,
            evidence=tuple(by_span[span] for span in spans),
            check="flagged",
            problems=(verdict.reason or _REASONS[verdict.verdict], *misquoted),
            verdict=verdict.verdict,
            correction=verdict.correction or None,
        )
        return replace(statement, finding=finding, spans=tuple(spans), standing="flagged", objection=tuple(objection))
    if misquoted:
        return replace(statement, finding=replace(finding, problems=misquoted, verdict="unsupported"))
    finding = replace(finding, check="ok" if statement.spans else "uncited", problems=())
    if verdict.verdict == "advice":
        return replace(statement, finding=finding, standing="advice")
    return replace(statement, finding=replace(finding, verdict="confirmed"), standing="confirmed")
