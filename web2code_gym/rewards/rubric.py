"""What a judge of a rebuilt region is given, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from web2code_gym.browser import Box, Snapshot


class Rubric(NamedTuple):
    """How faithful a rebuilt region is along each dimension, from 0 to 1."""

    layout: float
    element: float
    text: float
    colour: float
    spacing: float


@dataclass(frozen=True)
class Region:
    """A page's render, and where the region lies on it.

    The box may be a 2 px line when nothing was rebuilt, or far taller than the target's.
    """

    snapshot: Snapshot
    box: Box


@runtime_checkable
class Judge(Protocol):
    def rate(self, target: Region, rebuilt: Region) -> Rubric: ...
