"""The one way to a model: masking, the budget, limits, the cache, pacing, retries, and splitting what is too long."""
