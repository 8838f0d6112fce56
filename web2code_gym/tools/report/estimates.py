"""Means with 95% confidence intervals."""

import math
from collections import defaultdict
from typing import NamedTuple

from scipy.stats import t as student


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
        self._pages: defaultdict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))

    def __bool__(self) -> bool:
        return bool(self._pages)

    def add(self, page: str, value: float) -> None:
        total, count = self._pages[page]
        self._pages[page] = total + value, count + 1

    def estimate(self) -> Estimate:
        sums, pages = self._pages.values(), len(self._pages)
        count = sum(each for _, each in sums)
        mean = math.fsum(total for total, _ in sums) / count
        if pages < 2:
            return Estimate(mean, None, None, count)
        scatter = math.fsum((total - each * mean) ** 2 for total, each in sums)
        reach = float(student.ppf(0.975, pages - 1)) * math.sqrt(scatter * pages / (pages - 1)) / count
        return Estimate(mean, max(self._bounds[0], mean - reach), min(self._bounds[1], mean + reach), count)
