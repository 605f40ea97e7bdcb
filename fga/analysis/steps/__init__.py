"""The steps of a plan: each agent's reading, and the check."""
