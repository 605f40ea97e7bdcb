"""Questions about a session or about files, and the search through sessions."""
