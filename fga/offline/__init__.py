"""The engine that needs no model: it answers a call by quoting what each agent's cues find."""

from collections.abc import Iterable

from fga.agents import Agent
from fga.engines.base import Call, Engine, Model
from fga.text import digest
from fga.version import __version__


class OfflineEngine(Engine):
    name = "offline"

    def __init__(self, agents: Iterable[Agent]) -> None:
        self._agents = {agent.name: agent for agent in agents}

    def resolve(self, model: str | None, vendor: str | None, pattern: str | None) -> Model:
        signs = [agent.model_dump_json(include={"cues", "keywords"}) for agent in self._agents.values()]
        return Model(options=digest(__version__, signs), context_tokens=10**9)

    async def answer(self, call: Call) -> str:
        from fga.offline.page import answer  # late, as a run with a model needs none of it

        return answer(call, self._agents)
