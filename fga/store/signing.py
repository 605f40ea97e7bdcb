"""HMAC-SHA256 signatures on JSON documents."""

import hmac
from collections.abc import Mapping
from typing import Any, Literal

import orjson

from fga.folders import stored_key, users_key

Verdict = Literal["verified", "unverified", "changed"]
"""Signed with this key and intact; not signed with this key; or altered since it was signed."""


class Signer:
    """Signs with the user's key, which is made when something is first signed."""

    def __init__(self, key: bytes = b"") -> None:
        self._key = key

    def seal(self, document: Mapping[str, Any]) -> bytes:
        self._key = self._key or users_key("signing")
        content = {**document, "key_id": self._key_id()}
        return orjson.dumps(content | {"signature": self._sign(content)}, option=orjson.OPT_INDENT_2)

    def knows(self, document: Mapping[str, Any]) -> bool:
        """Whether a document says that it was signed with this key. Only `check` tells if that is so."""
        self._key = self._key or stored_key("signing")
        return bool(self._key) and document.get("key_id") == self._key_id()

    def check(self, document: Mapping[str, Any]) -> Verdict:
        if not self.knows(document):
            return "unverified"
        content = dict(document)
        signature = str(content.pop("signature", ""))
        return "verified" if hmac.compare_digest(signature.encode(), self._sign(content).encode()) else "changed"

    def _sign(self, content: Mapping[str, Any]) -> str:
        return hmac.digest(self._key, orjson.dumps(content, option=orjson.OPT_SORT_KEYS), "sha256").hex()

    def _key_id(self) -> str:
        """Tells a lost key from a forged document, and reveals nothing of the key."""
        return self._sign({})[:12]
