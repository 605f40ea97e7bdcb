"""The one ranker, for asking, searching and attaching citations."""

from fga.search.ranker import Index
from fga.search.terms import key_terms, terms

__all__ = ["Index", "key_terms", "terms"]
