"""Web2Code-debug-v0: episodes in which a policy finds and mends bugs in a project's source."""
