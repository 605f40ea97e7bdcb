"""Whether a finding is what its source says. Rules compare, and a model reads."""
