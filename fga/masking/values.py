"""Judge a value by its looks: a stand-in for a secret, a piece of code, or something random."""

import re

_STAND_IN = r"""(?ix)
    \$\{.* | \$\(.* | (?-i:\$[A-Z_][A-Z0-9_]*|\$[a-z_][A-Za-z_.:]*|\$\d) | %\w+% | %(?:\(\w+\))?[srv]
  | .*\{\{.* | [#]?\{[\w.\[\]'"()!:]*\} | <.*> | <[\w-]+ | \[[a-z _-]*\] | @\w+@ | __\w+__
  | !(?:vault|secret|ref|sub|env)
  | (?:ENC[\[(]|(?:op|vault|env|file|secret|ref\+\w+):[/a-z_]|arn:aws:|os\.environ/).*
  | \W* | x+ | .*(?:x{6}|\*{3}|\.{3}|…|•{3}).*
  | (?:.*[\W_])?(?:your|insert|replace|enter|paste)[\W_].* | your[a-z]*(?:key|token|secret|password)\w* | .*[\W_]here
  | (?:.*[\W_])?(?:change[\W_]?(?:me|this)|replaceme|placeholder|redacted|masked|todo|tbd)(?:[\W_].*)?
  | (?:my|some|example|sample|dummy|fake)[_-](?:[a-z]+[_-])*(?:key|token|secret|password)
  | true|false|yes|no|on|off|none|null|nil|undefined|empty|unset|n/a|required|optional|enabled|disabled|hidden|[01]
  | string\??
"""
_CODE = r"""(?x)
    [A-Za-z_][\w.]*(?:\((?:[A-Za-z_'"()\[].*|\d{0,3}\)?)|\[[\w.:'"/\[\]-]*)  # a call or an index
  | [A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]+\d{0,2})+                        # an attribute
  | [\w.]*[A-Za-z\d](?:Private|Public)Key\w*                            # a class of keys
  | [(\[{].* | [*&][a-z_-]+                                             # a collection, a pointer or a YAML alias
  | (?i:str|string|bytes|int|bool|boolean|any|text|object|number|secretstr|await|new|lambda|not|self|this)
"""
_ALGORITHM = r"""(?ix)(?:
    hmac|sha|md|rsa(?:ssa)?|ecdsa|ecdhe?|eddsa|ed|aes|chacha|poly|gcm|cbc|ctr|xts|kw|oaep|pkcs|pss|mgf|nistp|secp
  | with|and|encryption|padding|[hrep]s|[aprkv](?=\d)|\d{1,5}+|[-_/+]
)++"""
_LOCATION = r"(?:~|\.{1,2})?(?:/[a-z_.][\w.-]*)+/?|[A-Z]:\\.*|\w+://.*|[\w./-]+\.(?:pem|key|crt|json|txt|p12|ya?ml)"
_PROSE = r"(?i)\b(?:the|an?|to|of|for|is|are|be|not|or|and|in|if|with|no|your|see|pass\w*|secret|token|key)\b|[.:?]$"


def is_stand_in(value: str) -> bool:
    """Whether it only says where a secret would go: `${DB_PASSWORD}`, `<token>`, `your_key_here`, `****`, `no`."""
    return bool(re.fullmatch(_STAND_IN, value[:200]))


def is_code(value: str) -> bool:
    return bool(re.fullmatch(_CODE, value[:200]))


def is_algorithm(value: str) -> bool:
    """Whether it names one, as `RS256` and `SHA256withRSAandMGF1` do."""
    return bool(re.fullmatch(_ALGORITHM, value))


def is_location(value: str) -> bool:
    """Whether it is a path or an address. Base64 may open with a slash too."""
    return bool(re.fullmatch(_LOCATION, value)) and not (value.count("/") < 3 and is_random(value))


def is_prose(value: str) -> bool:
    """Whether it is a sentence about a secret, and so no passphrase."""
    return value.count(" ") >= (3 if re.search(r"\d", value) else 1) and bool(re.search(_PROSE, value))


def is_word(value: str) -> bool:
    return re.sub(r"[_'’ -]", "", value).isalpha()


def is_no_word(value: str) -> bool:
    """Whether it would stand out in a sentence, as `hunter2` does, and `SHA-256` and `12-character` do not."""
    if len(value) < 6 or re.search(r"(?i)[ =]|^(?:sha|md|base|utf|aes|pkcs|rfc|argon)[-#]?\d|^\d+-", value.rstrip("=")):
        return False
    return bool(re.search(r"\d", value) and re.search(r"[^\W\d_]{2}", value))


def is_random(value: str) -> bool:
    """Whether it looks made by a machine: long, and often changing between digits, capitals and small letters."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~-]+", value) or not re.search(r"\d", value):
        return False
    changes = re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])", value)
    return len(changes) * 6 >= len(value) and not is_code(value)


def is_identifier(value: str) -> bool:
    """Whether it could be a UUID, a commit or a checksum."""
    return bool(re.fullmatch(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}|[0-9a-f]{64}", value))
