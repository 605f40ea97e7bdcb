"""Group passages into topics: lexically, or from a model's labels."""

from fga.topics.dimension import GENERAL, Classifier, Dimension, Label, Readership, Segment

__all__ = ["GENERAL", "Classifier", "Dimension", "Label", "Readership", "Segment"]
