"""The one detector of secrets, for masking and for the setting rules."""

import re
from collections.abc import Iterator
from itertools import chain

from fga.masking.assignments import find_labelled
from fga.masking.placeholders import PASSWORD, PLACEHOLDER, PRIVATE_KEY, SECRET, Found, joined, outside_placeholders
from fga.masking.values import is_stand_in
from fga.text import regex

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
_TOKENS = {
    "aws-key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|ABSK[A-Za-z0-9+/]{100,}=*",
    "github-token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "gitlab-token": r"gl(?:pat|dt|rt|ptt|cbt|ft|imt|oas|soat|agent|ffct)-[\w-]{20,}(?:\.\w{2,9}){0,2}",
    "slack-token": r"(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{14,}",
    "stripe-key": r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{12,}|whsec_[A-Za-z0-9+/]{24,}",
    "google-key": r"AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}[\w-]",
    "jwt": r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{8,}+){0,2}",
    "api-key": r"""sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}
        | (?:sk-|gsk_|xai-|pplx-|r8_|hf_|api_org_)[A-Za-z0-9]{30,}
        | SG\.[\w-]{20,}+\.[\w-]{30,} | (?:SK|key-)[0-9a-f]{32}\b | [0-9a-f]{32}-us\d\d?\b | xkeysib-[\w-]{60,}
        | (?:lin_api_|ntn_|NRAK-|PMAK-|AKCp|LTAI|AQVN|HRKU-)(?=[A-Za-z_-]{0,40}\d)[\w-]{20,}""",
    "token": r"""(?:npm_|pul-|pnu_|rubygems_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|sntryu_|sq[uap]_|dapi)[A-Za-z0-9]{32,}
        | (?:pypi-AgE|hv[sbr]\.|dckr_pat_|glsa_|glc_|sntrys_|ops_eyJ|ATATT3|pscale_(?:tkn|pw|oauth)_|sq0(?:atp|csp)-
            |dp\.(?:pt|st|sa|ct)\.|tskey-|sbp_|nfp_|fo1_|sgp_|sha256~|CLOJARS_|GR1348941|EAA[AMC]
            |[A-Za-z0-9]{14}\.atlasv1\.
          )(?=[A-Za-z_-]{0,40}\d)[\w=-]{22,}
        | [\w.~]{3}\dQ~[\w.~-]{31,34} | \d{8,10}:AA[\w-]{33}""",
    PRIVATE_KEY: r"AGE-SECRET-KEY-1[A-Z0-9]{58}|LS0tLS1CRUdJTi(?:BSU0EgUFJJVkFURS|BQUklWQVRF|BFQyBQUklWQVRF)[\w+/]+=*",
    "password-hash": r"\$(?:2[abxy]|[156y]|apr1|argon2id?)\$[\w./$=,+]{20,}",
}
_KINDS = list(_TOKENS)
# The group that tells the kind is empty and comes last: a branch that opens with a letter fails much sooner.
_BRANCHES = "|".join(f"(?:{pattern})()" for pattern in _TOKENS.values())
_TOKEN = regex(rf"(?:(?<![\w-])|(?<=\\[nt])|(?<=%[0-9A-F]{{2}}))(?:{_BRANCHES})", re.VERBOSE | re.ASCII)

_SHORTEST = 20
_TOKEN_BYTES = bytes(ord("x") if chr(byte).isalnum() or chr(byte) in "_-.~:+/=$," else ord(" ") for byte in range(256))

_BASE64 = "[A-Za-z0-9+/=]"
_GAP = r"""(?:\\{1,2}[nr]|[\s"',>#\\]){0,200}+"""
_KEY_START = r"-----? ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-----?"
_KEY_BODY = rf"{_GAP}({_BASE64}{{16,}}+(?:{_GAP}{_BASE64}{{16,}}+)*+)"
_LONGEST_KEY = 20_000


def find_secrets(text: str) -> list[Found]:
    """The secrets in a text, in order and apart. Only a private key spans lines."""
    lower = text.replace("İ", "I").lower()  # the one letter that grows in lower case
    passwords = (Found(*span, PASSWORD) for span in chain(find_labelled(text, lower), _in_context(text, lower)))
    finds = chain(_tokens(text), _private_keys(text), passwords)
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


def _tokens(text: str) -> Iterator[Found]:
    """Only long unbroken words can be tokens, and a byte search finds those far faster than the pattern could."""
    shape = text.encode("ascii", "replace").translate(_TOKEN_BYTES)
    for word in re.finditer(b"x" * _SHORTEST + b"x*", shape):
        for token in _TOKEN.finditer(text, *word.span()):
            if not is_stand_in(token[0]):
                yield Found(*token.span(), _KINDS[(token.lastindex or 0) - 1])


def _private_keys(text: str) -> Iterator[Found]:
    """What stands between the BEGIN and END lines, which say what it was and so stay."""
    for opening in re.finditer(_KEY_START, text) if "PRIVATE KEY" in text else ():
        start = opening.end()
        body = re.compile(_KEY_BODY).match(text, start)
        edge = re.compile(r"-----? ?(?:BEGIN|(END)) ").search(text, start, start + _LONGEST_KEY)
        if edge and edge[1]:
            # Headers, or a log's prefix on each line, may come before the first full line of the key.
            if first := body or re.compile(f"({_BASE64}{{60}})").search(text, start, edge.start()):
                inside = text[first.start(1) : edge.start()].replace("\\n", "  ").replace("\\r", "  ")
                yield Found(first.start(1), first.start(1) + len(inside.rstrip(" \t\r\n\"',>#\\")), PRIVATE_KEY)
        elif body:
            yield Found(*body.span(1), PRIVATE_KEY)
