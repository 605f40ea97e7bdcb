"""Weigh a model's verdict on a finding against what the rules found."""

from collections.abc import Sequence
from dataclasses import replace

from fga.checks.claims import Claim
from fga.checks.verdicts import Verdict
from fga.replies.finding import Finding

_REASONS = {"contradicted": "The source says otherwise.", "unsupported": "The source does not say this."}


def with_verdict(finding: Finding, verdict: Verdict, missing: Sequence[Claim]) -> Finding:
    """A model may clear a rule's doubt, such as a worked-out total, but not a quotation that is not there."""
    misquoted = tuple(f"{claim} is not in the source" for claim in missing if claim.kind == "quotation")
    if verdict.verdict == "contradicted" or verdict.verdict == "unsupported":
        problems = (verdict.reason or _REASONS[verdict.verdict], *misquoted)
        return replace(finding, problems=problems, verdict=verdict.verdict, correction=verdict.correction or None)
    if misquoted:
        return replace(finding, problems=misquoted, verdict="unsupported")
    return replace(finding, problems=(), verdict=None if verdict.verdict == "advice" else "confirmed")
