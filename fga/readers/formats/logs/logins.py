"""Who tried to log in, how often, and who got in."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from fga.readers.formats.logs.entries import Entry
from fga.readers.formats.logs.events import ADDRESS, Bullet, clipped, ranked
from fga.readers.formats.logs.kinds import Kind
from fga.readers.formats.logs.stamps import period, shown
from fga.text import plural, regex

_LOGIN = r"(?:log[ _-]?[io]n|sign[ _-]?in|authentication)"
_FORM = r"^POST \S{0,200}(?:login|signin|sign_in|session)\S{0,40} status="
# One attempt leaves several lines, so only the first of these patterns that a program's log has is counted.
_FAILURES = (
    r"Failed \S+ for ",
    rf"(?i)(?:{_LOGIN}|\bauth)[ _.](?:attempt )?fail|failed[ _](?:to )?{_LOGIN}"
    rf"|(?:invalid|wrong) (?:password|credentials)|{_FORM}40[13]",
    r"Invalid user ",
)
_SUCCESS = (
    rf"Accepted \S+ for |(?i:{_LOGIN}[ _.](?:succe|ok\b)|\bsuccessful {_LOGIN}|(?<!not )\b(?:logged|signed) [io]n\b"
    rf"|{_FORM}(?:20|30))"
)
_USER = regex(
    r"""(?i)\b(?:user(?:name)?|account(?: name)?|email)[=:] ?["'<]?([^\s"'>,;]+)"""
    r"""|(?:\bfor (?:invalid )?user|\bfor|\buser) +["']?(?!from )([^\s"',;]+)"""
)
_REPEATED = regex(r"message repeated (\d{1,9}) times")
_MOST = 5


class _Attempt(NamedTuple):
    entry: Entry
    address: str
    user: str
    times: int


def bullets(kinds: Sequence[Kind]) -> Iterator[Bullet]:
    failures = _failures(kinds)
    # Many sites answer 200 to a wrong password, so a status means success only where another means failure.
    has_refusals = any(attempt.entry.request for attempt in failures)
    successes = _attempts([kind for kind in kinds if _is(kind, _SUCCESS) and (has_refusals or not kind[0].request)])
    by_address: Counter[str] = Counter()
    by_user: Counter[str] = Counter()
    for attempt in failures:
        by_address[attempt.address] += attempt.times
        by_user[attempt.user] += attempt.times
    total = by_address.total()
    del by_address[""], by_user[""]
    if failures:
        worst = max(by_address, key=by_address.__getitem__, default="")
        times = [attempt.entry.time for attempt in failures if attempt.entry.time]
        text = plural(total, "failed login") + (f", {period(min(times), max(times))}" if times else "")
        text += f", from {ranked(by_address, _MOST)}." if by_address else "."
        text += f" Accounts tried: {ranked(by_user)}." if by_user else ""
        yield Bullet(next(attempt.entry.line for attempt in failures if attempt.address == worst), text)
    if failures and not successes:
        yield Bullet(failures[-1].entry.line, "fga recognised no successful login in the log.")
    yield from _got_in(successes, failures)


def _got_in(successes: Sequence[_Attempt], failures: Sequence[_Attempt]) -> Iterator[Bullet]:
    """Those who had failed most come first."""
    visits: dict[tuple[str, str], list[_Attempt]] = defaultdict(list)
    for attempt in successes:
        visits[attempt.user, attempt.address].append(attempt)
    last = {attempt.address: attempt.entry.order for attempt in successes if attempt.address}
    failed: Counter[str] = Counter()
    for attempt in failures:
        failed[attempt.address] += attempt.times * (attempt.entry.order < last.get(attempt.address, 0))
    order = sorted(visits, key=lambda visit: (-failed[visit[1]], len(visits[visit])))
    for user, address in order[:_MOST]:
        first, count = visits[user, address][0].entry, len(visits[user, address])
        text = f"Successful login: {user or 'somebody'}" + (f" from {address}" if address else "")
        text += f", {count:,} times" if count > 1 else ""
        text += f"{', first' * (count > 1)} at {shown(first.time)}" if first.time else ""
        if address and failures:
            earlier = plural(failed[address], "earlier failure") if failed[address] else "no earlier failure"
            text += f", with {earlier} from that address"
        yield Bullet(first.line, text + ".")
    if rest := [attempt for visit in order[_MOST:] for attempt in visits[visit]]:
        users = ranked(Counter(attempt.user or "somebody" for attempt in rest))
        yield Bullet(rest[0].entry.line, f"{plural(len(rest), 'other successful login')}: {users}.")


def _failures(kinds: Sequence[Kind]) -> list[_Attempt]:
    counted: list[Kind] = []
    for of_sshd in (True, False):
        own = [kind for kind in kinds if ("ssh" in kind[0].message) == of_sshd]
        counted += next(filter(None, ([kind for kind in own if _is(kind, form)] for form in _FAILURES)), [])
    return _attempts(counted)


def _is(kind: Kind, form: str) -> bool:
    return bool(re.search(form, kind[0].request or kind[0].message[:1000]))


def _attempts(kinds: Sequence[Kind]) -> list[_Attempt]:
    attempts = []
    who = lru_cache(maxsize=1 << 14)(_who)
    for entry in (entry for kind in kinds for entry in kind):
        # The process and the port are all that differs among most lines of an attack.
        said = clipped(entry.message, 1000) if len(entry.message) > 1000 else entry.message
        said = said.partition("]: ")[2].rpartition(" port ")[0] or said
        address, user, times = who(said)
        attempts.append(_Attempt(entry, address, "" if entry.request else user, times))
    return sorted(attempts, key=lambda attempt: attempt.entry.order)


def _who(said: str) -> tuple[str, str, int]:
    # An attacker chooses the user's name, which may look like an address, but not what follows it.
    address = ADDRESS.search(said, max(said.rfind(" from "), 0)) or ADDRESS.search(said)
    user, repeats = _USER.search(said), _REPEATED.search(said)
    name = clipped(user[1] or user[2], 80) if user else ""
    return address[0] if address else "", name, int(repeats[1] if repeats else 1)
