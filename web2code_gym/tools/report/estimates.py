"""Means with 95% confidence intervals."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from scipy.special import stdtrit

_ROUNDING = 1e-9


class Estimate(NamedTuple):
    mean: float
    low: float | None
    """None if all values come from one page."""
    high: float | None
    n: int


class Tally:
    """Values from one page are alike, so the page is the unit of the standard error."""

    def __init__(self, least: float = 0.0, most: float = 1.0) -> None:
        self._bounds = least, most
        self.pages: defaultdict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))

    def add(self, page: str, value: float) -> None:
        total, count = self.pages[page]
        self.pages[page] = total + value, count + 1
        # A user's reward may have any range.
        least, most = self._bounds
        self._bounds = (
            least if value >= least - _ROUNDING else -math.inf,
            most if value <= most + _ROUNDING else math.inf,
        )

    def estimate(self) -> Estimate:
        sums, pages = self.pages.values(), len(self.pages)
        count = sum(each for _, each in sums)
        mean = math.fsum(total for total, _ in sums) / count
        if pages < 2:
            return Estimate(mean, None, None, count)
        scatter = math.fsum((total - each * mean) ** 2 for total, each in sums)
        reach = float(stdtrit(pages - 1, 0.975)) * math.sqrt(scatter * pages / (pages - 1)) / count
        return Estimate(mean, max(self._bounds[0], mean - reach), min(self._bounds[1], mean + reach), count)


def estimates(tallies: Mapping[str, Tally]) -> dict[str, Estimate]:
    """Of those that hold a value."""
    return {name: tally.estimate() for name, tally in tallies.items() if tally.pages}


def with_names(figures: Mapping[str, Any]) -> dict[str, Any]:
    """For JSON, which would write each estimate in them as a list."""
    named = {name: each._asdict() if isinstance(each, Estimate) else each for name, each in figures.items()}
    return {name: with_names(each) if isinstance(each, dict) else each for name, each in named.items()}
