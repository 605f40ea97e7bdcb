"""Secrets that their name gives away: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`, `<password>…`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from fga.masking import values
from fga.masking.found import PASSWORD, Found

_CUE = r"(?:pass|pw|psk|secret|token|key|credential|auth|salt|signing|encryption|pepper|jwt)[\w.-]{0,40}+"

_SECRET_NAME = r"""(?x)(?:
    pass_?(?:word|wd|phrase|code) | secret | api_?token | (?:^|_)(?:psk|requirepass|masterauth) | ._(?:pass|pwd|pw)
  | (?:api|access|secret|private|signing|encryption|master|licen[cs]e|auth|app|account|shared)_?key(?:_base)?
  | (?:access|auth|refresh|bearer|session|bot|private|admin|secret|security|github|vault)_?token
)(?:_?\d+|_(?:prod|production|staging|dev|test|old|new|value|b64|base64|confirmation))?$"""
_SECRET_IN_CAPITALS = r"(?:^|_)(?:PASS|TOKEN|SALT|CREDENTIALS?)$"
_MAYBE_SECRET_NAME = r"(?:^|_)(?:pass|password|pwd|secrets?|token|key|apikey|credentials?|auth|salt)(?:_|$)"
_PURPOSE = r"(?:signing|encryption|pepper|jwt)$"
"""A name that says only what a key is for. Its value may as well be an algorithm or a switch."""
_HARMLESS_NAME = r"""(?x)
    _(?:file|path|dir|name|id|ids|url|uri|type|ref|arn|length|size|count|limit|ttl|header|prefix|fingerprint|env)$
  | (?:^|_)(?:public|pub|host|cache|primary|foreign|sort|partition|idempotency|object|gpg|page|socket)_(?:key|token)
  | (?:^|_)(?:allow|use|has|is|ask|show|require|random|existing|no|[bep][oa][sd]|unk|first|second)_
"""

_ASSIGNMENT = r"""(?x)
    (?:\\?["']\]?|\*\*|`)?
    (?: (?P<sign> [ \t]*\n[ \t]*value:                    # Kubernetes, on the line below the name
                | ,\s*"value": | [ ]value=
                | :[ ]*[|>]-?\n                           # YAML, in a block
                | :[ ]?(?:str|string|String)[ ]= | :-
                | [ \t]{0,40}(?:=>|:=|\?=|=(?![=~])|:(?!:)|：)(?:\*\*(?=[ ]))?
                | >(?=[^<>\n]{1,500}</) )
      | (?P<loosely> (?<=["']), | [ ]+\|[ ] | [ ](?:is|was|to)(?:[ ](?:now|still|(?:set|changed|reset)[ ]to))?:?[ ] )
      | [ \t] )
    [ \t]{0,80}+
    (?: \\"(?P<escaped>(?:[^\\\n]|\\[^"\n]){0,4000}+)\\"
      | [bru]?"(?P<double>(?:[^"\\\n]|\\.){0,4000}+)"
      | [bru]?'(?P<single>(?:[^'\n]|''){0,4000}+)'
      | [`“](?P<ticked>[^`”\n]{0,4000}+)[`”]
      | ["']?(?P<bare>\S{1,4000}+) )
"""
_OPENS_LINE = r"""[ \t]*(?:[-#>][ \t]*)?(?:export[ \t]+)?["']?"""
_TAKES_A_WORD = r"(?:^|\s)(?:option|ENV|setenv|login \S+)\s+$"
_LOOK_BACK = 120


def find_assigned(text: str, lower: str) -> Iterator[Found]:
    done = 0
    for cue in re.finditer(_CUE, lower):
        if cue.start() < done:
            continue
        before = text[max(0, cue.start() - _LOOK_BACK) : cue.start()].rpartition("\n")[2]
        lead = before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")
        name = before[len(lead) :] + text[cue.start() : cue.end()]
        is_sure = (name in ("key", "key1") and lead.split() == ["option"]) or _says_secret(name)
        if is_sure is not None and (span := _value(text, cue.end(), lead, name, is_sure)):
            done = span[1]
            yield Found(*span, PASSWORD)


@lru_cache(maxsize=4096)
def _says_secret(name: str) -> bool | None:
    """True if the name is a secret's, False if only the value can tell, and None if it is not."""
    words = re.sub(r"[.-]+|(?<=[a-z])(?=[A-Z])", "_", name.lstrip("-")).lower()
    if re.search(_HARMLESS_NAME, words):
        return None
    if re.search(_SECRET_NAME, words) or re.search(_SECRET_IN_CAPITALS, name) or name in ("Pwd", "pwd", "--token"):
        return True
    return False if re.search(f"{_MAYBE_SECRET_NAME}|{_PURPOSE}", words) else None


def _value(text: str, at: int, lead: str, name: str, is_sure: bool) -> tuple[int, int] | None:
    """Where the value of the name that ends at `at` is, if that value is a secret."""
    if not (match := _assignment().match(text, at)):
        return None
    start, end = match.span(match.lastgroup or 0)
    sign, is_quoted = match["sign"] or "", match["bare"] is None
    opens_line = bool(re.fullmatch(_OPENS_LINE, lead)) or "value" in sign
    if sign == "=" and text[match.end("sign")] in " \t" and not is_quoted and not opens_line:
        return None  # `password= user=ann`
    if not is_quoted:
        end = start + len(_trimmed(match["bare"], lead, sign, opens_line))
    value = text[start:end]
    is_told = sign or name.startswith("-") or name.endswith(("requirepass", "masterauth"))
    is_told = is_told or (not match["loosely"] and re.search(_TAKES_A_WORD, lead))
    if not is_sure:
        is_secret = _is_odd_enough(value, name.lower()) and (is_told or values.is_random(value))
    elif not is_told:
        is_secret = values.is_no_word(value) and (is_quoted or not values.is_code(value))
    elif is_quoted:
        is_secret = not values.is_prose(value) and not _names_a_variable(value, name)
    elif values.is_word(value):
        rest = text[end : end + 200].partition("\n")[0].partition(" #")[0].rstrip()
        if opens_line and rest.startswith(" ") and (name.isupper() or name.islower()) and _is_phrase(value + rest):
            end, value, rest = end + len(rest), value + rest, ""
        is_secret = _is_word_a_value(value, name, sign, rest, lead if opens_line else None)
    else:
        is_in_env_file = name.isupper() and text[at:start] == "="
        is_in_yaml = opens_line and sign == ":" and not re.search(r"(?i)[(\[{,;]|pass|secret|token|key", match["bare"])
        is_secret = is_in_env_file or is_in_yaml or not values.is_code(value)
    if not is_secret or len(value) < 3 or values.is_stand_in(value) or values.is_location(value):
        return None
    return start, end


@cache
def _assignment() -> re.Pattern[str]:
    return re.compile(_ASSIGNMENT)


def _trimmed(word: str, lead: str, sign: str, opens_line: bool) -> str:
    """An unquoted value without the syntax that follows it. On a line of its own, any sign may be part of it."""
    if sign == ">":
        return word.partition("</")[0]
    if sign == ":-":
        return word.partition("}")[0]
    if opens_line and sign:
        return word.rstrip(",;\"'")
    in_query = "&#" if lead.endswith(("?", "&")) else ""
    value = re.split(rf"""["'`{in_query}]|[&;,][\w -]{{1,40}}=|\\n|</|\)\]""", word, maxsplit=1)[0]
    return value.rstrip(".,;:\\" if word.startswith(("$", "{", "[")) else ".,;:)]}\\")


def _is_odd_enough(value: str, name: str) -> bool:
    """Whether a value is a secret although its name, such as `token` or `key`, has innocent uses too."""
    is_odd = values.is_no_word(value) and not values.is_code(value)
    if name.endswith(("token", "pass")):
        return is_odd and len(value) >= 8
    if values.is_algorithm(value):
        return False
    if re.search(f".key$|{_PURPOSE}", name) and is_odd and re.fullmatch(r"(?=(?:\D*\d){4})[A-Za-z\d]{12,}", value):
        return True
    return values.is_random(value) and not values.is_identifier(value)


def _names_a_variable(value: str, name: str) -> bool:
    """As in `ENV_TOKEN = "GITHUB_TOKEN"` and `API_KEY = "x-api-key"`."""
    return (
        values.is_word(value)
        and bool(re.search("[_-]", value))
        and (
            (value.isupper() and _says_secret(value) is not None)
            or value.lower().replace("-", "_").endswith(name.lower())
        )
    )


def _is_phrase(words: str) -> bool:
    return words.count(" ") >= 2 and words.islower() and values.is_word(words) and not values.is_prose(words)


def _is_word_a_value(word: str, name: str, sign: str, rest: str, indent: str | None) -> bool:
    """Whether a plain, unquoted word is a password, and not a variable, a type or the start of a sentence."""
    if values.is_code(word) or rest.startswith((",", ")", "(", "[", ".", ":")):
        return False
    if not sign:
        goes_on = re.match(r" [a-z]+ [a-z]", rest)
        return not (word.isupper() or word.startswith("-") or values.is_prose(f"{word} ") or goes_on) and len(word) > 4
    if sign in ("=", ":-", ">"):
        return name.isupper() or sign != "=" or (_says_secret(word) is None or not rest)
    if rest.strip("\"'") or indent is None:
        is_variable = name.isupper() and "_" in name and not re.match(r" [a-z]", rest)
        is_noted = "password" in name.lower() and not rest and word.islower() and len(word) > 5
        return sign.endswith(":") and (is_variable or is_noted)
    if sign.endswith(":"):
        return name.isupper() or not re.fullmatch(r"(?:[A-Z][a-z]+){2,}|_\w+", word)
    return not indent and "_" not in word and not name.startswith(("_", "self."))
