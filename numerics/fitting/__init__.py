"""Maximum likelihood for any family given as trees, on censored and truncated data."""
