"""Find secrets and personal values in text, and stand placeholders in for them."""

from fga.masking.masker import MaskedSource, Masker
from fga.masking.placeholders import Found, Offsets
from fga.masking.secrets import find_masked_too, find_secrets

__all__ = ["Found", "MaskedSource", "Masker", "Offsets", "find_masked_too", "find_secrets"]
