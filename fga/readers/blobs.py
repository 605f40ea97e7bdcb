"""Embedded base64, which nobody reads and a model would be paid to."""

import re

from fga.readers.file import LeftOut
from fga.text import regex

_LONG = 1000
"""Shorter runs may be keys or hashes. They stay, for the setting rules and for masking."""
_LONGEST_SECRET = 16_000

_CHARACTER = r"[A-Za-z0-9+/_-]"
_NEXT_LINE = r"(?:\n[ \t>]*+|\\n)"
_BLOB = regex(
    rf"""(?P<key>PRIVATE\ KEY(?:\ BLOCK)?-----(?:[^-]|-(?!----)){{0,{_LONGEST_SECRET}}}+)
      | (?<!{_CHARACTER})(?:
          (?P<token>eyJ[\w-]{{8,{_LONGEST_SECRET}}}+(?:\.[\w-]{{0,{_LONGEST_SECRET}}}+){{2,4}})
        | (?:(?<=;base64,)(?P<uri>)|(?={_CHARACTER}{{60}})){_CHARACTER}++
          (?:{_NEXT_LINE}{_CHARACTER}{{60,}}+)*+
          (?:{_NEXT_LINE}(?:[A-Za-z0-9+/]++(?==+(?![\w"']\w))|(?:[A-Za-z0-9+/]{{4}}){{4,}}+$))?=*+
      )""",
    re.VERBOSE | re.MULTILINE,
)


def without_base64(text: str, left_out: LeftOut) -> str:
    """`text` with a few words for each blob, and as many lines as before. Private keys and JWTs stay."""

    def replace(match: re.Match[str]) -> str:
        if match["key"] or match["token"] or (match["uri"] is None and not _is_encoded(match[0])):
            return match[0]
        left_out["base64 block"] += 1
        return "(base64 left out)" + "\n" * match[0].count("\n")

    return _BLOB.sub(replace, text)


def _is_encoded(run: str) -> bool:
    """Long rules, digits, hashes and gene sequences lack the mix of letters; lists of paths lack the capitals."""
    if len(run) < _LONG:
        return False
    sample = run[:4000]
    return len(re.findall("[A-Z]", sample)) * 5 > len(sample) and all(re.search(each, run) for each in ("[g-z]", r"\d"))
