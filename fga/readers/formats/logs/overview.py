"""What a log comes to, counted by fga so that no model has to count."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from fga.readers.formats.logs.entries import GRAVITY, Entry
from fga.readers.formats.logs.kinds import ADDRESS, Bullet, Kind, clipped, ranked
from fga.readers.formats.logs.stamps import period, shown
from fga.text import plural, regex

_MINUTE = timedelta(minutes=1)
_BURST = 5
"""A burst has this many times the entries of a usual minute."""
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
_MOST_NAMED = 5


def overview(entries: Sequence[Entry], kinds: Sequence[Kind], lines: int) -> Iterator[Bullet]:
    attempts = list(_logins(kinds))
    yield from attempts
    times = [entry.time for entry in entries if entry.time]
    text = f"The log has {plural(lines, 'line')} and {plural(len(kinds), 'kind')} of event"
    text += f", from {period(min(times), max(times))}." if times else "."
    levels = Counter(entry.level for entry in entries if entry.level)
    statuses = Counter(entry.request[-3:] for entry in entries if entry.request)
    text += f" Levels: {ranked(levels, 8)}." if levels.total() * 4 > len(entries) else ""
    text += f" Statuses: {ranked(statuses, 8)}." if statuses else ""
    yield Bullet(entries[0].line, text)
    yield from _errors(kinds)
    yield from [] if attempts and not statuses else _addresses(entries)
    yield from _bursts(entries, kinds)


def gravity(kind: Kind) -> int:
    return GRAVITY.get(kind[0].level, 0) or int(kind[0].request[-3:-2] == "5")


def title(entries: Sequence[Entry]) -> str:
    sample = entries[:: len(entries) // 500 + 1]
    if sum(bool(entry.request) for entry in sample) * 2 > len(sample):
        return "Web access log"
    tags = (re.match(r"\S+ ([a-zA-Z][\w.-]{0,30})(?:\[\d+\])?: ", entry.message) for entry in sample if not entry.level)
    programs = Counter(tag[1] for tag in tags if tag)
    return next((f"Log of {name}" for name, count in programs.items() if count > 0.8 * len(sample)), "Log")


def _errors(kinds: Sequence[Kind]) -> Iterator[Bullet]:
    """The first error, the gravest and the most frequent."""
    if not (errors := list(filter(gravity, kinds))):
        return
    picks = {"First": errors[0], "Gravest": max(errors, key=gravity), "Most frequent": max(errors, key=len)}
    told: list[Kind] = []
    for name, kind in picks.items():
        if not any(kind is other for other in told):
            told.append(kind)
            when = f", first at {shown(kind[0].time)}" if kind[0].time else ""
            yield Bullet(kind[0].line, f"{name} error, {plural(len(kind), 'time')}{when}: {_gist(kind)}")


def _addresses(entries: Sequence[Entry]) -> Iterator[Bullet]:
    counts: Counter[str] = Counter()
    first: dict[str, int] = {}
    for entry in entries:
        if entry.message.count(".") > 2 and (address := ADDRESS.search(entry.message, 0, 1000)):
            counts[address[0]] += 1
            first.setdefault(address[0], entry.line)
    if counts.total() * 10 > len(entries):
        yield Bullet(first[counts.most_common(1)[0][0]], f"Most frequent addresses: {ranked(counts, 5)}.")


def _bursts(entries: Sequence[Entry], kinds: Sequence[Kind]) -> Iterator[Bullet]:
    """The three largest runs of busy minutes."""
    minutes = Counter(entry.time.replace(second=0) for entry in entries if entry.time)
    usual = median(minutes.values()) if minutes else 0
    runs: list[list[datetime]] = []
    for minute in sorted(minute for minute, count in minutes.items() if count >= max(_BURST * usual, 20)):
        if runs and minute - runs[-1][-1] <= 2 * _MINUTE:
            runs[-1].append(minute)
        else:
            runs.append([minute])
    for run in sorted(sorted(runs, key=lambda run: -sum(minutes[minute] for minute in run))[:3]):
        start, span = run[0], run[-1] - run[0] + _MINUTE
        inside = [[each for each in kind if each.time and timedelta() <= each.time - start < span] for kind in kinds]
        most = max(inside, key=len)
        times = [entry.time for kind in inside for entry in kind if entry.time]
        text = f"Burst, {period(min(times), max(times))}: {len(times):,} events, where a usual minute has {usual:,.0f}"
        yield Bullet(most[0].line, f"{text}. {len(most):,} of them are like: {_gist(most)}")


def _gist(kind: Kind) -> str:
    thrown = [line for line in kind[0].trace or () if line[0].isalpha() and ": " in line]
    return " ⏎ ".join(clipped(line, 240) for line in [kind[0].message, *thrown[-1:]])


class _Attempt(NamedTuple):
    entry: Entry
    address: str
    user: str
    times: int


def _logins(kinds: Sequence[Kind]) -> Iterator[Bullet]:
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
        text += f", from {ranked(by_address, _MOST_NAMED)}." if by_address else "."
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
    for user, address in order[:_MOST_NAMED]:
        first, count = visits[user, address][0].entry, len(visits[user, address])
        text = f"Successful login: {user or 'somebody'}" + (f" from {address}" if address else "")
        text += f", {count:,} times" if count > 1 else ""
        text += f"{', first' * (count > 1)} at {shown(first.time)}" if first.time else ""
        if address and failures:
            earlier = plural(failed[address], "earlier failure") if failed[address] else "no earlier failure"
            text += f", with {earlier} from that address"
        yield Bullet(first.line, text + ".")
    if rest := [attempt for visit in order[_MOST_NAMED:] for attempt in visits[visit]]:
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
