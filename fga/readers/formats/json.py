"""JSON with its escapes decoded, so that its words can be read and quoted."""

import json
import re

from fga.readers.decoding import tidy
from fga.readers.file import File
from fga.sources.source import Source
from fga.text import printable, regex

_SUFFIXES = (".json", ".jsonc", ".jsonl", ".ndjson")
"""These are decoded even if a comment or a comma too many makes them invalid."""
_STRING = regex(r'"(?:[^"\\]++|\\.)*+"?')
_BYTES = regex(r'"MESSAGE" ?: ?\[([\d,\s]++)\]')


def read(file: File) -> Source | None:
    """None also for JSON without escapes, since that is plain text."""
    text = without_byte_lists(file.text)
    if "\\" not in text and text == file.text:
        return None
    is_named, looks_like_json = file.suffix in _SUFFIXES, re.match(r"\s*[{\[]", text)
    if not (is_named or (looks_like_json and (_parses(text) or all(map(_parses, filter(None, text.split("\n"))))))):
        return None
    lines = [
        (number, tidy(piece))
        for number, line in enumerate(text.split("\n"), 1)
        for piece in (_STRING.sub(_decoded, line) if "\\" in line else line).split("\n")
    ]
    marks = tuple((number, "") for number, _ in lines) if lines[-1][0] != len(lines) else ()
    return Source(file.name, "\n".join(line for _, line in lines), marks)


def without_byte_lists(text: str) -> str:
    """`journalctl -o json` writes a message that has colours as a list of its bytes."""
    return _BYTES.sub(_as_string, text)


def _as_string(numbers: re.Match[str]) -> str:
    data = bytes(int(number) % 256 for number in re.findall(r"\d{1,3}", numbers[1]))
    return '"MESSAGE":' + json.dumps(printable(data.decode(errors="replace"))) + "\n" * numbers[0].count("\n")


def _parses(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _decoded(string: re.Match[str]) -> str:
    if "\\" not in string[0] or not _parses(string[0]):
        return string[0]
    text: str = json.loads(string[0]).replace("\r\n", "\n").replace("\r", "\n")
    # One word may be a password, whose end masking finds by the closing quotation mark.
    return '"{}"'.format(text if " " in text else text.replace('"', r"\""))
