"""Secrets that a label gives away: whatever is assigned to it, and a value near it that is no word."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from fga.masking import values
from fga.text import regex

_TRANSLATED = (
    "passwort|kennwort|wachtwoord|contraseña|mot de passe|senha|parola|hasło|heslo|lösenord|passord|adgangskode"
    "|salasana|jelszó|şifre|kata sandi|mật khẩu|пароль|κωδικός|סיסמה|كلمة المرور|पासवर्ड|密码|密碼|パスワード|비밀번호"
)
_LOOSE = "парол|zugangsdaten|clave|mdp|口令|p/w|door code|alarm code|access code|recovery code|backup code"
_STEMS = "pass|pw|psk|pin(?<![a-z]pin)|secre|securest|token|key|cred|auth(?![a-z])|salt|signing|encr|pepper|jwt|docke"
_ALL_CUES = sorted(f"{_STEMS}|{_TRANSLATED}|{_LOOSE}".split("|"))
_CUES = ["|".join(cues) for _, cues in groupby(_ALL_CUES, key=lambda cue: cue[0])]
"""Where to look, by first letter. A pass for each letter takes a third of the time of one pass for all."""

# These judge a name as `_words` spells it: `dbPassword` and `db.password` are both `db_password`.
_SECRET_NAME = rf"""(?x)(?:
    pass_?(?:word|wd|phrase|code) | secret | api_?token | (?:^|_)(?:psk|requirepass|masterauth) | ._(?:pass|pwd|pw)
  | (?:api|access|secret|private|signing|encryption|master|licen[cs]e|auth|app|account|shared)_?key(?:_base)?
  | (?:access|auth|refresh|bearer|session|bot|private|admin|secret|security|github|vault)_?token | (?-x:{_TRANSLATED})
)(?:_?\d+|_(?:prod|production|staging|dev|test|old|new|value|b64|base64|confirmation))?$"""
_LABEL = rf"(?:^|_)(?:pw|pin|pincode|creds|credentials|passwords|secure_string|{_LOOSE}|(?:{_TRANSLATED})\w{{1,3}})$"
_MAYBE_SECRET_NAME = r"""(?x)(?:^|_)(?:pass|password|pwd|secrets?|token|key|apikey|credentials?|auth|salt)(?:_|$)
  | (?:signing|encryption|pepper|jwt|dockerconfigjson)$"""
_HARMLESS_NAME = r"""(?x)
    _(?:file|path|dir|name|id|ids|url|uri|type|ref|arn|length|size|count|limit|ttl|header|prefix|fingerprint|env)$
  | (?:^|_)(?:public|pub|host|cache|primary|foreign|sort|partition|idempotency|object|gpg|page|socket)_(?:key|token)
  | (?:^|_)(?:allow|use|has|is|ask|show|require|random|existing|no|bos|eos|pad|unk|first|second)_
"""

_SECRET_AS_SPELLED = r"(?:^|_)(?:PASS|TOKEN|SALT|CREDENTIALS?)$|^(?:[Pp]wd|--token)$"
_NAME_END = regex(rf"(?:{_TRANSLATED}|{_LOOSE}|\w)[a-z\d_.-]{{0,40}}(?<!\.)")
_ASSIGNMENT = regex(r"""(?x)
    (?:\\?["']\]?|\*\*|`)?                                # what closes the name
    (?: (?P<sign> [ \t]*\n[ \t]*value:                    # Kubernetes, on the line below the name
                | ,\s*"value": | [ ]value=                # a name and a value as two fields
                | :[ ]*[|>]-?\n                           # YAML, in a block
                | :[ ]?(?:str|string|String)[ ]= | :-     # after a type; a shell's default
                | [ \t]{0,40}(?:=>|:=|\?=|=(?![=~])|:(?!:)|：)(?:\*\*(?=[ ]))?
                | >(?=[^<>\n]{1,500}</) )                 # an XML element
      | [ \t] )                                           # no sign, as after a flag
    [ \t]{0,80}+
    (?: \\"(?P<escaped>(?:[^\\\n]|\\[^"\n]){0,4000}+)\\"
      | [bru]?"(?P<double>(?:[^"\\\n]|\\.){0,4000}+)"
      | [bru]?'(?P<single>(?:[^'\n]|''){0,4000}+)'
      | [`“](?P<ticked>[^`”\n]{0,4000}+)[`”]
      | ["']?(?P<bare>[^\s，。]{1,4000}+) )
""")
_OPENS_LINE = r"""[ \t]*(?:[-#>][ \t]*)?(?:export[ \t]+)?["']?"""
_TAKES_A_WORD = r"(?:^|\s)(?:option|ENV|setenv|login \S+)\s+$"
_UUID_OR_CHECKSUM = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{40}|[0-9a-f]{64}"
_LOOK_BACK = 120

_REACH = regex(r"""(?xm)
    (?: [^\n.?。,;]{1,20}+ | [.?](?!\s)         # a few words, to the end of the sentence
      | [,;](?!\s*["']?[\w-]+["']?[:=]) ){0,6}+  # or to another field
    (?: (?:(?<=[:：])|(?<=[Pp]assword)(?=\s+\S+$)) \s{1,80}   # a label at a line's end goes on in the next,
        (?: (?:```|[->*]|(?<=\n)[A-Z\d\[].{0,60}:) \s(?=\S+$) )? )?  # perhaps after a fence, a bullet or a name
    (?: [^\s,;。]\S{0,300} )?                   # the rest of the last word
""")
_WORD = regex(r"""(?x)
    (?: [(\[*:=]++ | [a-z]++[:/](?!\S*/) )?+                  # signs, or `admin/`, before it
    ( [^\s"'`|«»“-„\u3000-\ud7ff\uff00-\uffef]{4,}+ )         # it ends at a quote, or at Chinese or Japanese
""")
_INTRODUCES = regex(r"""(?ix)(?:
    ^(?!,)(?:\W*to)?                  # nothing between the label and the value
  | [:：/→—] | [-=]>                  # a sign that points
  | \b(?:is|it.s|are|was|now|still|(?:set|changed|reset|it)[ ]to)
  | \b(?:ist|lautet|es|est|[éè]|är|er|jest) | [是为は는]  # "is" in other languages
)\W*\Z""")
_NAMED_AFTERWARDS = regex(r"""[`"']?([^\s`"']+)[`"']? (?:is|as) (?:the|my|our|your|his|her|their) (?:\w+ ){0,3}\Z""")
_NAMES_ANOTHER_THING = regex(r"(?i)(?:\b(?:user|login|host|ticket|error|commit|for|from|by|on|in)|id|name)\W+\Z")
_HEADS_COLUMN = regex(r"""(?x)                  # \0 stands for the label, and the group is the separator
    ([|\t,;]) [ "*]* (?:\w+[ ])? \0 (?:[ ]\(\w+\))? [ "*\r]* (?:\1|$)
  | ^"?\0"? ([\t,;])                            # in the first column
""")


_Span = tuple[int, int]


def find_labelled(text: str, lower: str) -> Iterator[_Span]:
    done = 0
    for at in sorted(use.start() for cues in _CUES for use in re.finditer(cues, lower)):
        if at < done or not (cue := _NAME_END.match(lower, at)):
            continue
        before = text[max(0, at - _LOOK_BACK) : at]
        line = before.rpartition("\n")[2]
        lead = line.rstrip(string.ascii_letters + string.digits + "_.-")
        name, done = line[len(lead) :] + text[at : cue.end()], cue.end()
        is_sure = (name in ("key", "key1") and lead.split() == ["option"]) or _says_secret(name)
        # A test runner prints PASS too, but with no = after it and no login before it.
        is_verdict = name == "PASS" and "=" not in text[done : done + 2] and not re.search("USER|LOGIN", before)
        if is_sure is None or "SECRET-" in name:
            continue
        if span := _assigned(text, done, lead, name, is_sure and not is_verdict):
            done = span[1]
            yield span
        elif not is_verdict and not text.startswith("(", done):
            is_label = is_sure or bool(re.search(_LABEL, _words(name)))
            yield from _near(text, done, name, is_label)
            if is_label:
                yield from _before(done - len(name), lead)
                yield from _in_column(text, done, lead, name)


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return re.sub(r"[.-]+|(?<=[a-z])(?=[A-Z])", "_", name.lstrip("-")).lower()


@lru_cache(maxsize=4096)
def _says_secret(name: str) -> bool | None:
    """True if the name is a secret's, False if only the value can tell, and None if it is not."""
    if re.search(_HARMLESS_NAME, words := _words(name)):
        return None
    if re.search(_SECRET_NAME, words) or re.search(_SECRET_AS_SPELLED, name):
        return True
    return False if re.search(f"{_MAYBE_SECRET_NAME}|(?-x:{_LABEL})", words) else None


def _near(text: str, at: int, name: str, is_label: bool) -> Iterator[_Span]:
    """The values in the next few words. The less a label or a sentence says, the odder a value must look."""
    for word in _WORD.finditer(text, at, reach.end()) if (reach := _REACH.match(text, at)) else ():
        value = word[1].rstrip(".,;:?)]*\\")
        if not (_fits(value, name) if is_label else values.is_random(value) and _is_odd_enough(value, "")):
            continue
        between = text[at : word.start(1)]
        is_pointed_at = _INTRODUCES.search(between) or (is_label and values.is_strong(value))
        if is_pointed_at and not _NAMES_ANOTHER_THING.search(between):
            yield word.start(1), word.start(1) + len(value)


def _before(at: int, lead: str) -> Iterator[_Span]:
    """As in `Use Gull5&Anchor as the password`."""
    if (match := _NAMED_AFTERWARDS.search(lead)) and values.is_strong(match[1]):
        yield at - len(lead) + match.start(1), at - len(lead) + match.end(1)


def _in_column(text: str, at: int, lead: str, name: str) -> Iterator[_Span]:
    """The values below a label that heads a table's column."""
    rest = text[at : at + 1000].partition("\n")[0]
    if not (edge := _HEADS_COLUMN.search(f"{lead[-40:]}\0{rest[:40]}")):
        return
    cell = re.compile(rf'(?:^|{re.escape(edge[1] or edge[2])})[ `]*("[^"]*"|[^{edge[1] or edge[2]}]*)')
    starts = [each.start(1) for each in cell.finditer(lead + name + rest)]
    column, width = bisect_right(starts, len(lead)) - 1, len(starts)
    for row in re.compile(".+").finditer(text, at + len(rest)) if width > 1 else ():
        if len(cells := list(cell.finditer(row[0]))) < 2 or (len(cells) == width and name in cells[column][1]):
            break
        if len(cells) == width and _fits(value := cells[column][1].strip(' "`\r'), name):
            start = row.start() + row[0].index(value, cells[column].start())
            yield start, start + len(value)


@lru_cache(maxsize=4096)
def _fits(value: str, name: str) -> bool:
    """Whether it could be what a label promises: a number of a PIN's length, or something that is no word."""
    digits = 4 if name.lower().endswith(("pin", "code")) else 6
    return len(value) >= digits if value.isdigit() else values.is_no_word(value)


def _assigned(text: str, at: int, lead: str, name: str, is_sure: bool) -> _Span | None:
    """Where the value of the name that ends at `at` is, if that value is a secret."""
    if not (match := _ASSIGNMENT.match(text, at)):
        return None
    start, end = match.span(match.lastgroup or 0)
    sign, is_quoted = match["sign"] or "", match["bare"] is None
    if not (sign or re.search("^-|requirepass$|masterauth$", name) or re.search(_TAKES_A_WORD, lead)):
        return None
    opens_line = bool(re.fullmatch(_OPENS_LINE, lead)) or "value" in sign
    if sign == "=" and text[match.end("sign")] in " \t" and not is_quoted and not opens_line:
        return None  # `password= user=ann`
    if not is_quoted:
        end = start + len(_trimmed(match["bare"], lead, sign, opens_line))
    value = text[start:end]
    if not is_sure:
        is_secret = _is_odd_enough(value, name)
    elif is_quoted:
        is_secret = not values.is_prose(value) and not _names_a_variable(value, name)
    elif values.is_word(value):
        rest = text[end : end + 200].partition("\n")[0].partition(" #")[0].rstrip()
        is_phrase = re.fullmatch(r"[a-z'-]+(?: [a-z'-]+){2,}", value + rest) and not values.is_prose(value + rest)
        if opens_line and is_phrase and (name.isupper() or name.islower()):
            end, value, rest = end + len(rest), value + rest, ""
        is_secret = _is_word_a_value(value, name, sign, rest, lead if opens_line else None)
    else:
        is_in_env_file = name.isupper() and text[at:start] == "="
        is_in_yaml = opens_line and sign == ":" and not re.search(r"(?i)[(\[{,;]|pass|secret|token|key", match["bare"])
        is_secret = is_in_env_file or is_in_yaml or not values.is_code(value)
    is_harmless = not is_secret or len(value) < 3 or values.is_stand_in(value) or values.is_location(value)
    return None if is_harmless else (start, end)


def _trimmed(word: str, lead: str, sign: str, opens_line: bool) -> str:
    """An unquoted value without the syntax that follows it. On a line of its own, any sign may be part of it."""
    if closing := {">": "</", ":-": "}"}.get(sign):
        return word.partition(closing)[0]
    if opens_line and sign:
        return word.rstrip(",;\"'")
    in_query = "&#" if lead.endswith(("?", "&")) else ""
    value = re.split(rf"""["'`{in_query}]|[&;,][\w -]{{1,40}}=|\\n|</|\)\]""", word, maxsplit=1)[0]
    return value.rstrip(".,;:\\" if word.startswith(("${", "$(", "{", "[")) else ".,;:)]}\\")


def _is_odd_enough(value: str, name: str) -> bool:
    """Whether a value is a secret although its name, such as `token` or `key`, has innocent uses too."""
    if name.endswith(("auth", "pass")) or name.lower().endswith(("token", "_pass")):
        return values.is_no_word(value) and len(value) >= 8
    if re.fullmatch(_UUID_OR_CHECKSUM, value):
        return name.endswith("_KEY")
    is_key = re.search("(?i)(?:.key|signing|encryption|pepper|jwt)$", name)
    is_odd = values.is_random(value) or (is_key and re.fullmatch(r"(?=(?:\D*\d){4})[A-Za-z\d]{12,}", value))
    return bool(is_odd) and values.is_no_word(value)


def _names_a_variable(value: str, name: str) -> bool:
    """As in `ENV_TOKEN = "GITHUB_TOKEN"` and `API_KEY = "x-api-key"`."""
    is_name = (value.isupper() and _says_secret(value) is not None) or _words(value).endswith(name.lower())
    return is_name and values.is_word(value) and bool(re.search("[_-]", value))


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
