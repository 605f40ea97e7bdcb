"""Whose task a sentence is, and for when."""

from fga.offline.quotations import Quotation
from fga.replies.blocks import Line, Run
from fga.replies.fields import Section, described
from fga.text import escaped, regex
from fga.text.terms import key_terms

_WILL = r"(?:['’]ll| will| shall| needs? to| ha(?:s|ve) to| must| (?:is|am) (?:going )?to|['’]m (?:going to|gonna))\b"
_MINE = regex(rf"\b(?:[Ii](?:{_WILL}| can\b)|[Ll]et me\b)")
_NAME = r"[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]+){0,2}"
_NAMED = regex(
    rf"(?:^|(?<=[,:;] )|(?<= and )|(?<= that ))@?({_NAME}(?: and {_NAME})?){_WILL}"
    rf"|^({_NAME}), (?:(?:can|could|will|would) you|please|you{_WILL})"
    rf"|^[Tt]he ((?:[\w-]+ ){{0,2}}(?:\w+(?:eer|ger|ner|per|ary|tor)|lead|team|chair)){_WILL}"
    r"|(?<![\w.])@(\w(?:[\w.-]*\w)?)"
)
# "Talk to the roofer" opens like "Ana to call the roofer", so there only a full name counts.
_LABELLED = regex(rf"^({_NAME})(?::| [\u2013\u2014-] )|^(?!\w+ to )({_NAME}) to (?=[a-z])")
_NO_NAME = regex(r"(?i)(?:todo|action|task|note|owner|due|decision|update)\b")
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WHEN = regex(rf"(?i)\b(?:(?<=on ){_DAY}|(?:next|this) (?:{_DAY}|week|month|afternoon|evening)|tomorrow|tonight)\b")


def task_text(quotation: Quotation, quoted: str) -> str:
    """`quoted` is the quotation as Markdown."""
    words, header = quotation.words, quotation.table_header
    stated = described(_cells(words if header else f"“{words}”"), Section("task"), _cells(header))
    owner = stated.owner or _owner(quotation)
    due = stated.due or (when[0] if (when := _WHEN.search(words)) else None)
    parts = [
        "[x]" if quotation.box.strip("[ ]☐") or stated.status == "done" else "[ ]",
        owner and f"**{escaped(owner)}:**",
        quoted,
        f"(said by {escaped(quotation.voice)})" if quotation.voice and not owner else "",
        due and f"Due: {escaped(due)}.",
    ]
    return " ".join(filter(None, parts))


def _owner(quotation: Quotation) -> str | None:
    words = quotation.words
    mine = _MINE.search(words)
    named = [*_NAMED.finditer(words, 0, mine.start() if mine else len(words))]
    if not mine and quotation.lead_in is not None:
        named += _LABELLED.finditer(words)
    names = (next(filter(None, each.groups())) for each in named)
    return next(filter(_is_name, names), quotation.voice if mine else None)


def _is_name(words: str) -> bool:
    return bool(key_terms(words.split()[0])) and not _NO_NAME.match(words)


def _cells(row: str) -> Line:
    runs = [run for cell in row.strip("| ").split("|") for run in (Run("cell"), Run("text", cell.strip()))]
    return tuple(runs[1:]) if row else ()
