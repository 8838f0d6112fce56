"""Which errors each defect caused. Mending those is progress; the rest of what it moved is a side effect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from web2code_gym.corruption.task import Operator
from web2code_gym.rewards.appearance.comparison import PLACE, SIZE, TYPE, Aspect, Comparison, Target
from web2code_gym.rewards.appearance.fidelity import extras_among
from web2code_gym.rewards.appearance.kernel import Flags

GEOMETRY = [*PLACE, *SIZE, Aspect.LINES]
_COLOURS = [Aspect.COLOUR, Aspect.BORDER]
_OWN_ASPECTS: dict[Operator, list[Aspect]] = {
    "realign": GEOMETRY,
    "reorder": GEOMETRY,
    "respace": GEOMETRY,
    "resize": [*GEOMETRY, Aspect.CORNERS],
    "remove": [],
    "reword": [Aspect.WORDS],
    "restyle_text": TYPE,
    "recolour_text": _COLOURS,
    "recolour_fill": _COLOURS,
}
# Less than this, summed over a defect, is anti-aliasing: it has to show in some other way.
_LEAST_ERROR = 0.02


@dataclass(frozen=True, eq=False)
class Symptoms:
    """What one defect did."""

    errors: Flags
    """Items by aspects."""
    missing: Flags
    added: bool
    """It made something appear, such as a background."""


def find_symptoms(
    target: Target, defects: Sequence[tuple[Operator, Flags]], broken: Comparison
) -> list[Symptoms]:
    """Each defect comes with the target's items that lie within its elements."""
    errors, missing = np.nan_to_num(broken.errors), ~broken.alignment.found
    claimed = np.any([members for _, members in defects], axis=0)
    symptoms = []
    for operator, members in defects:
        own = np.zeros(errors.shape, bool)
        own[:, _OWN_ASPECTS[operator]] = members[:, None]
        # A margin shows on the next item, and padding on the box around.
        beside = np.zeros(errors.shape, bool)
        beside[:, GEOMETRY] = (members | target.anchored_to(members))[:, None]
        if Aspect.X in _OWN_ASPECTS[operator]:
            own |= beside
        gone = missing & members
        if operator == "remove":
            # Of identical twins, the one that is found missing need not be the one that was removed.
            gone = gone if gone.any() else missing & ~claimed
        elif any(other == "remove" for other, _ in defects):
            gone &= ~np.any([each for other, each in defects if other == "remove"], axis=0)
        added = operator != "remove" and bool(extras_among(target.items, members, broken).any())
        if not gone.any() and not added:
            anywhere = np.ones(errors.shape, bool)
            wider = (own, beside | members[:, None], anywhere)
            own = next((each for each in wider if errors[each].sum() >= _LEAST_ERROR), anywhere)
        symptoms.append(Symptoms(own & (errors > 0), gone, added))
    return symptoms
