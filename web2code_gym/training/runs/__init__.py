"""A run on disk. docs/run-log.md has the format."""
