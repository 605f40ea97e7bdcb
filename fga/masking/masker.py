"""Replace values by placeholders, and put them back."""

import hmac
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from threading import RLock
from typing import Any, Self
from urllib.parse import unquote

from fga.folders import KEY_BYTES, users_key
from fga.masking import placeholders
from fga.masking.known import KnownSecrets
from fga.masking.personal import PersonalValues
from fga.masking.placeholders import PERSONAL, PRIVATE_KEY, SECRET, Found, Offsets, joined, outside_placeholders
from fga.masking.secrets import find_secrets
from fga.settings import Masking, Settings
from fga.sources import Source, Span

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

    def __init__(
        self, level: Masking = "secrets", key: bytes = b"", terms: Iterable[str] = (), tally: set[str] | None = None
    ) -> None:
        """The key is the user's own, unless one is given. Maskers that share a `tally` add their placeholders to it."""
        self.level = level
        self._key = key or _users_key()
        self._secrets = KnownSecrets()
        self._personal = PersonalValues(terms)
        self._originals: dict[tuple[str, str], tuple[str, str]] = {}
        """By group and fingerprint: the value, and how it was first spelled."""
        self._masked: set[str] = set()
        self._tally = self._masked if tally is None else tally
        self._lock = RLock()

    @classmethod
    def of(cls, settings: Settings, tally: set[str] | None = None) -> Self:
        return cls(settings.mask, terms=settings.mask_terms, tally=tally)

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
            finds = [self.learn(source) for source in sources]
            return [self._copy(source, found) for source, found in zip(sources, finds, strict=True)]

    def learn(self, source: Source) -> list[Found]:
        """Remember a source's secrets. Gives those that its own text gives away."""
        with self._lock:
            finds = self._learn(source.text)
            for start, end, kind in source.given_away:
                self._secrets.add(source.text[start:end], kind)
            return finds

    def marked(self, source: Source) -> Source:
        """The source with a note of the secrets in it that this masker knows, and another would miss."""
        with self._lock:
            if any(any(self._secrets.find(text)) for text in (source.name, source.title, source.notice)):
                source = replace(source, **self._labels(source))
            first: dict[str, Found] = {}
            for found in outside_placeholders(source.text, self._secrets.find(source.text)):
                first.setdefault(source.text[found.start : found.end], found)
        if not first:
            return source
        alone = Masker(self.level, self._key)
        alone.learn(source)
        return source.marked(found for spelling, found in first.items() if spelling not in alone._secrets)

    def places(self, copy: Source) -> list[tuple[str, str]]:
        """The kind and place of each value that is masked in what `source` returned. They all join `count`."""
        with self._lock:
            personal = self._find_personal(copy.text)
            self._replace(copy.text, personal, PERSONAL)
            secret = copy.secrets if isinstance(copy, MaskedSource) else ()
        return [(found.kind, Span(copy, found.start, found.end).place) for found in sorted([*secret, *personal])]

    def mask(self, text: str) -> str:
        """`text` as it may leave the machine."""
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
            mark = match["mark"].lower()
            group = match.groupdict().get("group", SECRET if (SECRET, mark) in self._originals else PERSONAL).upper()
            known = self._originals.get((group, mark))
            return known[1] if known and (secrets or group == PERSONAL) else match[0]

        for pattern in placeholders.REWRITTEN if self._originals else ():
            text = re.sub(pattern, original, text)
        return text

    def restore_so_far(self, start: str) -> str:
        """As `restore` with secrets, for a text that is still coming. What may become a placeholder is left off."""
        return re.sub(placeholders.UNFINISHED, "", self.restore(start, secrets=True)) if self._originals else start

    def _copy(self, source: Source, finds: list[Found]) -> Source:
        finds = self._with_known(source.text, finds)
        text, offsets = self._replace(source.text, finds, SECRET)
        own = {each.name: getattr(source, each.name) for each in fields(Source) if each.name != "given_away"}
        kept: dict[str, Any] = own | self._labels(source) | {"text": text}
        if finds or kept != own:
            moved = [Found(offsets.to_masked(start), offsets.to_masked(end), kind) for start, end, kind in finds]
            source = MaskedSource(**kept, verbatim=source, offsets=offsets, secrets=tuple(moved))
        for speaker in source.speakers if self.level == "personal" else ():
            self._personal.add_speaker(speaker)
        return source

    def _labels(self, source: Source) -> dict[str, Any]:
        return {name: self.without_secrets(getattr(source, name)) for name in ("name", "title", "notice")}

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
        pieces, verbatim, masked = [], [], []
        done = length = 0
        for found in finds:
            for row, (start, end) in enumerate(_lines(text, found)):
                placeholder = self._placeholder(group, found.kind, text[start:end])
                if not row:  # a key counts once, however many lines it has
                    self._masked.add(placeholder)
                    self._tally.add(placeholder)
                pieces += [text[done:start], placeholder]
                length += start - done + len(placeholder)
                verbatim.append((start, end))
                masked.append((length - len(placeholder), length))
                done = end
        return "".join([*pieces, text[done:]]), Offsets(tuple(verbatim), tuple(masked))

    def _placeholder(self, group: str, kind: str, spelling: str) -> str:
        value = self._secrets.value_of(spelling) if group == SECRET else spelling
        mark = self._fingerprint(value)
        while self._originals.setdefault((group, mark), (value, spelling))[0] != value:
            mark = self._fingerprint(mark + value)  # two values with one fingerprint
        return f"{group}-{kind}-{mark}"

    def _fingerprint(self, value: str) -> str:
        return hmac.digest(self._key, value.encode(errors="surrogatepass"), "sha256")[:4].hex()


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


def _users_key() -> bytes:
    """It keeps this user's placeholders the same from run to run."""
    with suppress(OSError):
        return users_key("masking")
    return os.urandom(KEY_BYTES)  # a key that cannot be kept still masks; it only costs the cache
