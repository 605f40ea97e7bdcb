"""Where a sentence or a list item ends."""

import re
from collections.abc import Iterator

from fga.text import regex

SENTENCE_END = regex(
    r"[.!?…।。！？](?:(?<=[。！？])\s*|(?<!\b[A-Z].)(?<!\b(?:e\.g|i\.e|Mrs).)(?<!\b(?:Mr|Ms|Dr|vs).)[\"'”’)]*\s+)"
)
ITEM_START = regex(
    r"[ \t]*(?:[-*+•#>|]|\d+[.)] |\[?\d[\d:/.-]{4}|[A-Z][a-z]{2} [ \d]\d \d"
    r"|(?:[^\W\d_a-z][\w .()'-]{0,40}|[a-z][\w.-]{1,20})(?::\s|：))"
)
# Nobody wraps a line this early, so it is an item of its own.
_SHORT_LINE = regex(r"^.{0,50}[^\s:,]\n(?=[A-Z])", re.MULTILINE)
_ITEM_GAP = regex(rf"\n\s*\n|\n(?={ITEM_START.pattern})")
_SENTENCE_GAP = regex(f"{SENTENCE_END.pattern}|{_ITEM_GAP.pattern}")


def sentences(text: str, *, whole_items: bool = False) -> Iterator[str]:
    """Sentences, list items and speakers' turns. Hard-wrapped lines are joined."""
    if not whole_items and "\n" in text:
        text = _SHORT_LINE.sub("\\g<0>\n", text)
    gaps = _ITEM_GAP if whole_items else _SENTENCE_GAP
    start = 0
    for end in [*(gap.end() for gap in gaps.finditer(text)), len(text)]:
        if sentence := " ".join(text[start:end].split()):
            yield sentence
        start = end
