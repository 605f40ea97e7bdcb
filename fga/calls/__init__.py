"""The one way to a model: limits, the cache, pacing, retries, and splitting what is too long."""
