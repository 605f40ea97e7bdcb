"""Answer calls with no model, by quoting what each agent's cues find."""

from fga.offline.engine import OfflineEngine

__all__ = ["OfflineEngine"]
