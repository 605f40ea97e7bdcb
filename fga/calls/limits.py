"""How large a prompt may be: what was configured, and what providers have taught fga since."""

from contextlib import suppress
from pathlib import Path

import orjson

from fga.engines.base import Call, Model
from fga.folders import state_folder, write_atomically


def limits_file() -> Path:
    return state_folder() / "limits.json"


def remembered() -> dict[str, int]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {model: int(limit) for model, limit in orjson.loads(limits_file().read_bytes()).items()}
    return {}


def _with_room_to_reply(context: int) -> int:
    return context - min(context // 4, 4096)


class Limits:
    def __init__(self, tpm: int | None) -> None:
        self._tpm = tpm
        self._learned = remembered()
        self._refused: set[tuple[str, str]] = set()

    def configured(self, model: Model) -> int:
        return _with_room_to_reply(min(model.context, self._tpm or model.context))

    def current(self, model: Model) -> int:
        return min(self.configured(model), self._learned.get(_key(model), model.context_tokens))

    def lower(self, call: Call, fitting: int | None) -> int:
        """After a refusal. The new limit is always below the size that was refused."""
        limit = _with_room_to_reply(min(fitting, call.tokens)) if fitting else call.tokens // 2
        self._learned[_key(call.model)] = min(limit, self.current(call.model))
        self._refused.add((_key(call.model), call.agent))
        return self.current(call.model)

    def confirm(self, call: Call) -> None:
        """Remember a lowered limit once a smaller call has passed, which shows that size was the trouble."""
        key = _key(call.model)
        if (key, call.agent) in self._refused and call.tokens <= self._learned[key]:
            self._refused.remove((key, call.agent))
            with suppress(OSError):  # forgetting it costs a few refused requests, and nothing else
                write_atomically(limits_file(), orjson.dumps(remembered() | {key: self._learned[key]}))


def _key(model: Model) -> str:
    """A new --context-tokens starts afresh: it is how a user says that the server has grown."""
    return f"{model} at {model.context_tokens}"
