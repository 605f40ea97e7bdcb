"""Where a sentence or a list item ends."""

import re
from collections.abc import Iterator
from itertools import pairwise

from fga.text import regex
from fga.text.dates import MONTHS

_ABBREVIATION = r"(?<=\b[A-Z].)|(?<=\b(?:e\.g|i\.e|Mrs).)|(?<=\b(?:Mr|Ms|Dr|vs).)"
# As in "am 8. und 9. Mai".
_ORDINAL = rf"(?<=\d\.) [a-zß-ÿ]|(?:(?<=\b\d\.)|(?<=\b\d\d\.)) (?i:{'|'.join(MONTHS)})\b"
SENTENCE_END = regex(rf"[.!?…।。！？](?:(?<=[。！？])\s*|(?!{_ABBREVIATION}|{_ORDINAL})[\"'”’)]*\s+)")
SPEAKER = regex(r"^[^\W\d_a-z][\w.'-]*(?: (?:[^\W_a-z]|\()[^:\n]{0,70})?: ", re.MULTILINE)
ITEM_START = regex(
    r"[ \t]*(?:[-*+•#>|]|\d+[.)] |\[?\d[\d:/.-]{4}|[A-Z][a-z]{2} [ \d]\d \d"
    r"|(?:[^\W\d_a-z][\w .()'-]{0,40}|[a-z][\w.-]{1,20})(?::\s|：))"
)
_ITEM_GAP = regex(rf"\n\s*\n|\n(?={ITEM_START.pattern})")
# Nobody wraps a line this early, so it is an item of its own, unless it plainly goes on.
_SHORT_LINE = r"\n(?<!.{45}\n)(?<![:,]\n)(?![ \t]*[a-z])"
PROSE_GAP = regex(rf"{SENTENCE_END.pattern}|{_ITEM_GAP.pattern}|{_SHORT_LINE}|^#.*\n", re.MULTILINE)
"""What parts two sentences in a text whose lines may be hard-wrapped."""


def sentences(text: str, *, whole_items: bool = False) -> Iterator[str]:
    """Sentences, list items and speakers' turns. Hard-wrapped lines are joined."""
    gaps = (_ITEM_GAP if whole_items else PROSE_GAP).finditer(text)
    for start, end in pairwise([0, *(gap.end() for gap in gaps), len(text)]):
        if sentence := " ".join(text[start:end].split()):
            yield sentence
