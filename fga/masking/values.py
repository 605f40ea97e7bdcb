"""Judge a value by its looks: a stand-in for a secret, a piece of code, or something random."""

import re

_STAND_IN = r"""(?ix)
    \$\{.* | \$\(.* | (?-i:\$[A-Z_][A-Z0-9_]*|\$[a-z_]+(?:[.:][\w.:]+)?|\$\d)    # ${NAME}, $(command), $NAME, $1
  | \$[a-z_]*(?:pass(?:word)?|pwd|token|key|(?:client|app|api)secret)            # $dbPassword
  | %\w+% | %(?:\(\w+\))?[srv] | .*\{\{.* | [#]?\{[\w.\[\]'"()!:]*\}             # %NAME%, %s, {{ name }}, {name}
  | <.*> | <[\w-]+ | \[[a-z _-]*\] | @\w+@ | __\w+__                             # <token>, [hidden], @NAME@
  | !(?:vault|secret|ref|sub|env)                                                # a YAML tag
  | (?:ENC[\[(]|(?:op|vault|env|file|secret|ref\+\w+):[/a-z_]|arn:aws:|os\.environ/).*  # kept elsewhere
  | \W* | x+ | .*(?:x{6}|\*{3}|\.{3}|…|•{3}).*                                   # blanked out
  | (?:.*[\W_])?(?:your|insert|replace|enter|paste)[\W_](?:\D*|.*(?:key|token|secret|pass).*)  # your_key
  | your[a-z]*(?:key|token|secret|password)\w* | .*[\W_]here                     # yourApiKey, token-here
  | (?:.*[\W_])?(?:change[\W_]?(?:me|this)|replaceme|placeholder|redacted|masked|todo|tbd)(?:[\W_]\D*)?
  | (?:my|some|example|sample|dummy|fake)[_-](?:[a-z]+[_-])*(?:key|token|secret|password)
  | true|false|yes|no|on|off|none|null|nil|undefined|empty|unset|n/a|required|optional|enabled|disabled|hidden|[01]
  | string\??
"""
_CODE = r"""(?x)
    [A-Za-z_][\w.]*(?:\((?:[A-Za-z_'"()\[].*|\d{0,3}\)?)|\[[\w.:'"/\[\]-]*)  # a call or an index
  | [A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]+\d{0,2})+                        # an attribute
  | [\w.]*[A-Za-z\d](?:Private|Public)Key\w*                            # a class of keys
  | [(\[{].* | [*&][a-z_-]+ | \$[A-Za-z_]+                              # a collection, a pointer or a variable
  | (?i:str|string|bytes|int|bool|boolean|any|text|object|number|secretstr|await|new|lambda|not|self|this)
"""
_TECHNICAL = r"""(?ix)
    (?: hmac|sha|md|rsa(?:ssa)?|ecdsa|ecdhe?|eddsa|ed|aes|chacha|poly|gcm|cbc|ctr|xts|kw|oaep|pkcs|pss|mgf|nistp|secp
      | with|and|encryption|padding|base|utf|rfc|argon2id|pbkdf|oauth|[hrep]s|[aprkv](?=\d)|\d{1,5}+|[-_/+#]
    )++                                                           # an algorithm, such as SHA256withRSA
  | .*[ =<>{}\\].* | [@%][a-z_-]+(?:\d{0,2}|[./].*) | 1password   # an expression or a name
  | \d+(?:-[a-z]+|[a-z]{1,2}|(?:bit|byte|char|sec|min|hour|day)s?) | [\d:.,/TZ+-]+  # an amount or a time
  | (?-i: [A-Z]+[-#]\d+ | [Tt]est[A-Z_][\w/]* )                   # a ticket or a test
  | (?-i: [\w@./*-]+\.(?:[a-z]{2,4}(?::\d+)?|[A-Z][a-z]\D*) )     # a file, a host or a member
"""
_LOCATION = r"(?:~|\.{1,2})?(?:/[a-z_.][\w.-]*)+/?|[A-Z]:\\.*|\w+://.*|[\w./-]+\.(?:pem|key|crt|json|txt|p12|ya?ml)"
_PROSE = r"(?i)\b(?:the|an?|to|of|for|is|are|be|not|or|and|in|if|with|no|your|see|pass\w*|secret|token|key)\b|[.:?]$"


def is_stand_in(value: str) -> bool:
    """Whether it only says where a secret would go: `${DB_PASSWORD}`, `<token>`, `your_key_here`, `****`, `no`."""
    return bool(re.fullmatch(_STAND_IN, value[:200]))


def is_code(value: str) -> bool:
    return bool(re.fullmatch(_CODE, value[:200]))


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
    has_digit_or_sign, has_letters = re.search(r"\d|\w[!#$%&*@^]+\w", value), re.search(r"[^\W\d_].*[^\W\d_]", value)
    if len(value) < 6 or not has_digit_or_sign or not has_letters or re.fullmatch(_TECHNICAL, value[:200].rstrip("=")):
        return False
    return not (is_code(value) or is_location(value) or is_stand_in(value))


def is_strong(value: str) -> bool:
    """Whether it is mixed as only a password is. `web01`, `Office365` and `Base64Encoder` are not."""
    is_mixed = re.search(r"[a-z].*[!#$%&*@^]|^(?=.*[A-Z])(?=.*[a-z])[^\W_]*_?\d", value) and len(value) >= 8
    is_camel_case = re.fullmatch(r"(?:\d{0,3}+[A-Z]++[a-z]*+)++\d{0,3}", value)
    return bool(is_mixed) and not is_camel_case and is_no_word(value)


def is_random(value: str) -> bool:
    """Whether it looks made by a machine: long, and often changing between digits, capitals and small letters."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~-]+", value) or not re.search(r"\d", value):
        return False
    changes = re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])", value)
    return len(changes) * 6 >= len(value) and not is_code(value)
