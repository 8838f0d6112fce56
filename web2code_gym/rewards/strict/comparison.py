"""An answer, the page it started from and the pages that are right, laid over one another part by part."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from web2code_gym.browser import Snapshot
from web2code_gym.browser.behaviour import HIDDEN, OUT_OF_VIEW, Behaviour, Part
from web2code_gym.rewards.strict.constants import BOX_WEIGHT, SLACK
from web2code_gym.rewards.strict.matching import counterparts

Mask = NDArray[np.bool_]


class TriedPage(NamedTuple):
    behaviour: Behaviour
    snapshot: Callable[[], Snapshot]
    """Called only if words are missing."""


class Finding(NamedTuple):
    """One rule's verdict at one width. Masks have an entry for each part of the goal."""

    what: str
    asked: Mask
    failed: Mask | NDArray[np.float64]
    """Or how badly, from 0 to 1."""
    width: int = 0
    """A position in `Behaviour.widths`."""
    of_role: bool = False
    """Only the role of a missing part is the policy's to make. Any other was there to keep."""
    free: float = 0.0
    """The share of what was asked that may fail at no cost."""


class Aligned:
    """A page's readings, in the order of the goal's parts. A part that it lacks is hidden at every width."""

    def __init__(self, goal: Behaviour, page: TriedPage) -> None:
        self.page, own = page, page.behaviour
        at = counterparts(goal, own)
        self.has: Mask = at >= 0
        self.parts: list[Part | None] = [own.parts[each] if each >= 0 else None for each in at.tolist()]

        def taken(values: NDArray[np.int64]) -> NDArray[np.int64]:
            nothing = np.zeros((len(values), 1, *values.shape[2:]), np.int64)
            return np.concatenate([values, nothing], axis=1)[:, at]

        self.states, self.rects, self.looks = taken(own.states), taken(own.rects), taken(own.looks)
        self.overhangs, self.stretched_tops = taken(own.overhangs), taken(own.stretched_tops[None])[0]
        self.shown: Mask = self.states != HIDDEN

    def where(self, test: Callable[[Part], object]) -> Mask:
        return np.array([part is not None and bool(test(part)) for part in self.parts], bool)

    def differs(self, other: "Aligned", among: Mask) -> Mask:
        """At each width, the parts that show or lie otherwise. Height on the page counts as the gap to the
        part before, `among` those given, so that pushing the page down changes one part."""
        result: Mask = self.shown != other.shown
        for width, both in enumerate(self.shown & other.shown):
            left, top, right, bottom = (self.rects[width] - other.rects[width]).T
            change = np.abs([left, right, bottom - top]).max(0)
            chain = np.flatnonzero(both & among)
            change[chain] = np.maximum(change[chain], np.abs(np.diff(top[chain], prepend=0)))
            result[width] |= both & ((change > SLACK) | (self.looks[width] != other.looks[width]))
        return result


class Comparison:
    def __init__(
        self, answer: TriedPage, goal: TriedPage, start: TriedPage | None, also_right: Sequence[TriedPage]
    ) -> None:
        wanted = goal.behaviour
        self.widths, self.parts = wanted.widths, wanted.parts
        self.sizes = np.array(
            [BOX_WEIGHT if part.kind == "box" and not part.control else 1.0 for part in self.parts]
        )
        """What each part counts for."""
        self.answer, self.goal = Aligned(wanted, answer), Aligned(wanted, goal)
        self.start = Aligned(wanted, start or TriedPage(wanted.emptied(), goal.snapshot))
        self.others = [Aligned(wanted, each) for each in also_right if each.behaviour is not wanted]
        self.references = [self.goal, self.start, *self.others]
        self.whole = self._same_content(self.answer)
        """A text that the answer has cut up or reworded can't be compared by its box."""
        self.common: Mask = np.logical_and.reduce([self.whole, *(each.has for each in self.references)])

    def _same_content(self, page: Aligned) -> Mask:
        pairs = zip(self.parts, page.parts, strict=True)
        return np.array([its is not None and its.content == part.content for part, its in pairs], bool)

    def agreed(self, test: Callable[[Aligned], Mask]) -> Mask:
        """The parts that pass on every page, other than the answer, that has them."""
        result: Mask = np.logical_and.reduce([test(each) | ~each.has for each in self.references])
        return result

    @cached_property
    def new(self) -> Mask:
        """The parts that the start lacks, or words otherwise."""
        return ~self._same_content(self.start)

    @cached_property
    def to_mend(self) -> Mask:
        """At each width, the parts that are wrong at the start."""
        return self.start.differs(self.goal, self.common) | self.new

    @cached_property
    def judged(self) -> Mask:
        """What the picture lacks is charged there, and what the policy has never seen is not asked for."""
        return np.where(self.goal.shown[0], self.answer.shown[0], self.start.has)

    @cached_property
    def left_out(self) -> Mask:
        """What a rebuild omits. It lacks its role too, or omitting a part would beat a flawed one."""
        content = self.goal.where(lambda part: part.kind != "box")
        due = ~self.start.has & content & (self.goal.states[0] > OUT_OF_VIEW)
        return np.asarray(due & ~self.answer.shown[0] & (due & self.answer.shown[0]).any())
