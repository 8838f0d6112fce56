"""How faithful a set of items is, along each of the five dimensions."""

import numpy as np

from web2code_gym.kernel import Flags, Floats, Indexes
from web2code_gym.rewards.appearance.comparison import PLACE, SIZE, TYPE, Aspect, Comparison
from web2code_gym.rewards.appearance.scene import TEXT, Items
from web2code_gym.rewards.rubric import Rubric

_HALF_OFFSET = 48
_MARGIN = 24


def extras_among(items: Items, chosen: Flags, comparison: Comparison) -> Indexes:
    """The rows of the extra items that lie where the `chosen` ones do, or would."""
    alignment = comparison.alignment
    extra = alignment.items.rect[alignment.extra]
    if not chosen.any():
        return alignment.extra[:0]
    rects = np.where(alignment.found[:, None], alignment.items.rect[alignment.partner], alignment.expected)[
        chosen
    ]
    taller = max(0.0, alignment.items.rect[0, 3] - items.rect[0, 3])
    low, high = rects[:, :2].min(axis=0) - _MARGIN, rects[:, 2:].max(axis=0) + _MARGIN + [0, taller]
    centres = (extra[:, :2] + extra[:, 2:]) / 2
    among: Flags = ((centres >= low) & (centres <= high)).all(axis=1)
    return alignment.extra[among]


def rubric(items: Items, chosen: Flags, comparison: Comparison) -> Rubric:
    """A missing item scores 0 on every dimension."""
    alignment, errors = comparison.alignment, np.nan_to_num(comparison.errors)
    weight, found = items.weight * chosen, alignment.found
    if not (weight * found).any():
        return Rubric(*[float(not chosen.any())] * 5)

    def mean(values: Floats, weights: Floats = weight) -> float:
        return min(1.0, float((values * found) @ weights / weights.sum()))

    def kept(*aspects: Aspect) -> Floats:
        worst: Floats = errors[:, aspects].max(axis=1)
        return 1 - worst

    # Layout is the arrangement within the region, so the move that all its items share is left out.
    moves = alignment.items.rect[alignment.partner] - items.rect
    centres = (moves[:, :2] + moves[:, 2:]) / 2
    offsets = np.maximum(0, np.linalg.norm(centres - np.median(centres[chosen & found], axis=0), axis=1) - 1)
    surplus = alignment.items.weight[extras_among(items, chosen, comparison)].sum()
    texts = weight * (items.kind == TEXT)
    wording = comparison.right * (1 - comparison.wrong / 2) * (1 + kept(*TYPE)) / 2
    return Rubric(
        layout=mean(_HALF_OFFSET / (offsets + _HALF_OFFSET) * (1 - errors[:, Aspect.X] ** 2)),
        element=mean(kept(Aspect.IMAGE) * (1 + kept(*SIZE, Aspect.CORNERS)) / 2)
        / float(1 + surplus / weight.sum()),
        text=mean(wording, texts if texts.any() else weight),
        colour=mean(kept(Aspect.COLOUR, Aspect.BORDER)),
        spacing=mean(kept(*PLACE, Aspect.LINES)),
    )
