"""Replace values by placeholders, and put them back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from threading import RLock
from urllib.parse import unquote

from fga.masking.found import PRIVATE_KEY, Found, joined
from fga.masking.known import KnownSecrets
from fga.masking.offsets import Offsets, replaced
from fga.masking.personal import PersonalValues
from fga.masking.placeholders import PERSONAL, REWRITTEN, SECRET, fingerprint, outside_placeholders
from fga.masking.secrets import find_secrets
from fga.settings import Masking
from fga.sources import Source
from fga.sources.structure import structure_of

_KEY_LINE = 40
"""A shorter line of a private key may be a header or a log's prefix, which is not worth finding again."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MaskedSource(Source):
    """A source with placeholders for its secrets, line for line."""

    verbatim: Source
    offsets: Offsets
    secrets: tuple[Found, ...]
    """Where the placeholders are in `text`."""


class Masker:
    """Masks texts alike, and remembers what it found in each for the next. Threads may share one."""

    def __init__(self, level: Masking, key: bytes, terms: Iterable[str] = ()) -> None:
        self.level = level
        self._key = key
        self._secrets = KnownSecrets()
        self._personal = PersonalValues(terms)
        self._originals: dict[tuple[str, str], tuple[str, str]] = {}
        """By group and fingerprint: the value, and how it was first spelled."""
        self._masked: set[str] = set()
        self._lock = RLock()

    @property
    def count(self) -> int:
        """How many different values have been masked so far."""
        return len(self._masked)

    def source(self, source: Source) -> Source:
        """A copy without its secrets, line for line, or the source itself if it has none. Personal values stay."""
        return self.sources([source])[0]

    def sources(self, sources: Sequence[Source]) -> list[Source]:
        """As `source`, but a secret that any of them gives away is masked in all."""
        if self.level == "off":
            return list(sources)
        with self._lock:
            finds = [self._learn(source.text) for source in sources]
            return [self._copy(source, found) for source, found in zip(sources, finds, strict=True)]

    def places(self, copy: Source) -> list[tuple[str, str]]:
        """The kind and place of each value that is masked in what `source` returned. They all join `count`."""
        with self._lock:
            personal = self._find_personal(copy.text)
            self._replace(copy.text, personal, PERSONAL)
            secret = copy.secrets if isinstance(copy, MaskedSource) else ()
        return [(found.kind, copy.place(found.start, found.end)) for found in sorted([*secret, *personal])]

    def mask(self, text: str) -> str:
        """`text` as it may leave the machine."""
        if self.level == "off":
            return text
        with self._lock:
            text = self.without_secrets(text)
            return self._replace(text, self._find_personal(text), PERSONAL)[0]

    def without_secrets(self, text: str) -> str:
        """`text` as it may be stored and shown. Personal values stay."""
        if self.level == "off":
            return text
        with self._lock:
            return self._replace(text, self._with_known(text, self._learn(text)), SECRET)[0]

    def variables(self, values: Mapping[str, str]) -> dict[str, str]:
        """The values without their secrets, which their names may give away."""

        def masked(name: str, value: str) -> str:
            named = self.without_secrets(f"{name}={value}")
            return self.without_secrets(named.removeprefix(f"{name}=") if named.startswith(f"{name}=") else value)

        return {name: masked(name, str(value)) for name, value in values.items()}

    def restore(self, text: str, secrets: bool = False) -> str:
        """`text` with its personal values back, and its secrets too if asked. An unknown placeholder stays."""

        def original(match: re.Match[str]) -> str:
            group = match[1].upper()
            known = self._originals.get((group, match[2].lower()))
            return known[1] if known and (secrets or group == PERSONAL) else match[0]

        return re.sub(REWRITTEN, original, text) if self._originals else text

    def _copy(self, source: Source, finds: list[Found]) -> Source:
        finds = self._with_known(source.text, finds)
        text, offsets = self._replace(source.text, finds, SECRET)
        name, title, notice = map(self.without_secrets, (source.name, source.title, source.notice))
        if finds or (name, title, notice) != (source.name, source.title, source.notice):
            moved = [Found(offsets.to_masked(start), offsets.to_masked(end), kind) for start, end, kind in finds]
            kept = {each.name: getattr(source, each.name) for each in fields(Source)}
            kept |= {"text": text, "name": name, "title": title, "notice": notice}
            source = MaskedSource(**kept, verbatim=source, offsets=offsets, secrets=tuple(moved))
        for speaker in structure_of(source).speakers if self.level == "personal" else ():
            self._personal.add_speaker(speaker)
        return source

    def _learn(self, text: str) -> list[Found]:
        finds = find_secrets(text)
        for found in finds:
            for start, end in _lines(text, found):
                if found.kind == PRIVATE_KEY and end - start < _KEY_LINE:
                    continue
                self._secrets.add(_decoded(text, start, end), found.kind)
                self._secrets.add(text[start:end], found.kind)
        return finds

    def _with_known(self, text: str, finds: list[Found]) -> list[Found]:
        return joined([*finds, *outside_placeholders(text, self._secrets.find(text))])

    def _find_personal(self, text: str) -> list[Found]:
        return joined(outside_placeholders(text, self._personal.find(text))) if self.level == "personal" else []

    def _replace(self, text: str, finds: list[Found], group: str) -> tuple[str, Offsets]:
        edits = []
        for found in finds:
            marks = [(*line, self._placeholder(group, found.kind, text[slice(*line)])) for line in _lines(text, found)]
            self._masked.update(placeholder for _, _, placeholder in marks[:1])
            edits += marks
        return replaced(text, edits)

    def _placeholder(self, group: str, kind: str, spelling: str) -> str:
        value = self._secrets.value_of(spelling) if group == SECRET else spelling
        mark = fingerprint(self._key, value)
        while self._originals.setdefault((group, mark), (value, spelling))[0] != value:
            mark = fingerprint(self._key, mark + value)  # two values with one fingerprint
        return f"{group}-{kind}-{mark}"


def _lines(text: str, found: Found) -> Iterator[tuple[int, int]]:
    """Each line gets a placeholder of its own, so that line numbers hold. A key in JSON has its lines too."""
    pattern = r"(?:\\+[nr])*+([^\s\\](?:(?:[^\n\\]|\\/)*[^\s\\])?)" if found.kind == PRIVATE_KEY else r"(\S(?:.*\S)?)"
    return (line.span(1) for line in re.compile(pattern).finditer(text, found.start, found.end))


def _decoded(text: str, start: int, end: int) -> str:
    """The value that an address or a JSON string spells."""
    value = text[start:end]
    if text[end : end + 1] == '"':
        return re.sub(r'\\(["\\/])', r"\1", value)
    return unquote(value) if text[end : end + 1] in ("@", "&") else value
