"""What a reply says, as values: its blocks, its citations and its findings."""

from fga.replies.finding import Evidence, Finding
from fga.replies.parsing import Document
from fga.replies.places import Numbering, Places

__all__ = ["Document", "Evidence", "Finding", "Numbering", "Places"]
