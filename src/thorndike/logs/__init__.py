"""A better policy from a log of past decisions, and an estimate of it that can be trusted."""
