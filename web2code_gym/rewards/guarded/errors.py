"""How far a page is from a goal, with a row for each of the goal's items and a column for each aspect."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from web2code_gym.kernel import Flags, Floats
from web2code_gym.rewards.appearance.alignment import Alignment
from web2code_gym.rewards.appearance.comparison import (
    HALF_COLOUR,
    HALF_PIXELS,
    PLACE,
    SIZE,
    Aspect,
    Comparison,
    Target,
)
from web2code_gym.rewards.appearance.scene import TEXT, Items, Scene
from web2code_gym.rewards.guarded.constants import (
    FAIR_SHARE,
    LEGIBLE_PIXELS,
    LOST_ITEM,
    MOSTLY,
    WRONG_CONTENT,
)

LOST, UNRESTORED, EXTRA = range(len(Aspect), len(Aspect) + 3)
"""Words or a picture that can't be seen; all that a rebuilt item still lacks; what has appeared beside it."""
_MOST_BOXES = 200
_CONTENT = [Aspect.WORDS, Aspect.IMAGE]
GEOMETRY = [*PLACE, *SIZE, Aspect.LINES]
_EDGES = [*GEOMETRY, Aspect.BORDER, Aspect.CORNERS, Aspect.MARKS]


@dataclass(frozen=True, eq=False)
class Errors:
    matrix: Floats
    """NaN where there is nothing to measure."""
    rects: Floats
    """Where each item lies on the page, or would."""
    comparison: Comparison
    wanted: Items
    extras: Items

    @property
    def found(self) -> Flags:
        return self.comparison.alignment.found

    @property
    def extra_worth(self) -> Floats:
        """Of the extra boxes, and of the extra content."""
        return np.bincount(self.extras.is_content, worth(self.extras), 2).astype(float)

    def looks(self) -> list[Hashable]:
        """Of what stands for each row, or None."""
        alignment = self.comparison.alignment
        known = [*looks(alignment.items), None]
        return [known[row] for row in alignment.partner.tolist()]


def measure(goal: Target, page: Scene, watched: Flags) -> Errors:
    """`EXTRA` is measured only for the `watched` items."""
    items, comparison = goal.items, goal.compare(page)
    alignment = comparison.alignment
    found, theirs = alignment.found, alignment.items
    rects = np.where(found[:, None], theirs.rect[alignment.partner], alignment.expected)
    matrix = np.zeros((len(items), EXTRA + 1))
    matrix[:, :LOST] = error_of(comparison.errors / np.maximum(1e-3, 1 - comparison.errors))
    # The outline of a paragraph hardly shows how its lines are aligned. Other lines have other indents.
    texts = (items.kind == TEXT) & (comparison.right == 1)
    matrix[texts, Aspect.WIDTH] = error_of((theirs.indent[alignment.partner] - items.indent) / HALF_PIXELS)[
        texts
    ]
    matrix[texts & (theirs.font[alignment.partner, 2] != items.font[:, 2]), Aspect.WIDTH] = np.nan
    matrix[:, _CONTENT] = 0
    faithful = np.exp(-np.nansum(matrix, axis=1))
    matrix[:, _CONTENT] = comparison.errors[:, _CONTENT]

    readable = _readable(items, alignment)
    matrix[:, LOST] = items.is_content * (1 - comparison.legible * readable)
    matrix[:, UNRESTORED] = 1 - comparison.right * readable * faithful + WRONG_CONTENT * comparison.wrong
    # A box that other boxes cover wholly on one page has no colour to compare.
    covered = np.isnan(theirs.cells[alignment.partner, :, 0]).all(axis=1)
    matrix[covered != np.isnan(items.cells[:, :, 0]).all(axis=1), Aspect.COLOUR] = np.nan
    # A box that is gone has the colour of its ground.
    if (gone := ~found & ~items.is_content).any():
        matrix[gone, Aspect.COLOUR], matrix[gone, Aspect.BORDER] = _fill_and_edge(items)[:, gone]
    if len(extras := _extras(goal.scene, alignment)):
        matrix[watched, EXTRA] = level_with(rects[watched], extras.rect) @ _fill_and_edge(extras).max(axis=0)
    # One can scroll to what a fixed bar hides.
    bars = np.reshape(sorted(goal.scene.fixed_bars & page.fixed_bars), (-1, 4))
    hidden = (overlaps(alignment.expected, bars) & ~overlaps(items.rect, bars)).any(axis=1)
    matrix[hidden & (comparison.right < 1)] = np.nan
    return Errors(matrix, rects, comparison, items, extras)


def weights(items: Items) -> Floats:
    """Of each entry. An edge is no easier to see for the area behind it."""
    weight = np.repeat(items.weight[:, None], EXTRA + 1, axis=1)
    weight[:, _EDGES] = np.minimum(1, weight[:, _EDGES])
    weight[:, UNRESTORED] = np.sqrt(items.weight * worth(items))
    return weight


def worth(items: Items) -> Floats:
    """What it costs that an item is there when it should not be, or the reverse."""
    fill, edge = _fill_and_edge(items)
    result: Floats = np.maximum(items.weight * fill, np.minimum(1, items.weight) * edge)
    return result


def looks(items: Items) -> list[Hashable]:
    return list(zip(items.words, *(items.rect[:, 2:] - items.rect[:, :2]).round().T.tolist(), strict=True))


def overlaps(rects: Floats, others: Floats) -> Flags:
    """Rects by others."""
    one, other = rects.T[:, :, None], others.T
    overlap: Flags = (one[0] < other[2]) & (other[0] < one[2]) & (one[1] < other[3]) & (other[1] < one[3])
    return overlap


def level_with(rects: Floats, others: Floats) -> Flags:
    """Whether they share a row of pixels."""
    return overlaps(rects + np.array([-np.inf, 0, np.inf, 0]), others)


def _readable(items: Items, page: Alignment) -> Floats:
    """0 for a text that is far smaller than the goal's, or under a picture that the goal lacks."""
    least, enough = np.minimum(1, items.font[:, 0] / LEGIBLE_PIXELS[1]) * np.array(LEGIBLE_PIXELS)[:, None]
    large = np.clip((page.items.font[page.partner, 0] - least) / (enough - least), 0, 1)
    return np.where(
        page.items.overlaid[page.partner] - items.overlaid < MOSTLY, np.nan_to_num(large, nan=1), 0
    )


def _extras(goal: Scene, page: Alignment) -> Items:
    """A narrow gap gives an outline to a box that blends in on the goal. Such a box is its own ground."""
    extras = page.items.take(page.extra)
    known = np.hstack([extras.rect[:, 2:] - extras.rect[:, :2], extras.colour])[:_MOST_BOXES]
    same = np.isclose(known[:, None], goal.blended[:_MOST_BOXES], FAIR_SHARE, 1).all(axis=2)
    rows = np.flatnonzero(np.any(same, axis=1))
    extras.ground[rows] = extras.colour[rows]
    return extras


def _fill_and_edge(items: Items) -> Floats:
    """The errors by which they stand out from their ground. Both are 1 for words and pictures."""
    inside, outside = items.sides[:, :, 0], items.sides[:, :, 1]
    own = np.stack([np.broadcast_to(items.colour[:, None], inside.shape), inside])
    sides = np.sort(np.nan_to_num(np.linalg.norm(own - outside, axis=3)), axis=2)
    # A collapsed border lies outside the box, and shows only in its contrast.
    sides[1, :, -1] = np.maximum(sides[1, :, -1], items.contrast * 100 / 255)
    # A box in the colour of its ground owes its edges to its neighbours, unless a shadow runs round it.
    from_ground = np.fmax.reduce(np.linalg.norm(own - items.ground[:, None], axis=3), axis=2)
    steps = np.maximum(np.fmin(sides[:, :, -1], from_ground), sides[:, :, 1])
    return np.where(items.is_content, 1, error_of(steps / HALF_COLOUR))


def error_of(units: Floats) -> Floats:
    """Small differences cost next to nothing, and closer is better however far off."""
    error: Floats = np.log1p(units**2) / LOST_ITEM
    return error
