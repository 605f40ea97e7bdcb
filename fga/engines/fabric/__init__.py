"""Everything that knows how fabric behaves."""
