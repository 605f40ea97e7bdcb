"""Look through every session's input and findings. There is no index: it would hold text that `clean` has to chase."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from math import log
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from fga.analysis.results import SessionRef, reference_to
from fga.asking.conversations import Followed
from fga.errors import FgaError, InputError
from fga.masking import Masker
from fga.sources import Source, Span
from fga.store import names
from fga.store.listing import last_work, parse_info
from fga.store.session import serialization
from fga.store.store import Store
from fga.store.trees import DiskTree
from fga.text import printable
from fga.text.ranker import Index
from fga.text.terms import key_terms, terms

LIMIT = 30
_RANKED = 2000
"""Only so many lines are ranked in full: those with the most and the rarest of the words."""
_SHOWN = 300
"""Characters of a line."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_SEARCHED = re.compile(r"input/\d+\.txt|agent-outputs/.+")


@dataclass(frozen=True)
class Hit:
    session: SessionRef
    place: str
    """In the input, as a citation would name it. For a finding, the line of the agent's output."""
    text: str


class _Line(NamedTuple):
    store: Store
    session: str
    path: str
    row: int
    text: str


def search(store: Store, words: str, *, everywhere: bool = False, limit: int = LIMIT) -> list[Hit]:
    """Best first. A plain scan finds the lines that may match, and only those are ranked."""
    wanted = key_terms(words) or list(dict.fromkeys(terms(words)))
    if not wanted:
        raise InputError("There are no words to search for.", "Try: fga search budget")
    stores = [store, *store.others()] if everywhere else [store]
    sessions = [(each, name) for each in stores for name in each.session_names()]
    sessions.sort(key=lambda pair: -last_work(f"{pair[0].root}/{pair[1]}"))
    needles = [_needle(term, words) for term in wanted]
    found = {line: held for pair in sessions for line, held in _scan(*pair, needles)}
    counts = Counter(chain.from_iterable(found.values()))

    @cache
    def worth(held: tuple[int, ...]) -> float:
        return sum(log(2 + len(found) / counts[index]) for index in held)

    def confirmed(line: _Line) -> float:
        """`art` is not in `start`. But one Chinese character is a word, and no term."""
        own = {*terms(line.text), *(term for term in wanted if len(term) == 1 and not term.isascii())}
        return worth(tuple(index for index in found[line] if wanted[index] in own))

    likely = _taking_turns({line: worth(held) for line, held in found.items()})
    worths = dict(islice(((line, score) for line in likely if (score := confirmed(line))), max(_RANKED, limit)))
    scores = dict(zip(worths, Index(line.text for line in worths).scores(words), strict=True))
    ranked = _taking_turns({line: worths[line] for line in sorted(worths, key=lambda line: -scores[line])})
    return list(islice(_hits(ranked, words, needles), max(limit, 0)))


def in_files(paths: Sequence[Path], words: str, store: Store, say: Callable[[str], None]) -> Iterator[tuple[str, str]]:
    """Places and lines, best first. Files are read as for a question: in any format, and with secrets masked."""
    followed = Followed(tuple(map(os.path.abspath, paths)), None, every_line=True)
    sources = followed.read(store, None, Masker(), say)
    rows = [(source, row) for source in sources for row in range(len(source.line_starts))]
    for position in Index(line for source in sources for line in source.text.split("\n")).best(words):
        yield _in_source(*rows[position], words)


def _needle(term: str, words: str) -> str:
    """What every spelling of a term starts with: the stem of `policy` is `polici`, and that of `hoping` is `hope`."""
    term, text = _folded(term), _folded(words)
    written = next((term[:end] for end in range(len(term), 0, -1) if term[:end] in text), term)
    return re.sub(r"(?<=...)[eiy]$", "", written) if term.isalpha() else written


def _folded(text: str) -> str:
    """As terms are spelled, line for line."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", normalize("NFKD", text)).casefold()


def _scan(store: Store, name: str, needles: Sequence[str]) -> Iterator[tuple[_Line, tuple[int, ...]]]:
    """Each line that has any of the needles, and which. A session that cannot be read has none."""
    tree = DiskTree(store.root / name)
    with suppress(FgaError, OSError, KeyError, TypeError):
        files = parse_info(tree.read(names.INFO), name)["files"]
        for path in sorted(filter(_SEARCHED.fullmatch, files), reverse=True):
            text = (tree.read(path) or b"").decode(errors="replace")
            folded = _folded(text)
            if not (present := [(index, needle) for index, needle in enumerate(needles) if needle in folded]):
                continue
            rows: dict[int, tuple[int, ...]] = {}
            lines, folded_lines = text.split("\n"), folded.split("\n")
            for index, needle in present:
                for row in [row for row, line in enumerate(folded_lines) if needle in line]:
                    rows[row] = (*rows.get(row, ()), index)
            is_input = path.startswith("input/")
            for row in sorted(rows):
                if is_input or not lines[row].startswith("#"):  # an outline's headings are no findings
                    yield _Line(store, name, path, row, lines[row]), rows[row]


def _taking_turns(worths: Mapping[_Line, float]) -> list[_Line]:
    """Best first. Among equals the sessions take turns, so that none hides the others."""
    taken: dict[tuple[float, str], int] = {}
    turns: dict[tuple[float, int], list[_Line]] = {}
    for line, worth in worths.items():
        taken[worth, line.session] = turn = taken.get((worth, line.session), 0) + 1
        turns.setdefault((-worth, turn), []).append(line)
    return [line for key in sorted(turns) for line in turns[key]]


def _hits(lines: Sequence[_Line], words: str, needles: Sequence[str]) -> Iterator[Hit]:
    """Only these sessions are masked. A line whose match was in a secret is no hit, or a search could guess one."""

    @lru_cache(64)
    def opened(store: Store, name: str) -> tuple[SessionRef, Masker, Sequence[Source]]:
        session, masker = store.open(name), Masker()
        return reference_to(session), masker, serialization.load_sources(session, masker)

    for line in lines:
        with suppress(FgaError, OSError, IndexError, ValueError):
            session, masker, sources = opened(line.store, line.session)
            if line.path.startswith("input/"):
                place, shown = _in_source(sources[int(Path(line.path).stem) - 1], line.row, words)
            else:
                place = f"{line.path}:{line.row + 1}"
                _, shown = _best_stretch(masker.without_secrets(line.text), words)
            if any(needle in _folded(printable(shown)) for needle in needles):
                yield Hit(session, place, printable(shown))


def _in_source(source: Source, row: int, words: str) -> tuple[str, str]:
    """The place and the text of a line."""
    at, end = [*source.line_starts[row : row + 2], len(source.text)][:2]
    start, shown = _best_stretch(source.text[at:end], words)
    return Span(source, at + start, at + start + 1).place, shown


def _best_stretch(line: str, words: str) -> tuple[int, str]:
    """Where the part of a long line that matches best starts, and its text."""
    line = line.rstrip()
    if len(line) <= _SHOWN:
        return 0, line.strip()
    starts = [
        line.find(" ", start, start + 30) + 1 or start if start else 0 for start in range(0, len(line), _SHOWN // 2)
    ]
    best = Index(line[start : start + _SHOWN] for start in starts).best(words, 1)
    start = starts[best[0]] if best else max(line.find(words.strip()) - _SHOWN // 2, 0)
    return start, "…" * bool(start) + line[start : start + _SHOWN].strip() + "…" * (start + _SHOWN < len(line))
