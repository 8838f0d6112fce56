"""Plays many episodes at once: a driver asks the policy, and workers render and score."""
