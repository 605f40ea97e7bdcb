"""The engine of a dry run. It answers at once, so the real workflow can count its calls and tokens."""

from fga.engines.base import Call, Engine, Model

TYPICAL_REPLY = "word " * 360
"""About as many tokens as 300 words of prose."""


class EstimatingEngine(Engine):
    name = "estimate"

    def __init__(self, real: Engine | None) -> None:
        self._real = real

    def resolve(self, model: str | None, vendor: str | None, pattern: str | None) -> Model:
        return self._real.resolve(model, vendor, pattern) if self._real else Model()

    async def answer(self, call: Call) -> str:
        return TYPICAL_REPLY
