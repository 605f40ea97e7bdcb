"""HMAC-SHA256 signatures on JSON documents."""

import hmac
import secrets
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

import orjson

from fga.folders import state_folder, write_atomically

Verdict = Literal["verified", "unverified", "changed"]
"""Signed with this key and intact; not signed with this key; or altered since it was signed."""

_KEY_BYTES = 32


@cache
def _key_id(key: bytes) -> str:
    """Tells a lost key from a forged document, and reveals nothing of the key."""
    return hmac.digest(key, b"{}", "sha256").hex()[:12]


class Signer:
    """Signs with the user's key, which is made when something is first signed."""

    def __init__(self, key: bytes = b"") -> None:
        self._key = key

    def seal(self, document: Mapping[str, Any]) -> bytes:
        self._key = self._key or self._create()
        content = {**document, "key_id": _key_id(self._key)}
        return orjson.dumps(content | {"signature": self._sign(content)}, option=orjson.OPT_INDENT_2)

    def knows(self, document: Mapping[str, Any]) -> bool:
        """Whether a document says that it was signed with this key. Only `check` tells if that is so."""
        self._key = self._key or self._stored()
        return bool(self._key) and document.get("key_id") == _key_id(self._key)

    def check(self, document: Mapping[str, Any]) -> Verdict:
        if not self.knows(document):
            return "unverified"
        content = dict(document)
        signature = str(content.pop("signature", ""))
        return "verified" if hmac.compare_digest(signature.encode(), self._sign(content).encode()) else "changed"

    def _sign(self, content: Mapping[str, Any]) -> str:
        return hmac.digest(self._key, orjson.dumps(content, option=orjson.OPT_SORT_KEYS), "sha256").hex()

    @staticmethod
    def _stored() -> bytes:
        try:
            key = (state_folder() / "signing.key").read_bytes()
        except FileNotFoundError:
            return b""
        return key if len(key) == _KEY_BYTES else b""

    def _create(self) -> bytes:
        from filelock import FileLock

        state_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(state_folder() / "signing.lock"):  # several first runs must end up with one key
            if not self._stored():
                write_atomically(state_folder() / "signing.key", secrets.token_bytes(_KEY_BYTES), durable=True)
        return self._stored()
