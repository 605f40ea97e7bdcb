"""Take a reasoning model's thinking out of its reply. A tag that a finding merely mentions stays."""

import re

_MARKS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
_FORMS = (
    r"^[ \t]*{opening}.*?{closing}",
    r"{opening}[^\n]*?{closing}",
    r"\A\s*{opening}(?!.*{closing}).*",  # cut off while thinking
    r"\A(?:(?!{opening}).)*?{closing}(?=[ \t]*$)",  # the server's template had opened the block
)


def without_thinking(reply: str) -> str:
    for opening, closing in _MARKS.items():
        if opening in reply or closing in reply:
            block = "|".join(_FORMS).format(opening=re.escape(opening), closing=re.escape(closing))
            reply = re.sub(block, "", reply, flags=re.DOTALL | re.MULTILINE)
    return reply


def surely_not_thinking(start: str) -> str:
    """Of a reply that is still coming, what lies before any open block, or what may become a tag."""
    start = without_thinking(start)
    for opening in _MARKS:
        start = start.partition(opening)[0]
    return re.sub(r"[<\[◁\x1b]\S{0,20}\Z", "", start)
