"""How much a difference looks like one kind of change, from 0 to 1."""

import math
from collections.abc import Callable

from web2code_gym.envs.discrete.measuring import Difference

Sign = Callable[[Difference], float]
_ALIKE, _DOUBTFUL = 0.9, 0.3


def moved(seen: Difference) -> float:
    """Within a box that stays."""
    return seen.conserved * spaced(seen)


def spaced(seen: Difference) -> float:
    return (1 - seen.reshaping.sure) * resized(seen)


def resized(seen: Difference) -> float:
    """Where the shapes agree, what looks like a move is an effect of another colour."""
    in_place = seen.same_size and not (seen.left or seen.top)
    return _DOUBTFUL if seen.new_ground or (in_place and seen.changed and seen.likeness > _ALIKE) else 1


def reshaped(seen: Difference) -> float:
    return seen.reshaping.sure * resized(seen)


def scaled(seen: Difference) -> float:
    """Height and ink grow together."""
    marks = seen.reshaping
    return reshaped(seen) * _near(marks.height / (marks.mass / 2 or 1) - 1, 0.8)


def restyled(seen: Difference) -> float:
    """About as many letters, of the same height."""
    return reshaped(seen) * _near(seen.reshaping.height, 0.12) * _near(seen.reshaping.number, 0.8)


def rounded(seen: Difference) -> float:
    return seen.same_size * (1 - seen.conserved) * (_DOUBTFUL if seen.new_ground else 1)


def _near(distance: float, reach: float) -> float:
    return math.exp(-((distance / reach) ** 2))
