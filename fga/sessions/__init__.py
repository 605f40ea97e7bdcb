"""What a user does with a session: view, branch, merge, share and clean."""
