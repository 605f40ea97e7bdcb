"""Group passages into topics: lexically, or from a model's labels."""

from fga.dimensions.dimension import GENERAL, Claim, Classifier, Dimension, Label, Segment

__all__ = ["GENERAL", "Claim", "Classifier", "Dimension", "Label", "Segment"]
