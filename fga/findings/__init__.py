"""What a reply says, as values: findings, their evidence and their checks."""
