"""Tell a reply that stopped at a length limit. Fabric passes on no finish reason, so only the text can say."""

from fga.engines.base import Model
from fga.text import regex, tokens

_CLOSED = regex(r"""[.!?…:;)\]}|>"'”’»*_`。！？）」』]$""")
_HANGING = regex(r"(?:[,(，、]|\[[\d, -]*|\s(?:the|an|and|or|of|to|with|that|because))$")
_ENOUGH_LINES = 3


def looks_cut_off(reply: str, model: Model) -> bool:
    *earlier, last = [line.strip() for line in reply.split("\n") if line.strip()] or [""]
    if sum(line.startswith("```") for line in (*earlier, last)) % 2:
        return True
    if _HANGING.search(last[-40:]) or (last.startswith("|") and not last.endswith("|")):
        return True
    if _CLOSED.search(last):
        return False
    if model.reply_tokens and tokens(reply) > 0.75 * model.reply_tokens:
        return True
    # Some writers close no line, so it counts only against the reply's own habit.
    alike = [line for line in earlier if line[0] != "#" and line[0].isalpha() == last[:1].isalpha()]
    is_sentence = len(last.split()) > 3 and last[0] != "#"
    return is_sentence and len(alike) >= _ENOUGH_LINES and all(_CLOSED.search(line) for line in alike)
