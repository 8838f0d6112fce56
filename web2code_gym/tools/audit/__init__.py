"""Plays honest and cheating policies, and reports what each reward pays them."""
