"""The file tree: sessions, their integrity, cleaning and archives. docs/format.md specifies the format."""
