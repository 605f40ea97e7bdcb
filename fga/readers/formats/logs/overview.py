"""What a log comes to, counted by fga so that no model has to count."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from statistics import median

from fga.readers.formats.logs import logins
from fga.readers.formats.logs.entries import GRAVITY, Entry
from fga.readers.formats.logs.events import ADDRESS, Bullet, clipped, ranked
from fga.readers.formats.logs.kinds import Kind
from fga.readers.formats.logs.stamps import period, shown
from fga.text import plural

_MINUTE = timedelta(minutes=1)
_BURST = 5
"""A burst has this many times the entries of a usual minute."""


def bullets(entries: Sequence[Entry], kinds: Sequence[Kind], lines: int) -> Iterator[Bullet]:
    attempts = list(logins.bullets(kinds))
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
    if programs.total() * 2 < len(sample):
        return "Application log"
    [(program, count)] = programs.most_common(1)
    return f"Log of {program}" if count > 0.8 * len(sample) else "System log"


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
