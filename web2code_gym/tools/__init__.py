"""Checks and reports around the environments."""
