"""Group passages into topics: lexically, or from a model's labels."""

from fga.dimensions.dimension import GENERAL, Classifier, Dimension, Label, Segment

__all__ = ["GENERAL", "Classifier", "Dimension", "Label", "Segment"]
