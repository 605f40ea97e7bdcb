"""Read what fabric prints: a failure's text, which is all that it passes on, and a reply without its thinking."""

import re

from fga.engines.base import CallError, RefusedError, TooLongError, TransientError
from fga.errors import FgaError
from fga.text import regex, shorten

LONGEST_WAIT = 600
"""A provider that asks for more seconds than this has run out of quota, not of patience."""
_LONGEST_DAILY_WAIT = 60
"""A day's allowance comes back in a trickle, so a longer wait would recur at every call."""

_STATUS = regex(r'(?:^|status(?: ?code)?:? |": |error:? |: (?=\d+$))([45]\d\d)\b', re.MULTILINE)
_WAIT = regex(r"(?:try again in|retry in|retry[- ]after:?|retrydelay\W+|wait) ?((?:[\d.]+ ?[a-z]* ?)+)")
_SECONDS = {"ms": 0.001, "mi": 60, "m": 60, "h": 3600, "ho": 3600}
_LIMIT = regex(
    r"(?:(?:limit|context (?:size|length|window)|maximum \w+ length)(?: of| is)?(?: only)?|quota_?value|n_ctx"
    r"|(?:tokens|\d) >|must be <=|tokens allowed|max size|of(?= \d+ (?:input )?tokens per min))[\s:=\"(]*(\d{3,})"
)
_REQUESTED = regex(
    r"(?:requested|resulted in|contains|given|exceeded|too long|n_prompt_tokens|token count)[\s:=\"(~]*(\d+)"
)
_TOO_LONG = regex(r"context.(?:length|window|size)|(?:request|prompt|input)(?: is)? too (?:long|large)")
# A rate limit or a gateway's timeout may use these words too.
_PERHAPS_TOO_LONG = regex(r"too long|too large|too many tokens|reduce the length|maximum number of tokens")
# Every server has its own words, and fabric often passes on the status alone. A wrong guess costs a few
# refused requests, because a lower limit is remembered only once a smaller prompt has passed.
_HINT_OF_SIZE = regex(r"length|tokens|\b4\d\d(?: bad request| unprocessable \w+)?\s*$")
_CONTENT_REFUSED = regex(r"moderation|flagged|content.(?:policy|filter|management)|guardrail|safety")
_NO_QUOTA = regex(
    r"insufficient.(?:quota|credits|balance)|exceeded your current quota|credit balance|available credits"
    r"|billing details|(?:spending|api usage) limit|(?:per.?|/ )(?:day|month)"
)
_DAILY_QUOTA = regex(r"quota_?id\W+\w*perday")  # Gemini suggests a wait of seconds even then
_BAD_KEY = regex(
    r"(?:invalid|incorrect|missing|expired).{0,12}api.?key|api key (?:not valid|(?:has )?expired)|authentication_error"
)
_NOT_SET_UP = regex(r"\.env file|default vendor =|could not find vendor|run .{0,12}setup|unknown flag")
_NO_MODEL = regex(
    r"(?:unknown|invalid|unsupported|not a valid|no such).model\b|model.(?:not.found|decommissioned)"
    r"|model\b[^.]{0,9}\S{0,80} (?:was |is |has been )?(?:not found|does not exist|decommissioned|deprecated|retired)"
)
_NO_MEMORY = regex(
    r"(?:requires more|out ?of|not enough|insufficient) ?\w* ?memory|alloc(?:ation)? failed|failed to allocate"
    r"|(?:unable|failed) to load (?:the )?model|error loading model|(?:runner|llama-server) process has terminated"
)
_BUSY = regex(r"try again|retry|overload|busy|unavailable")
_NO_SERVER = regex(r"connection refused|actively refused|no such host|network is unreachable")
_DROPPED = regex(r"\beof\b|connection reset|broken pipe|timeout|timed out|deadline exceeded|server closed|goaway")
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


def diagnose(text: str, prompt_tokens: int) -> FgaError:
    """The error to raise: what it is decides whether fga waits, splits, moves on or stops."""
    said = shorten(text, 400).rstrip(".") + "."
    lower = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()).replace("\\u003e", ">")
    lower = re.sub(r'https?://[^\s"]+', "", lower)  # the words in a link to a manual say nothing of this failure
    status, limit, requested = (_number(pattern, lower) for pattern in (_STATUS, _LIMIT, _REQUESTED))
    wait = _wait(lower)
    is_rate_limit = status == 429 or bool(re.search("rate.?limit", lower))
    is_content = bool(_CONTENT_REFUSED.search(lower))

    if status == 401 or (status == 403 and not is_content) or _BAD_KEY.search(lower):
        return FgaError(f"The provider refused the API key: {said}", "Run `fabric --setup` to enter it again.")
    if _NOT_SET_UP.search(lower):
        return FgaError(f"fabric is not set up for this: {said}", "Check the vendor's name, or run `fabric --setup`.")
    if _NO_MEMORY.search(lower) and not (wait or is_rate_limit):
        return FgaError(f"The server cannot load the model: {said}", "Use a smaller model, or lower --context-tokens.")
    if status == 404 or (status < 429 and _NO_MODEL.search(lower)):
        return FgaError(f"The model was not found: {said}", "Check --model and --vendor: `fabric --listmodels`.")
    if limit and (requested or "token" in lower) and (requested or prompt_tokens) > limit:
        return TooLongError(said, fitting=prompt_tokens * limit // (requested or prompt_tokens))
    is_daily = _DAILY_QUOTA.search(lower) or (wait > _LONGEST_DAILY_WAIT and "per day" in lower)
    if status == 402 or wait > LONGEST_WAIT or is_daily or (not wait and _NO_QUOTA.search(lower)):
        return FgaError(f"The provider's quota is used up: {said}", "Add credit or wait, then `fga run` resumes.")
    words = _TOO_LONG.search(lower) or (status < 429 and not is_rate_limit and _PERHAPS_TOO_LONG.search(lower))
    if status == 413 or (words and not wait):
        return TooLongError(said)
    if is_rate_limit or status in (503, 529):
        return TransientError(said, "Try a lower --rpm, --tpm or --jobs.", wait=wait, shared=True)
    if _NO_SERVER.search(lower):
        hint = "Start it, or check the network and the address given in `fabric --setup`."
        return TransientError(f"The model server cannot be reached: {said}", hint, unreachable=True)
    if status >= 500 or status == 408 or (not status and _DROPPED.search(lower)):
        return TransientError(said, wait=wait, unexplained=status == 500 and not _BUSY.search(lower))
    if "empty response" in lower and not status:  # a stream from Anthropic says both
        return TransientError.blank()
    if is_content:
        return CallError(said)
    return RefusedError(said, hints_at_size=status in (400, 422) and bool(_HINT_OF_SIZE.search(lower)))


def _number(pattern: re.Pattern[str], text: str) -> int:
    return int(match[1]) if (match := pattern.search(text)) else 0


def _wait(text: str) -> float:
    """Seconds from '20s', '1m26.4s', '250ms' or '6 seconds'."""
    match = _WAIT.search(text)
    amounts = re.findall(r"(\d+(?:\.\d+)?) ?([a-z]*)", match[1].replace("millisecond", "ms")) if match else []
    return sum(float(amount) * _SECONDS.get(unit[:2], 1) for amount, unit in amounts)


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
