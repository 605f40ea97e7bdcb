"""Agents as data: their definitions, their patterns, and the router that chooses among them."""

from fga.agents.agent import SYNTHESIS, Agent, Cue
from fga.agents.catalogue import EXTRACTOR, FALLBACK, Catalogue, pattern_text

__all__ = ["EXTRACTOR", "FALLBACK", "SYNTHESIS", "Agent", "Catalogue", "Cue", "pattern_text"]
