"""Whatever answers a turn: built in, served, or a model in process."""
