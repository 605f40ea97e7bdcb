"""Whose task a sentence is, and for when."""

import re

from fga.offline.quotations import Quote
from fga.replies.blocks import Line, Run
from fga.replies.fields import Section, described
from fga.text import escaped, regex
from fga.text.words import STOP_WORDS

_WILL = r"(?:['’]ll| will| shall| needs? to| ha(?:s|ve) to| must| (?:is|am) (?:going )?to|['’]m (?:going to|gonna))\b"
_MINE = regex(rf"\b(?:[Ii](?:{_WILL}| can\b)|[Ll]et me\b)")
_NAME = r"[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]+){0,2}"
_NAMED = regex(
    rf"(?:^|(?<=[,:;] )|(?<= and )|(?<= that ))@?({_NAME}(?: and {_NAME})?){_WILL}"
    rf"|^({_NAME}), (?:(?:can|could|will|would) you|please|you{_WILL})"
    rf"|^[Tt]he ((?:[\w-]+ ){{0,2}}(?:\w+(?:eer|ger|ner|per|ary|tor)|lead|team|chair)){_WILL}"
    r"|(?<![\w.])@(\w(?:[\w.-]*\w)?)"
)
_LABELLED = regex(rf"({_NAME})(?::| to(?= [a-z])| [\u2013\u2014-] )")
_NOBODY = STOP_WORDS | {"we", "it", "he", "todo", "action", "task", "note", "owner", "due", "decision", "update"}
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WHEN = regex(
    rf"\b(?:(?<=on ){_DAY}|(?:next|this) (?:{_DAY}|week|month|afternoon|evening)|tomorrow|tonight)\b", re.IGNORECASE
)


def task_line(quote: Quote, shown: str) -> str:
    """`shown` is the quotation as Markdown."""
    header = quote.span.table_header if quote.is_item else ""
    stated = described(_cells(quote.words if header else f"“{quote.words}”"), Section("task"), _cells(header))
    owner = stated.owner or _owner(quote)
    due = stated.due or (when[0] if (when := _WHEN.search(quote.words)) else None)
    parts = [
        "[x]" if quote.box == "x" or stated.status == "done" else "[ ]",
        f"**{escaped(owner)}:**" if owner else "",
        shown,
        f"(said by {escaped(quote.voice)})" if quote.voice and not owner else "",
        f"Due: {escaped(due)}." if due else "",
    ]
    return " ".join(filter(None, parts))


def _owner(quote: Quote) -> str | None:
    mine = _MINE.search(quote.words)
    for named in _NAMED.finditer(quote.words, 0, mine.start() if mine else len(quote.words)):
        name = next(filter(None, named.groups()))
        if name.split()[0].lower() not in _NOBODY:
            return name[0].upper() + name[1:] if named[3] else name
    if mine:
        return quote.voice
    label = _LABELLED.match(quote.words) if quote.is_item else None
    # "Talk to the roofer" opens like "Ana to call the roofer", so there only a full name counts.
    is_name = label and label[1].lower() not in _NOBODY and (not label[0].endswith(" to") or " " in label[1])
    return label[1] if label and is_name else None


def _cells(row: str) -> Line:
    runs = [run for cell in row.strip("| ").split("|") for run in (Run("cell"), Run("text", cell.strip()))]
    return tuple(runs[1:]) if row else ()
