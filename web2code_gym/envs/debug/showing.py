"""What one bug does to one view, read from renders alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from web2code_gym.browser import Box
from web2code_gym.rewards.appearance.comparison import Target
from web2code_gym.rewards.appearance.scene import PAGE, Scene
from web2code_gym.rewards.guarded.constants import CLEAR_ERROR
from web2code_gym.rewards.guarded.errors import UNRESTORED, measure, weights
from web2code_gym.rewards.guarded.scope import SeenDefect
from web2code_gym.rewards.guarded.turn import Turn


class Symptom(NamedTuple):
    defect: SeenDefect
    size: float
    """The weighted error that the bug adds."""
    lost: float
    """The share of the page's content that it takes away."""
    box: Box


def symptom_of(sound: Scene, buggy: Scene, mended: Scene) -> Symptom:
    """`mended` is the buggy page without this one bug."""
    items, target, everything = sound.items, Target(sound), np.ones(len(sound.items), bool)
    with_it, without = (measure(target, each, everything) for each in (buggy, mended))
    rise = np.maximum(0, np.nan_to_num(with_it.matrix) - np.nan_to_num(without.matrix))
    missing = without.found & ~with_it.found
    removes = bool((missing & items.is_content).any())
    rise[~missing, UNRESTORED] = 0
    members = missing if removes else missing | (rise.max(axis=1) > CLEAR_ERROR / 4)
    members[PAGE] &= members.sum() == 1
    errors = (weights(items) * rise).sum(axis=1)
    # A box that only grows with its content would frame half the page.
    shown = np.flatnonzero(members)
    telling = errors[shown] / np.maximum(1, items.weight[shown]) ** 2
    chief = items.rect[shown[telling >= 0.5 * telling.max(initial=0)]]
    box = Box.between(*chief[:, :2].min(axis=0), *chief[:, 2:].max(axis=0)) if len(chief) else Box(0, 0, 0, 0)
    lost = (missing & items.is_content).sum() / max(1, items.is_content.sum())
    return Symptom(SeenDefect(members, removes, mended, 1), float(errors[members].sum()), float(lost), box)


def turn_of(sound: Scene, buggy: Scene, defects: Sequence[SeenDefect]) -> Turn:
    """Without defects, it measures damage alone."""
    none = SeenDefect(np.zeros(len(sound.items), bool), False, buggy, 1)
    return Turn(sound, buggy, sound, buggy, defects or [none])


def can_be_paid(sound: Scene, buggy: Scene, symptom: Symptom) -> bool:
    """Whether a repair earns all by its errors, and not only by giving the very same pixels."""
    mended = replace(symptom.defect.mended_alone, digest="")
    return turn_of(sound, buggy, [symptom.defect]).score(buggy, mended, lambda: None).reward > 0.98
