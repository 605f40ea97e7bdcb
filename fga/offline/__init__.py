"""Answer calls with no model, by quoting what each agent's cues find."""

from fga.offline.brief import Shown, topics_of
from fga.offline.engine import OfflineEngine

__all__ = ["OfflineEngine", "Shown", "topics_of"]
