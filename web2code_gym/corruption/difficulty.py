"""One number sets how many defects a turn has and how slight they are."""

from dataclasses import dataclass
from random import Random

LEVELS = {"easy": 0.0, "medium": 0.5, "hard": 1.0}


@dataclass(frozen=True)
class Difficulty:
    level: float = LEVELS["medium"]

    @classmethod
    def parse(cls, value: str | float) -> "Difficulty":
        try:
            level = LEVELS[value] if isinstance(value, str) and value in LEVELS else float(value)
        except (TypeError, ValueError):
            level = -1.0
        if not 0 <= level <= 1:
            raise ValueError(f"difficulty must be easy, medium, hard or a number from 0 to 1, not {value!r}.")
        return cls(level)

    def defect_count(self, rng: Random) -> int:
        """1 when easy, 2 or 3 at medium, 4 when hard."""
        return int(1 + 3 * self.level + rng.random())

    def allows(self, notches: float | None) -> bool:
        """Whether a change of this size suits the level. A notch is the least change that is plain to see."""
        typical = self._between(6, 1.5)
        return notches is None or max(1, typical / 2) <= notches <= typical * 2

    @property
    def visible_pixels(self) -> int:
        return round(self._between(160, 24))

    @property
    def region_parts(self) -> float:
        """How many texts and pictures a missing region typically has."""
        return self._between(4, 30)

    def _between(self, easy: float, hard: float) -> float:
        return float(easy * (hard / easy) ** self.level)
