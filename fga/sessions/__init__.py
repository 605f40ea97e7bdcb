"""What a user does with a session: view, ask, branch, merge, share and clean."""
