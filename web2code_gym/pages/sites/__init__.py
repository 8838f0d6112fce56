"""Vision2Web tasks: their format, and generated ones."""
