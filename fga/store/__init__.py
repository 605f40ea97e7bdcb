"""The file tree: sessions, their integrity, their locks and the cache. docs/format.md specifies the format."""
