"""The file tree: sessions, their integrity, cleaning and archives. docs/sessions.md specifies the format."""
