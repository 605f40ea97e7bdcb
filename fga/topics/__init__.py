"""Group passages into topics: lexically, or from a model's labels."""

from fga.topics.dimension import GENERAL, Dimension, Label, Readership, Segment

__all__ = ["GENERAL", "Dimension", "Label", "Readership", "Segment"]
