"""Markdown as its reader sees it. What is hidden leaves empty lines, so that line numbers stay those of the file."""

import re
from dataclasses import replace

from fga.readers.decoding import tidy
from fga.readers.file import File, LeftOut
from fga.readers.formats import speech
from fga.readers.formats.html import HIDING_STYLE
from fga.readers.formats.writing import iso_date
from fga.sources.source import Source
from fga.text import regex

_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd")
_FRONT_MATTER = regex(
    r"\n*(?:---\n(?P<yaml>(?:.*\n){0,300}?)(?:---|\.\.\.)|\+\+\+\n(?P<toml>(?:.*\n){0,300}?)\+\+\+)$", re.M
)
_FIELD = regex(r"^([\w-][\w -]{0,40}?) ?[:=](?: +(.*))?$", re.MULTILINE)
_DATE_FIELDS = ("date", "created", "published", "pubdate")
_MORE_YAML = regex(r"\s*+(?:#.*\n\s*+)*+(?:- )?[a-z][\w.-]*:\s")
_HEADING = regex(r"^#{1,6} \S", re.MULTILINE)
_OPENING = regex(
    r"""(?:^|(?=[`\n<%]))(?:  # most characters are passed at this first test
        ^[ \t>]*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)
      | (?<![`\\])(?P<code>`{1,3}+)(?!`)[^\n]{1,1000}?(?<!`)(?P=code)(?!`)
      | \n\n(?P<indented>(?:\ {4}|\t)).*+(?:\n(?:\ {4}|\t).*+)*+
      | ^\[[^\]\n]{0,80}\]:\ *+(?:\#|<>)\ ++(?P<unused_link>[("'].*)
      | (?<!\\)(?P<comment><!--) | (?<!\S)(?P<obsidian>%%)
      | <(?P<tag>[a-z][a-z0-9]*+)(?P<attributes>(?:\s[^<>]*+)?)>)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_HIDDEN_ATTRIBUTE = regex(r"(?i)\shidden(?![\w-])")
_QUOTED = regex(r"\"[^\"]*\"|'[^']*'")


def read(file: File) -> Source | None:
    """None also for Markdown that hides nothing, since that is plain text."""
    if file.suffix not in (*_SUFFIXES, ".txt", ""):
        return None
    top, text, fields = _front_matter(file)
    # An editor shows the comments in a text file or in XML.
    if file.suffix in _SUFFIXES or fields or (not file.suffix and _HEADING.search(text) and text[0] not in "{["):
        text = visible(text, file.left_out, is_note=file.suffix == ".md" or bool(fields))
    if text == file.text:
        return None
    text = tidy(text)
    source = speech.read(file, text) or Source(file.name, text)
    if top and source.marks:
        marks = tuple((number, "") for number in range(1, top.count("\n") + 2))
        source = replace(source, text=f"{top}\n{source.text}", marks=marks + source.marks)
    elif top:
        source = replace(source, text=(top + source.text[top.count("\n") :]).rstrip())
    date = next(filter(None, (iso_date(fields.get(key)) for key in _DATE_FIELDS)), source.date)
    return replace(source, title=fields.get("title", ""), date=date)


def _front_matter(file: File) -> tuple[str, str, dict[str, str]]:
    """The properties as a list, since Obsidian and GitHub show them; the text without them; and their values.

    Fields are read line by line, since people write titles with colons, which a YAML parser refuses.
    """
    match = _FRONT_MATTER.match(file.text)
    if not match or (file.suffix not in _SUFFIXES and _MORE_YAML.match(file.text, match.end())):
        return "", file.text, {}
    block = match["yaml"] or match["toml"] or ""
    lines = [line for line in block.split("\n") if line and line[0] not in " \t-#[]"]
    if not lines or block[0] == "\n" or not all(map(_FIELD.match, lines)):  # text between two rules
        return "", file.text, {}
    fields = {key.lower(): text.strip("\"'>| ") for key, text in _FIELD.findall(block)}
    text = "\n" * match[0].count("\n") + file.text[match.end() :]
    if text.strip() and all(key == "title" or (key in _DATE_FIELDS and iso_date(fields[key])) for key in fields):
        return "", text, fields  # the source's title and date say it all
    properties = re.sub(r"(?m)^(?:#.*|---|\.\.\.|\+\+\+)$", "", match[0]).replace("\n- ", "\n  - ")
    return _FIELD.sub(r"- \g<0>", properties), text, fields


def visible(text: str, left_out: LeftOut, *, is_note: bool = False) -> str:
    """`text` without its comments, scripts and hidden elements. In code they are shown, and stay.

    Only a note has Obsidian's %% comments %%. Anywhere else, those signs are more likely a program's.
    """
    if not any(sign in text for sign in ("<", "%%", "]:")):
        return text
    kept, start, position = [], 0, 0
    ignored = set() if is_note else {"%%"}
    while opening := _OPENING.search(text, position):
        position = opening.end()
        kind = (opening["tag"] or opening["fence"] or opening["comment"] or opening["obsidian"] or "").lower()
        if not (opening["unused_link"] or (kind and kind not in ignored and _may_hide(opening))):
            continue
        if (end := _end(text, opening) if kind else position) is None:
            if opening["fence"]:
                break
            ignored.add(kind)  # looking again for an end that is not there would take quadratic time
            continue
        position = end
        if not opening["fence"]:
            kept += [text[start : opening.start()], "\n" * text.count("\n", opening.start(), end)]
            left_out["hidden element" if opening["tag"] else "comment"] += 1
            start = end
    return "".join([*kept, text[start:]])


def _may_hide(opening: re.Match[str]) -> bool:
    if not opening["tag"] or opening["tag"].lower() in ("script", "style", "template"):
        # Prose mentions <script> in the middle of a line.
        return not opening["tag"] or opening.string[opening.start() - 1 : opening.start()] in ("", "\n")
    attributes = opening["attributes"]
    return bool(HIDING_STYLE.search(attributes) or _HIDDEN_ATTRIBUTE.search(_QUOTED.sub("", attributes)))


def _end(text: str, opening: re.Match[str]) -> int | None:
    if opening["tag"]:
        depth = 1
        for tag in re.compile(rf"(?i)<(/?){opening['tag']}(?:\s[^<>]*+)?>").finditer(text, opening.end()):
            depth += -1 if tag[1] else 1
            if not depth:
                return tag.end()
        return None
    closing = rf"(?m)^[ \t>]*+{opening['fence']}[`~]*+$" if opening["fence"] else "-->" if opening["comment"] else "%%"
    found = re.compile(closing).search(text, opening.end())
    return found.end() if found else None
