"""What a reply says, as values: findings, their evidence and their checks."""

from fga.findings.checker import Checker
from fga.findings.citations import Numbering
from fga.findings.document import Document
from fga.findings.finding import Evidence, Finding
from fga.findings.places import Places

__all__ = ["Checker", "Document", "Evidence", "Finding", "Numbering", "Places"]
