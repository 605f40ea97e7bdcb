"""The other ways into the lifecycle: a stored session, a batch, a merge, one pattern, and somebody else's text."""
