"""What a report makes of an environment's `info`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

Info = Mapping[str, Any]
# Far past any real one, and small enough to add up.
Number = Annotated[float, Field(ge=-1e12, le=1e12)]


class Shape(BaseModel):
    """What readers rely on in an object that is stored with all its keys."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @classmethod
    def check(cls, given: dict[str, Any]) -> dict[str, Any]:
        cls.model_validate(given)
        return given


class Group(NamedTuple):
    """A row that a turn counts toward, such as "colour" in the breakdown "dimension"."""

    breakdown: str
    name: str
    rating: float | None = None
    """Counts in place of the turn's score and reward."""


class Share(NamedTuple):
    """How much of one defect a step has mended, for a row of a breakdown."""

    breakdown: str
    name: str
    mended: float


class Line(NamedTuple):
    """One thing that a step was paid or charged for."""

    term: str
    """The term of the sum that it is part of."""
    name: str
    value: str
    place: str
    number: str = ""
    """As the pictures show it."""


class Explanation(NamedTuple):
    sums: Sequence[str] = ()
    lines: Sequence[Line] = ()


class Metrics:
    """Suits any environment. Methods are given the `info` of a step that has a score."""

    shape: type[Shape] = Shape
    breakdowns: tuple[str, ...] = ("turn",)
    headline: tuple[str, ...] = ()
    """The figures that are printed, and stand at the top of summary.json."""
    bounds = -math.inf, math.inf
    """Of the figures."""
    judged = "score"
    """The part of the score that a judge gives."""
    levels, levels_heading = 0, ""
    """How many environments make up a benchmark whose score is their mean, and what that is called."""
    shorter_prompt = "prompt.max_pixels=500000"
    whole_pages = False
    """Its pictures are shown from top to bottom."""

    def groups(self, info: Info, operators: Sequence[str], dimensions: Sequence[str]) -> Iterable[Group]:
        return ()

    def shares(self, info: Info) -> Iterable[Share]:
        return ()

    def ahead(self, info: Info) -> float | None:
        """The part of a step's reward that belongs to later turns, or None if no step pays for those."""
        return None

    def explain(self, info: Info, reward: float, arguments: Info) -> Explanation:
        """How a step's reward came about. `arguments` are the environment's, as a log holds them."""
        return Explanation()

    def figures(self, info: Info) -> Mapping[str, float | None]:
        """An episode's columns in the table by category."""
        return {
            name: value
            for name, value in info.items()
            if isinstance(value, int | float) and abs(value) <= 1e12
        }

    def cases(self, info: Info) -> Sequence[Mapping[str, str]]:
        """Tests, each with an `objective`, a `function`, a `verdict` and a `reason`."""
        return ()

    def pooled(self, info: Info) -> Mapping[str, Sequence[float]]:
        """By a figure's name, the values that an episode adds to one mean over the whole run."""
        return {}

    def stopped(self, info: Info) -> str:
        """Why the policy's program was not running, if it was not."""
        return ""

    def remark(self, info: Info) -> str:
        return ""
