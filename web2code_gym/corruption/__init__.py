"""Golden pages -> tasks."""
