"""Random streams that are the same in every process."""

import random


def seeded(*parts: int | float | str) -> random.Random:
    """A stream named by `parts`. `Random` hashes a text seed with SHA-512, so neighbours share nothing."""
    return random.Random(repr(parts))
