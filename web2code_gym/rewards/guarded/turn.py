"""Scores the answers to one turn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from web2code_gym.kernel import Floats
from web2code_gym.rewards.appearance.fidelity import rubric
from web2code_gym.rewards.appearance.scene import PAGE, Scene
from web2code_gym.rewards.guarded.change import Change
from web2code_gym.rewards.guarded.constants import CLEAR_ERROR, MOSTLY, NO_ERROR
from web2code_gym.rewards.guarded.damage import Damage, damages
from web2code_gym.rewards.guarded.errors import UNRESTORED, Errors, level_with
from web2code_gym.rewards.guarded.progress import shares_mended
from web2code_gym.rewards.guarded.scope import Goal, SeenDefect
from web2code_gym.rewards.rubric import Rubric

# A sum's last bits must not make a gain out of nothing.
_DIGITS = 9


class GuardedScore(NamedTuple):
    mended: Floats
    """Each defect's share, or NaN for one that does not show."""
    damages: list[Damage]

    @property
    def progress(self) -> float:
        return 0.0 if np.isnan(self.mended).all() else round(float(np.nanmean(self.mended)), _DIGITS)

    @property
    def damage(self) -> float:
        return round(sum((each.cost for each in self.damages), 0.0), _DIGITS)

    @property
    def reward(self) -> float:
        return round(max(-1.0, self.progress - self.damage), _DIGITS)


class Turn:
    """It knows true pages alone, so one serves every episode of its task."""

    def __init__(
        self, target: Scene, corrupted: Scene, golden: Scene, first: Scene, defects: Sequence[SeenDefect]
    ) -> None:
        """`first` is the page that the episode begins with."""
        self.corrupted, self._count = corrupted, len(defects)
        self._goal = Goal.of(target, corrupted, defects)
        self._golden, self._later = self._goal.moved_to(golden, corrupted), self._goal.measure(golden)
        self._first = self._goal.measure(first)
        self._perfect = {target.digest, golden.digest}
        singly = np.array([each.mended_alone.digest for each in defects])
        self.exact: dict[str, Floats] = {each: 1.0 * (singly == each) for each in singly.tolist()}
        """The shares of pages that are known to have some defects mended exactly, by their digest."""

    @property
    def is_entangled(self) -> bool:
        """Whether a defect's errors depend on another's, so that they can't tell if it is mended."""
        goal = self._goal
        return any(each.masked.any() or goal.injected[each.cause].sum() < CLEAR_ERROR for each in goal.scopes)

    def score(
        self, start: Scene, output: Scene, repaired: Callable[[], Scene | None], at_hand: bool = False
    ) -> GuardedScore:
        """The best against any page that is right: the target, the golden page, or the start `repaired`.

        Unless that one is `at_hand`, it is asked for only where it can matter.
        """
        damaged = start.digest != self.corrupted.digest
        if output.digest == start.digest:
            return GuardedScore(np.zeros(self._count), [])
        if output.digest in self._perfect or (at_hand and repaired() is output):
            return GuardedScore(np.ones(self._count), [])
        if output.digest in self.exact and not damaged:
            return GuardedScore(self.exact[output.digest], [])
        change = self._goal.change(start, output)
        first = _score(self._goal, change)
        goals = []
        if len(self._perfect) > 1 and self._may_differ(first, change, self._later):
            goals.append(self._golden)
        if damaged and self._may_differ(first, change, change.start) and (page := repaired()):
            if page.digest == output.digest:
                return GuardedScore(np.ones(self._count), [])
            goals.append(self._goal.moved_to(page, self.corrupted))
        scores = [first]
        for goal in goals:
            mended, found = _score(goal, goal.change(start, output))
            # A defect does not drop out because another page has no place for it.
            scores.append(GuardedScore(np.where(np.isnan(mended), first.mended, mended), found))
        return max(scores, key=lambda each: each.progress - each.damage)

    def head_start(self, start: Scene) -> Floats:
        """The shares that were mostly mended between the episode's first page and this turn's start."""
        if start.digest in (self.corrupted.digest, *self._perfect):
            return np.full(self._count, float(start.digest != self.corrupted.digest))
        change = Change.between(self._first, self._goal.measure(start), self._goal.members)
        score = _score(self._goal, change)
        # Other damage was charged in its own turn, but not by the measure that keeps variants from paying.
        beside = change.output.rects[self._goal.members]
        added = [each for each in score.damages if each.what == "added"]
        variants = sum(each.cost for each in added if level_with(each.rect[None], beside).any())
        shares = np.nan_to_num(score.mended, nan=score.progress) - variants
        return np.where(shares > MOSTLY, shares, 0)

    def dimensions(self, page: Scene) -> Rubric:
        goal = self._goal
        chosen = np.any([each.members | each.cause.any(axis=1) for each in goal.scopes], axis=0)
        return rubric(goal.target.items, chosen, goal.measure(page).comparison)

    def _may_differ(self, score: GuardedScore, change: Change, other: Errors) -> bool:
        """Whether a goal that differs from the target as the `other` page does might give a higher score.

        It might if the answer has worked on a defect that is still wrong, or did harm beside a difference.
        """
        worked_on = np.abs(change.after - change.before) > NO_ERROR
        causes = np.any([each.cause for each in self._goal.scopes], axis=0)
        if score.progress < 1 and worked_on[causes | self._goal.members[:, None]].any():
            return True
        if any(each.what == "added" for each in score.damages):
            return True
        harmed = np.reshape([each.rect for each in score.damages if each.row != PAGE], (-1, 4))
        differing = (other.matrix[:, :UNRESTORED] > NO_ERROR).any(axis=1)
        rows = np.flatnonzero(differing)
        rects = np.vstack([change.output.rects[rows[rows != PAGE]], other.extras.rect])
        return bool(level_with(harmed, rects).any())


def _score(goal: Goal, change: Change) -> GuardedScore:
    score = GuardedScore(shares_mended(goal, change), [])
    return score._replace(damages=damages(goal, change, float(np.nanmax([0, *score.mended]))))
