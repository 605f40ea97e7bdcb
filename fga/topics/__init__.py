"""Group passages into topics: lexically, or from a model's labels."""

from fga.topics.dimension import GENERAL, Claim, Classifier, Dimension, Label, Segment

__all__ = ["GENERAL", "Claim", "Classifier", "Dimension", "Label", "Segment"]
