"""Tasks, questions and decisions that outlive a session: carried by --since, or kept in a file."""
