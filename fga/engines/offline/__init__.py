"""Answer calls with no model, by quoting what each agent's cues find."""

from fga.engines.offline.brief import Shown, topics_of
from fga.engines.offline.engine import OfflineEngine

__all__ = ["OfflineEngine", "Shown", "topics_of"]
