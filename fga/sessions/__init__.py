"""What a user does with a session: view, ask, search, branch, merge, share and clean."""
