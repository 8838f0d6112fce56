"""What got worse between a turn's start and its output, in units that don't depend on the page's size."""

from dataclasses import dataclass

import numpy as np

from web2code_gym.rewards.appearance.comparison import PLACE, SIZE, TYPE, Aspect, Comparison
from web2code_gym.rewards.appearance.kernel import Flags, Floats
from web2code_gym.rewards.appearance.scene import Items
from web2code_gym.rewards.guarded.scope import GEOMETRY

# What the worst error of each aspect costs, where losing the item costs 1.
_COSTS = np.zeros(len(Aspect))
_COSTS[PLACE], _COSTS[SIZE], _COSTS[TYPE] = 0.2, 0.1, (0.3, 0.1, 0.1)
_COSTS[[Aspect.WORDS, Aspect.IMAGE, Aspect.COLOUR]] = 0.8, 0.4, 0.4
_COSTS[[Aspect.BORDER, Aspect.CORNERS, Aspect.LINES, Aspect.MARKS]] = 0.05, 0.05, 0.05, 0.2
# An edge that moves is no easier to see for the area behind it.
_MOST_WEIGHT_OF_AN_EDGE = 2.0
_BOX_COST = 0.5


@dataclass(frozen=True, eq=False)
class Harm:
    changed: Floats
    """Items by aspects."""
    lost: Floats
    added: float


def measured_errors(start: Comparison, output: Comparison) -> tuple[Floats, Floats]:
    """An aspect that can no longer be measured stays as wrong as it was."""
    before = np.nan_to_num(start.errors)
    return before, np.where(np.isnan(output.errors), before, output.errors)


def harm(items: Items, start: Comparison, output: Comparison) -> Harm:
    before, after = measured_errors(start, output)
    weight = np.repeat(items.weight[:, None], len(Aspect), axis=1)
    weight[:, GEOMETRY] = np.minimum(weight[:, GEOMETRY], _MOST_WEIGHT_OF_AN_EDGE)
    was_there: Flags = start.alignment.found
    changed = weight * _COSTS * np.maximum(0, after - before) * was_there[:, None]
    lost = _cost_of_items(items) * (was_there & ~output.alignment.found)
    return Harm(changed, lost, max(0.0, _extra(output) - _extra(start)))


def _extra(page: Comparison) -> float:
    return float(_cost_of_items(page.alignment.items)[page.alignment.extra].sum())


def _cost_of_items(items: Items) -> Floats:
    cost: Floats = items.weight * np.where(items.is_content, 1, _BOX_COST)
    return cost


def cost_of_surplus(surplus: Floats) -> float:
    return float(surplus @ [_BOX_COST, 1])
