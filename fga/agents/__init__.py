"""Agents as data: their definitions, their patterns, and the router that chooses among them."""

from fga.agents.agent import FOLLOW_UP, SYNTHESIS, Agent, Cue
from fga.agents.catalogue import EXTRACTOR, FALLBACK, Catalogue, pattern_text

__all__ = ["EXTRACTOR", "FALLBACK", "FOLLOW_UP", "SYNTHESIS", "Agent", "Catalogue", "Cue", "pattern_text"]
