"""Tells a page that is built from one that sets its words on a picture of the design."""

import numpy as np
from scipy import ndimage

from web2code_gym.browser.paint import Paint, Rect
from web2code_gym.kernel import Floats, Indexes
from web2code_gym.rewards.visual.constants import ALL_PAINTED
from web2code_gym.rewards.visual.graphics import CELL, Graphics
from web2code_gym.rewards.visual.text import Words

_PLAIN = 0.35
# In cells.
_SHORTEST_RULE, _FEW_RULES = 6, 30
_DEEPEST = 4


def built_share(paint: Paint, words: Words, graphics: Graphics) -> float:
    """1, unless words stand on plain ground in pictures that also hold straight edges, as screenshots do.

    A photograph has no plain ground, and an illustration or a gradient has few straight edges.
    """
    if not len(words) or not any(each.picture for each in paint.patterns):
        return 1.0
    pictures = _pictures_on_top(paint, graphics.area.shape)
    columns, rows = ((words.lines.rect[:, :2] + words.lines.rect[:, 2:] - 1) // (2 * CELL)).T
    beneath = np.where(words.lines.plain >= _PLAIN, pictures[rows, columns], 0)
    backed = words.weight @ (beneath > 0)[words.line] / words.weight.sum()
    if not backed:
        return 1.0
    rules, painted = _rules(graphics.edges), np.isin(pictures, beneath[beneath > 0])
    for surface in paint.surfaces:
        # An element's own outline is built, and so is its shadow, whatever lies behind them.
        inside = painted[_cells(surface.rect, -1)].copy()
        painted[_cells(surface.rect, 1 if surface.picture else 2)] = False
        painted[_cells(surface.rect, -1)] = inside
    share = max(0.0, rules[painted].sum() - _FEW_RULES) / max(1.0, rules.sum())
    return float(1 - (1 - ALL_PAINTED) * min(1, 2 * backed) * min(1, 3 * share))


def _pictures_on_top(paint: Paint, shape: tuple[int, ...]) -> Indexes:
    """For each cell, the number of the picture that shows there, or 0. Slices that touch are one picture."""
    layers = [(each.order, 0, each.rect) for each in paint.surfaces if each.opaque]
    layers += [(each.order, 1, each.rect) for each in paint.patterns if each.picture]
    depth = np.zeros(shape, np.uint8)
    for _, is_picture, rect in sorted(layers):
        depth[_cells(rect, 0)] = np.minimum(depth[_cells(rect, 0)] + 1, _DEEPEST) if is_picture else 0
    numbers = np.zeros(shape, np.int64)
    for each in range(1, depth.max() + 1):
        numbers += np.where(depth == each, ndimage.label(depth == each)[0] * _DEEPEST + each, 0)
    return numbers


def _cells(rect: Rect, margin: int) -> tuple[slice, slice]:
    left, top, right, bottom = (round(each / CELL) for each in rect)
    rows = slice(max(0, top - margin), max(0, bottom + margin))
    return rows, slice(max(0, left - margin), max(0, right + margin))


def _rules(edges: Floats) -> Floats:
    """Marks long level and upright edges."""
    found = np.zeros(edges.shape[:2])
    for direction in 0, 1:
        straight = edges[..., direction] > 4 * edges[..., 1 - direction] + 0.1
        found += ndimage.minimum_filter1d(straight, _SHORTEST_RULE, axis=1 - direction)
    return found
