"""A session as it may be shown or shared, though it was made with masking off, or by a release that had none."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import orjson

from fga.masking import MaskedSource, Masker
from fga.sources import Source
from fga.store import names
from fga.store.session import Session, serialization
from fga.store.session.schema import State
from fga.text import regex

_WORD = regex(r"[^\W_]{6,}")


def for_display(session: Session, masker: Masker | None = None) -> Session:
    """The session to read outputs, turns and titles from: itself, unless they may hold secrets."""
    if not session.state.may_hold_secrets:
        return session
    masker = masker or Masker("off" if session.info.workflow.settings.get("mask") == "off" else "secrets")
    return without_secrets(session, masker)


def without_secrets(session: Session, masker: Masker) -> Session:
    """A copy in memory, in which only the input is verbatim. Its records are for showing, not for reuse."""
    if masker.level == "off":
        return session
    copy = session.in_memory()
    fragments = _fragments(serialization.load_sources(session, masker))

    def mask(text: str) -> str:
        text = masker.without_secrets(text)
        return _WORD.sub(lambda word: fragments.get(word[0].lower(), word[0]), text) if fragments else text

    workflow = copy.info.workflow
    if isinstance(variables := workflow.settings.get("variables"), dict):
        workflow.settings["variables"] = masker.variables(variables)
    workflow.label = mask(workflow.label)
    copy.info.state = State.model_validate(_each_text(copy.state.model_dump(mode="json"), mask))
    copy.state.may_hold_secrets = False
    for path in copy.tree.paths():
        if path != names.INFO and not path.startswith("input/"):
            copy.tree.write(path, _file(path, copy.text(path), mask))
    copy.info.files = {path: each for path in copy.info.files if (each := copy.hash_of(path))}
    return copy


def _fragments(sources: Sequence[Source]) -> dict[str, str]:
    """The placeholder for each telling piece of a secret. Titles and keywords hold such pieces, in any case."""
    found: dict[str, str] = {}
    for source in (each for each in sources if isinstance(each, MaskedSource)):
        others = set(_WORD.findall(source.text.lower()))
        for was, now in zip(source.offsets.verbatim, source.offsets.masked, strict=True):
            words = set(_WORD.findall(source.verbatim.text[slice(*was)].lower())) - others
            found |= {word: source.text[slice(*now)] for word in words if len(word) > 12 or not word.isalpha()}
    return found


def _file(path: str, text: str, mask: Callable[[str], str]) -> bytes:
    if path.endswith(".json"):
        with suppress(ValueError):
            return orjson.dumps(_each_text(orjson.loads(text), mask))
    return mask(text).encode()


def _each_text(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(each, mask) for key, each in value.items()}
    if isinstance(value, list):
        return [_each_text(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value
