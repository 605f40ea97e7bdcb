"""Find secrets and personal values in text, and stand placeholders in for them."""

from fga.masking.masker import MarkedSource, MaskedSource, Masker, given_away
from fga.masking.offsets import Offsets
from fga.masking.placeholders import Found
from fga.masking.secrets import find_masked_too, find_secrets

__all__ = [
    "Found",
    "MarkedSource",
    "MaskedSource",
    "Masker",
    "Offsets",
    "find_masked_too",
    "find_secrets",
    "given_away",
]
