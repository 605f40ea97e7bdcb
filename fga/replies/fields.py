"""Read a finding's kind, owner, date, status and severity from its words and from where it stands."""

import re
from dataclasses import dataclass, replace

from fga.replies.blocks import Line, Run, cells, plain
from fga.replies.finding import Finding, Kind
from fga.text import regex
from fga.text.dates import DATE, MONTHS

_KINDS: dict[Kind, str] = {
    "task": r"tasks?|action(?: items?| points?|s)|next steps?|follow[- ]?ups?|to[- ]?dos?|^done$",
    "question": r"questions?|left open|open (?:issues|points|items)|unresolved|^open$",
    "decision": r"decisions?|decided|agreements?|resolutions",
    "risk": r"risks?|risky settings|threats?|vulnerabilit(?:y|ies)|^wrong$",
    "event": r"timeline|events|chronology",
}
_ADVICE = r"recommendations?|advice|suggestions|(?:recommended|suggested) \w+|^fixes|defen[cs]es|untidy|habits"
_OTHER = (
    "summary|impact|causes|claims|evidence|limits|findings|points|in force|what stands out|in brief|topics|answer"
    "|done|changed|new|not mentioned|still open|carried over"
)
_IN_PARENTHESES = regex(r"(?<=\S) ?[(（]([A-Za-z -]{3,40})[)）]$")
_PREFIXES: dict[str, Kind] = {
    **dict.fromkeys(("decided", "decision"), "decision"),
    **dict.fromkeys(("open", "question", "open question", "answered"), "question"),
    **dict.fromkeys(("task", "todo", "action"), "task"),
    "risk": "risk",
}
_PREFIX = regex(rf"({'|'.join(_PREFIXES)}) ?[:：] ?", re.IGNORECASE)
_SEVERITY = regex(r"[(\[]?(critical|high|medium|low)(?: risk| severity)?[)\]]?[:.]?", re.IGNORECASE)
_TIME = regex(r"~?(?:\d{4}-\d\d-\d\d|\d\d?:\d\d)")
_VALUE = rf"((?:[^.;()|。]|\.(?=\S)|(?<=\b[A-Z][a-z]{{2}})\.(?= \d)|(?<=\d)\.(?= (?:{'|'.join(MONTHS)})\b))+)"
_DUE_LABELS = "due(?: date)?|deadline|fällig|frist|termin|échéance|fecha límite|plazo|scadenza|prazo|срок|截止|期限"
_DUE = rf"(?i)[,;]? ?\(?\b(?:{_DUE_LABELS}) ?[:：] ?{_VALUE}\)?[.。]?"
_LAST_LABEL = regex(r"(?<=[.。]) ?[^\W\d][\w ]{1,20}[:：] ?([^:：]{1,40}?)[.。]?$")
_OWNER = regex(
    r"[,;]? ?\(?\b(?i:owner|assignee|assigned to)[:：] ?"
    r"((?:\b(?:[A-Z]|[DFHS]r|Mrs?|Ms|Prof|St|Sra|Ing|Rev)\.(?= ?\w)|\.(?=\w)|,(?= [A-Z]\w+\.?$)|[^.,;()|])+)\)?\.?"
)
_LABEL = regex(rf"(?i)\b(?:owner|assignee|{_DUE_LABELS}):")
_DUE_IN_WORDS = regex(
    r"\b(?:by|before|until|due(?: on| by)?) ((?:(?:the )?end of |next |this |the )*"
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to)day|tomorrow|tonight|noon|lunch|week|month|year|\d{4}-\d\d-\d\d"
    r"|(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?"
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december)(?: \d\d?\b)?))\b",
    re.IGNORECASE,
)
_UNKNOWN = regex(
    r"(?i)(?:no (?:owner|one|(?:due )?date|deadline)|not|none|nobody|no date)"
    r"(?: yet)?(?: (?:given|stated|specified|set|named|mentioned|assigned|known))?"
    r"|un(?:known|assigned|specified)|tb[dc]|n/a|\W*"
)
_COLUMNS = {"owner": "owner|who|assignee|responsible", "due": "due|deadline|by when", "severity": "severity"}


@dataclass(frozen=True)
class Section:
    """What the headings above a statement say of it."""

    kind: Kind = "point"
    is_advice: bool = False
    is_done: bool = False
    is_quoted: bool = False
    """Inside a block quotation."""
    titles: tuple[str, ...] = ()

    def under(self, title: str) -> "Section":
        """The section that a heading opens inside this one. A topic's name changes no kind."""
        english = _english_name(title)
        titles = (*self.titles[-1:], title[: english.start()] if english else title)
        name = (english[1] if english else title).lower().strip(" :.0123456789")
        # "Risk of frost in the shed" is a topic, and "Tasks and owners" is not.
        head = re.split(r" (?:and|&|for|of|to|in|from|by|made|taken)\b|[,:(]", name)[0].strip()
        if re.search(rf"\b(?:{_ADVICE})$", head):
            return Section(is_advice=True, titles=titles)
        kind = next((kind for kind, names in _KINDS.items() if re.search(rf"\b(?:{names})$", head)), None)
        is_topic = len(head.split()) > 3 or (name != head and not head.endswith("s"))
        if kind and not is_topic:
            return Section(kind, is_done=name == "done", titles=titles)
        return replace(self, titles=titles)


def without_english_name(heading: Line) -> Line:
    """`Entscheidungen (Decisions)` has its English name for fga, and not for the reader."""
    if heading and heading[-1].kind == "text" and (english := _english_name(heading[-1].text)):
        return *heading[:-1], Run("text", heading[-1].text[: english.start()])
    return heading


def _english_name(title: str) -> re.Match[str] | None:
    found = _IN_PARENTHESES.search(title)
    names = "|".join([*_KINDS.values(), _ADVICE, _OTHER])
    return found if found and re.fullmatch(f"(?:new )?(?:open |key )?(?:{names})", found[1].lower()) else None


def described(line: Line, section: Section, header: Line = ()) -> Finding:
    """A statement as a finding that has no id, agent or evidence yet. `header` is that of its table."""
    box = next((run.text for run in line[:1] if run.kind == "box"), None)
    finding = Finding("", "", "task" if box else section.kind, plain(line))
    finding = _from_columns(finding, line, header) if header else _from_opening(finding, line[bool(box) :])
    if finding.kind == "task":
        finding = _with_owner_and_date(finding)
        return replace(finding, status="done" if box == "x" or section.is_done else finding.status or "open")
    if finding.kind == "question":
        return replace(finding, status="done" if section.is_done else "open")
    return finding


def _from_opening(finding: Finding, line: Line) -> Finding:
    text = finding.text
    if prefix := _PREFIX.match(text):
        return replace(finding, kind=_PREFIXES[prefix[1].lower()], text=text[prefix.end() :])
    end = next((index for index, run in enumerate(line) if run.kind == "close"), 0)
    bold = plain(line[:end]) if line and line[0] == Run("open", "**") else ""
    lead = bold or (text.partition(": ")[0] if ": " in text[:40] else "")
    rest = text[len(lead) :].lstrip(" :：\u2013\u2014-")
    if not lead or not rest:
        return finding
    if severity := _SEVERITY.fullmatch(lead):
        kind: Kind = "task" if finding.kind == "task" else "risk"
        return replace(finding, kind=kind, severity=severity[1].lower(), text=rest)
    if finding.kind == "point" and bold and _TIME.match(bold):
        return replace(finding, kind="event")
    is_label = bool(re.match(r" ?[:：]| [\u2013\u2014-] ", text[len(lead.rstrip(":：")) :]))
    is_name = len(lead.split()) <= 8 if bold else lead.istitle() and lead[0].isalpha() and not _LABEL.search(f"{lead}:")
    if finding.kind == "task" and is_label and is_name:
        if lead.lower().rstrip(":") == "owner":
            return finding
        return replace(finding, owner=_known(lead.rstrip(":： ")), text=rest)
    return finding


def _from_columns(finding: Finding, line: Line, header: Line) -> Finding:
    fields: dict[str, str | None] = {}
    kind, is_done, rest = finding.kind, False, []
    for title, value in zip(map(plain, cells(header)), map(plain, cells(line)), strict=False):
        title = title.lower()
        if field := next((name for name, titles in _COLUMNS.items() if re.match(rf"(?:{titles})\b", title)), None):
            rest += [value] if field in fields else []
            fields.setdefault(field, _known(value))
        elif title == "status":
            is_done = value.lower() in ("done", "closed", "complete", "completed")
            rest += [] if value.lower() == "open" or (is_done and kind == "task") else [value]
        else:
            kind = Section(kind).under(title.replace("action", "task")).kind if kind == "point" else kind
            rest.append(value)
    severity = fields.get("severity")
    return replace(
        finding,
        kind=kind,
        text=" | ".join(filter(None, rest)) or finding.text,
        owner=fields.get("owner"),
        due=fields.get("due"),
        severity=severity and severity.lower(),
        status="done" if is_done and kind == "task" else None,
    )


def _with_owner_and_date(finding: Finding) -> Finding:
    """A label goes from the text only together with a value that a field takes."""
    text, owner, due = finding.text, finding.owner, finding.due
    if not due and (stated := re.search(_DUE, text)):
        text, due = _without(stated), _known(stated[1])
    elif not due and (last := _LAST_LABEL.search(text)) and DATE.search(last[1]):
        due = last[1]  # in any language, a label that ends a task with a date is its deadline
    if not owner and (stated := _OWNER.search(text)):
        text, owner = _without(stated), _known(stated[1])
    if not due and (in_words := _DUE_IN_WORDS.search(text)):
        due = in_words[1]
    return replace(finding, text=text.strip() or finding.text, owner=owner, due=due)


def _without(label: re.Match[str]) -> str:
    before, after = label.string[: label.start()], label.string[label.end() :]
    return f"{before} {after}" if after[:1].isalnum() else before + after


def _known(value: str) -> str | None:
    return None if _UNKNOWN.fullmatch(value.strip()) else value.strip()
