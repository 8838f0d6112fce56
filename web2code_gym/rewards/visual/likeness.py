"""Differences -> scores from 0 to 1."""

import numpy as np

from web2code_gym.kernel import Floats


def likeness(difference: Floats, half: float) -> Floats:
    """Small differences cost next to nothing, and yet closer is always better."""
    score: Floats = 1 / (1 + (difference / half) ** 2)
    return score


def mean(values: Floats, weights: Floats) -> float:
    return float(np.average(values, weights=weights)) if weights.any() else 0.0


def median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]])
