"""How much of each defect an answer has mended."""

import numpy as np

from web2code_gym.kernel import Floats
from web2code_gym.rewards.appearance.comparison import HALF_PIXELS, PLACE, SIZE, Aspect
from web2code_gym.rewards.appearance.scene import TEXT
from web2code_gym.rewards.guarded.change import Change
from web2code_gym.rewards.guarded.constants import CLEAR_ERROR, MOSTLY, NO_ERROR, SIDE_EFFECTS
from web2code_gym.rewards.guarded.errors import LOST, UNRESTORED, error_of, overlaps, weights
from web2code_gym.rewards.guarded.scope import Goal


def shares_mended(goal: Goal, change: Change) -> Floats:
    """From 0 to 1, or NaN for a defect of which nothing was left to mend."""
    before, after = change.before, change.after
    weight = weights(goal.target.items)
    # Only error below both the start's and the injected one is gain, so undoing one's own damage is none.
    level = np.minimum(before, goal.injected)
    fall, rise = np.maximum(0, level - after), np.maximum(0, after - np.maximum(before, goal.on_the_way))
    wrong, mended = weight * level, weight * (fall - rise - _passed_on(change, fall, rise))
    shares = np.full(len(goal.scopes), np.nan)
    for number, scope in enumerate(goal.scopes):
        if (cause := wrong[scope.cause].sum()) > NO_ERROR:
            effects = wrong[scope.effects].sum()
            left = min(effects, effects - mended[scope.effects].sum())
            held_back = left / max(cause + effects, effects / SIDE_EFFECTS)
            unmasked = (weight * np.maximum(0, after - before))[scope.masked].sum()
            shares[number] = max(0.0, (mended[scope.cause].sum() - unmasked) / cause) * (1 - held_back)
        # Another defect can mask this one, as wrong words do a wrong font. It is mended once both are.
        elif level[scope.members, :UNRESTORED].max(initial=0) >= CLEAR_ERROR:
            shares[number] = after[scope.members, :UNRESTORED].max() < CLEAR_ERROR
    if _destroys_content(goal, change):
        shares *= 0
    return shares


def _passed_on(change: Change, fall: Floats, rise: Floats) -> Floats:
    """An item that stays as it was is not mended by putting its neighbours out of place too."""
    moves = change.output.rects - change.start.rects
    own = np.hstack([np.maximum(np.abs(moves[:, :2]), np.abs(moves[:, 2:])), moves[:, 2:] - moves[:, :2]])
    unearned, aspects = np.zeros_like(fall), PLACE + SIZE
    unearned[:, aspects] = np.maximum(0, fall[:, aspects] - error_of(own / HALF_PIXELS))
    # A text's width is the indent of its lines, which its outline does not show.
    unearned[change.start.wanted.kind == TEXT, Aspect.WIDTH] = 0
    passed_on: Floats = np.minimum(unearned, rise.sum(axis=0))
    return passed_on


def _destroys_content(goal: Goal, change: Change) -> bool:
    """Hides or overwrites content of the defective elements, or takes the place of other content."""
    start, output, before, after = change
    overwritten = (after - before)[:, Aspect.WORDS] * (goal.injected[:, Aspect.WORDS] == 0) * start.found
    destroyed = np.maximum((after - before)[:, LOST], overwritten) > MOSTLY
    destroyed &= (goal.on_the_way[:, LOST] < MOSTLY) & ~goal.restoring
    # Lines that only touch are not in each other's place.
    landed = output.rects[goal.members & output.found & goal.target.items.is_content] + [1, 3, -1, -3]
    return bool((destroyed & goal.members).any() or overlaps(start.rects[destroyed], landed).any())
