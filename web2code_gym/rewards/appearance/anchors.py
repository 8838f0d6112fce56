"""Places each item by its neighbours, so that a shift counts where it starts and not all down the page."""

import numpy as np

from web2code_gym.kernel import Floats, Indexes, kernel
from web2code_gym.rewards.appearance.scene import PAGE

HOLDER, LEFT, ABOVE, RIGHTMOST, LOWEST = range(5)
"""The box around an item, its neighbours there, and the last things that it holds itself. -1 for none."""
_SLACK = 1.5
_NEIGHBOURS_EACH_WAY = 150


def find_anchors(rects: Floats, boxes: int) -> Indexes:
    """The first `boxes` items are boxes, the largest first."""
    holders = _holders(rects, boxes)
    return _neighbours(rects, holders, np.lexsort((rects[:, 0], rects[:, 1], holders)))


@kernel
def _holders(rects: Floats, boxes: int) -> Indexes:
    holders = np.full(len(rects), PAGE)
    holders[PAGE] = -1
    for i in range(1, len(rects)):
        # A line's box can be taller than the box that the line is in.
        slack = _SLACK if i < boxes else min(6.0, (rects[i, 3] - rects[i, 1]) / 4)
        for j in range(min(i, boxes) - 1, 0, -1):
            if (
                rects[j, 1] - slack <= rects[i, 1]
                and rects[i, 3] <= rects[j, 3] + slack
                and rects[j, 0] - _SLACK <= rects[i, 0]
                and rects[i, 2] <= rects[j, 2] + _SLACK
            ):
                holders[i] = j
                break
    return holders


@kernel
def _neighbours(rects: Floats, holders: Indexes, order: Indexes) -> Indexes:
    anchors = np.full((len(rects), 5), -1)
    for place in range(1, len(order)):
        i = order[place]
        holder = anchors[i, HOLDER] = holders[i]
        for which, edge in ((RIGHTMOST, 2), (LOWEST, 3)):
            if anchors[holder, which] < 0 or rects[i, edge] > rects[anchors[holder, which], edge]:
                anchors[holder, which] = i
        nearest_left = nearest_above = np.inf
        for j in order[max(0, place - _NEIGHBOURS_EACH_WAY) : place + _NEIGHBOURS_EACH_WAY]:
            if j == i or holders[j] != holder:
                continue
            side_by_side = min(rects[i, 3], rects[j, 3]) - max(rects[i, 1], rects[j, 1])
            shorter = min(rects[i, 3] - rects[i, 1], rects[j, 3] - rects[j, 1])
            if side_by_side > shorter / 2:
                apart = rects[i, 0] - rects[j, 2]
                if rects[j, 0] < rects[i, 0] and apart < nearest_left:
                    nearest_left, anchors[i, LEFT] = apart, j
            elif rects[j, 1] < rects[i, 1]:
                aside = max(0.0, max(rects[i, 0], rects[j, 0]) - min(rects[i, 2], rects[j, 2]))
                apart = rects[i, 1] - rects[j, 3] + aside / 4
                if apart < nearest_above:
                    nearest_above, anchors[i, ABOVE] = apart, j
    return anchors


@kernel
def misplacements(moves: Floats, anchors: Indexes) -> Floats:
    """Pixels by which x, y, width and height are off, after all that a neighbour's change accounts for.

    `moves` says how far each edge of each item lies from the target's, with NaN for a missing item and in
    a last row, which stands for no anchor.
    """
    off, still = np.full((len(anchors), 4), np.nan), np.zeros(4)
    # How much the things in each box have grown or moved of their own accord. Holders come first.
    inside = np.zeros((len(anchors) + 1, 2))
    for i in range(len(anchors) - 1, -1, -1):
        around = anchors[i, HOLDER]
        while around > PAGE and np.isnan(moves[around, 0]):
            around = anchors[around, HOLDER]
        # The page grows with whatever grows on it, so nothing is centred on its height.
        own, holder = moves[i], still if around == PAGE else moves[around]
        if np.isnan(own[0]):
            inside[around] = np.inf
            continue
        for axis in range(2):
            near, far = own[axis], own[axis + 2]
            before, beside = moves[anchors[i, LEFT + axis]], moves[anchors[i, ABOVE - axis]]
            place = _least(
                _in_line(own, holder, axis), _least(near - before[axis + 2], _in_line(own, beside, axis))
            )
            off[i, axis] = 0.0 if np.isnan(place) else place
            # A box may grow with what it holds, or be stretched by its holder or its neighbour.
            grown = far - near
            beyond = abs(far - moves[anchors[i, RIGHTMOST + axis], axis + 2])
            # Content that only keeps to the box's far edge follows the box, and is no excuse for it.
            size = _least(grown, np.maximum(beyond, abs(grown) - inside[i, axis]))
            size = _least(size, grown - (beside[axis + 2] - beside[axis]))
            off[i, axis + 2] = size
            inside[around, axis] += off[i, axis] + abs(grown)
    return off


@kernel
def _in_line(own: Floats, other: Floats, axis: int) -> float:
    """By their near edges or their centres; across the page, by their far edges too."""
    near, far = own[axis] - other[axis], own[axis + 2] - other[axis + 2]
    return _least(_least(near, (near + far) / 2), far if axis == 0 else np.nan)


@kernel
def _least(one: float, other: float) -> float:
    return abs(other) if np.isnan(one) or abs(other) < abs(one) else abs(one)
