"""The one detector of secrets, for masking and for the setting rules."""

import re
from collections.abc import Iterator
from itertools import chain

from fga.masking.assignments import find_labelled
from fga.masking.formats import find_private_keys, find_tokens
from fga.masking.found import PASSWORD, Found, joined
from fga.masking.placeholders import PLACEHOLDER, SECRET, outside_placeholders
from fga.masking.values import is_stand_in

_WORD = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`]{1,200}))"""
_OPTIONS = r"(?:[^\n|;]|\\\n){0,300}?"
_PIPED = r"""(?:\\n)?["']?[ ]{0,9}\|[ ]{0,9}"""
_ACCOUNT = r"""["']?[\w.${}-]{1,40}:"""
_PRINTED = rf"""(?:-[ne]{{1,2}}[ ]|["']%s(?:\\n)?["'][ ])?(?:
    {_ACCOUNT}([^\n"']{{1,200}}?){_PIPED}(?:sudo[ ])?(?:/[\w/]{{1,20}}/)?chpasswd
  | ["']?([^\s"']{{1,200}}?){_PIPED}(?:sudo[ ]-k?s[ ]|[^\n|;]{{0,100}}?(?:passwd[ ](?:\w+[ ])?--|--password-)stdin)
)"""

# Each is tried on lower-case text, after the words that it opens with. The group that matches is the secret.
_CONTEXTS = {
    "://": r"""[^\s:/@"'<>]{0,200}+:(?!\d{1,5}[/,])([^\s"'<>]{1,200}?)@(?![^\s/@"',]{0,200}@)[\w\[$]""",
    "//": r"(?=[a-z]{0,40}\d)(\w{20,200})(?::x-oauth-basic)?@",
    "hook": r"(?:s\.slack\.com/[a-z]+|s(?<=discord.com/api/webhooks)/\d+|\.office\.com/webhookb2)/([\w@/-]{20,})",
    "authorization": r"""\\?["']?\]?[ \t]{0,9}[:=, ][ \t]{0,9}\\?["']?(?:basic|bearer|token|bot|apikey)[ ]+"""
    r"(?!auth|token|credential|header|scheme)([\w.~+/-]{8,}=*)",
    "bearer ": r"(?=[a-z]{0,200}[\d_=+/])([\w.~+/-]{15,}[\w=]=*)",
    "cookie: ": r"[^\n]{0,300}?(?:sess|sid|auth|token|jwt)[\w.-]{0,30}=([\w%.:+/=-]{8,})",
    # A line of .pgpass, from its port on.
    ":": r"(?:[56]\d{3}|(?<!:\*:)\*):(?![\da-f]{4}:)[\w*-]{1,63}:[a-z*][\w*.-]{0,63}:([^\s:\"']{4,200})(?![^\s\"'])",
    "sig": r"(?:nature)?=([\w%+/]{24,}=*)",
    "curl ": rf"""{_OPTIONS}(?<=\s)(?:-u ?|--user[ =])["']?[^\s:]{{0,100}}:([^\s"'`]{{1,200}})""",
    "mysql": rf"(?:dump|admin)?(?= ){_OPTIONS} -p(?![\d]{{4,5}}\s){_WORD}",
    "sshpass -p": f" ?{_WORD}",
    "redis-cli": f"{_OPTIONS} -a {_WORD}",
    "docker login": f"{_OPTIONS} -p {_WORD}",
    "echo ": f"(?x:{_PRINTED})",
    "printf ": f"(?x:{_PRINTED})",
    "chpasswd": rf""" ?<<(?:< ?|-? ?["']?\w{{1,20}}["']?\n){_ACCOUNT}([^\s"']{{1,200}})""",
    "htpasswd -": rf"(?=[a-z]{{0,5}}b)(?:(?=[a-z]{{0,5}}n)[a-z]+|[a-z]+ [^\s-]\S{{0,200}}) [\w.@]{{1,60}} {_WORD}",
    "identified ": r"(?:with \w+ )?by '([^'\n]{1,200})'(?=[;\"]|\s+(?:with|require|password)|[ ]*(?:\n|$))",
    " password '": r"([^'\s]{1,200})'(?:;| [a-z]+[ ;])",
}


def find_secrets(text: str) -> list[Found]:
    """The secrets in a text, in order and apart. Only a private key spans lines."""
    lower = text.replace("İ", "I").lower()  # the one letter that grows in lower case
    passwords = (Found(*span, PASSWORD) for span in chain(find_labelled(text, lower), _in_context(text, lower)))
    finds = chain(find_tokens(text), find_private_keys(text), passwords)
    return joined(outside_placeholders(text, finds))


def find_masked_too(text: str) -> list[Found]:
    """As `find_secrets`, with each placeholder that stands where the secret itself would have been found."""
    opening = f"{SECRET}-{PASSWORD}-"
    text = text.replace(opening, "aB1cD2eF3gH4iJ5kL6"[: len(opening)])
    masked = re.finditer(f"(?={SECRET}){PLACEHOLDER}", text) if f"{SECRET}-" in text else ()
    return joined([*find_secrets(text), *(Found(*each.span(), each[0][len(SECRET) + 1 : -9]) for each in masked)])


def _in_context(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """Secrets in addresses, headers and commands."""
    for opening, pattern in _CONTEXTS.items():
        for match in re.finditer(re.escape(opening) + pattern, lower):
            if not is_stand_in(text[slice(*(span := match.span(match.lastindex or 0)))]):
                yield span
