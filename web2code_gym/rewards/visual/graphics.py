"""A page without its words: surfaces, outlines and pictures, as a grid of cells read from the pixels."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from web2code_gym.browser import Pixels
from web2code_gym.kernel import Flags, Floats, Indexes, kernel
from web2code_gym.rewards.appearance.colour import to_lab
from web2code_gym.rewards.visual.constants import EXACT_FILL, FILL, REACH
from web2code_gym.rewards.visual.likeness import likeness
from web2code_gym.rewards.visual.text import Lines

SHRINK = 2
"""Pixels are studied at half their size, where JPEG's noise has mostly averaged out."""
CELL = 8
_SIDE = CELL // SHRINK
_NOISE, _PLAIN_EDGE = 3.0, 24.0
_SHADE = 12.0
# In cells. Near places are tried first, which lets most searches end at once.
_STEPS = np.array(
    [(0, 0)]
    + [
        (reach * down, reach * across)
        for reach in (1, 2, 3, 5, 8, 12, 18)
        for down, across in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))
    ]
)
_NEARNESS = 1 / (1 + (np.maximum(0, np.hypot(*_STEPS.T) - 1.5) * CELL / REACH) ** 1.5)
_LEAST_AREA, _LEAST_EDGES = 40, 60.0
# Rows are sampled at a prime step, which few pages repeat at.
_EVERY_FOR_CHANCE, _MOST_CHANCE = 3, 0.85
# Or else the page's ground, which is easily right, would outweigh all else.
_AREA_POWER = 0.3


@dataclass(frozen=True, eq=False)
class Graphics:
    colour: Floats
    edges: Floats
    """The strength of the level and of the upright edges in each cell, from 0 to 1."""
    area: Floats
    """What each cell's colour weighs. A colour's cells together weigh a root of their number."""


def without_words(pixels: Pixels, lines: Lines) -> Pixels:
    """At half size."""
    sheet = np.array(Image.fromarray(pixels).reduce(SHRINK))
    margin = (1.5 + lines.size[:, None] * [0.1, 0.25, 0.1, 0.25]) * [-1, -1, 1, 1]
    rects = np.maximum(0, (lines.rect + margin) / SHRINK + [0, 0, 1, 1]).astype(int)
    for (left, top, right, bottom), ground in zip(rects.tolist(), lines.ground, strict=True):
        sheet[top:bottom, left:right] = ground
    return sheet


def read_graphics(sheet: Pixels) -> Graphics:
    colour, edges = _read_cells(sheet)
    to_lab(colour.reshape(-1, 3))
    # A cell on a border has a blend of two colours, which would pass for a rare one.
    calm = 1 - edges.max(axis=2) + edges.min(axis=2)
    shade: Indexes = np.asarray(np.rint(colour / _SHADE).astype(np.int64) + 16).dot([1024, 32, 1])
    count = np.bincount(shade.ravel(), calm.ravel())
    return Graphics(colour, edges, calm * (count**_AREA_POWER / (count + _LEAST_AREA))[shade])


def busy_rows(pixels: Pixels) -> Flags:
    """Whether each row of cells holds words or a picture, and not just rules and plain surfaces."""
    edges = _read_cells(np.array(Image.fromarray(pixels).reduce(SHRINK)))[1]
    busy: Flags = np.count_nonzero(edges.min(axis=2) > 0.25, axis=1) > 0
    return busy


def compare_graphics(ours: Graphics, theirs: Graphics, there: Floats, back: Floats, across: float) -> Floats:
    """The scores for colour and for outlines and pictures.

    `there` and `back` say how far down the words have moved, for each row of our cells and of theirs.
    """
    sums = []
    for one, other, down, sign in (ours, theirs, there, 1), (theirs, ours, back, -1):
        # A thing may have moved with the words beside it, or kept its place on the page.
        rows = np.arange(len(down))
        guesses = np.column_stack([rows + down / CELL, (rows + 0.5) * len(other.area) / len(rows) - 0.5])
        aside = np.array([round(sign * across / CELL), 0])
        sums.append(_matched(one, other, np.rint(guesses).astype(np.int64), aside))
    (found, wanted), (right, drawn) = sums
    # A speck more or less is nothing on a page with no graphics, and no reward on one that has some.
    slack = np.array([0, _LEAST_EDGES])
    recall = (found + np.maximum(0, slack - wanted)) / np.maximum(wanted, slack + 1e-9)
    precision = (right + slack + 1e-9) / (drawn + slack + 1e-9)
    scores: Floats = 2 * recall * precision / np.maximum(1e-9, recall + precision)
    # Rough outlines are worth much more than none.
    scores[1] **= 0.5
    return scores


def _matched(one: Graphics, other: Graphics, guesses: Indexes, aside: Indexes) -> Floats:
    """Edges earn nothing if they would match as well anywhere else, as those of ruled paper do."""

    def search(every: int, colour: Floats, edges: Floats) -> Floats:
        cells = one.colour[::every].copy(), one.edges[::every].copy(), one.area[::every].copy()
        return _search(*cells, colour, edges, guesses[::every].copy(), aside, _STEPS, _NEARNESS, FILL)

    sums, away = search(1, other.colour, other.edges), [side // 3 for side in other.area.shape]
    elsewhere = search(
        _EVERY_FOR_CHANCE, *(np.roll(each, away, (0, 1)) for each in (other.colour, other.edges))
    )
    chance = min(_MOST_CHANCE, elsewhere[0, 1] / max(elsewhere[1, 1], _LEAST_EDGES))
    sums[0, 1] *= np.interp(sums[0, 1] / max(1e-9, sums[1, 1]), [chance, (chance + 1) / 2], [0, 1])
    return sums


def exactness(ours: Graphics, theirs: Graphics) -> float:
    """Cell against cell in the same place, wherever either has an edge. Nothing is forgiven."""
    both = tuple(map(slice, np.minimum(ours.area.shape, theirs.area.shape)))
    rows, columns = np.nonzero(ours.edges[both].any(axis=2) | theirs.edges[both].any(axis=2))
    edges = ours.edges[rows, columns], theirs.edges[rows, columns]
    weight = np.maximum(*edges).max(axis=1)
    apart = np.linalg.norm(ours.colour[rows, columns] - theirs.colour[rows, columns], axis=1)
    alike = likeness(apart, EXACT_FILL) * (1 - np.abs(edges[0] - edges[1]).max(axis=1))
    shared = ours.area[both].size / max(ours.area.size, theirs.area.size)
    return float(shared * (alike @ weight + 1) / (weight.sum() + 1))


@kernel
def _read_cells(sheet: Pixels) -> tuple[Floats, Floats]:
    height, width = sheet.shape[:2]
    shape = (height + _SIDE - 1) // _SIDE, (width + _SIDE - 1) // _SIDE
    colour, edges = np.zeros((*shape, 3)), np.zeros((*shape, 2))
    light = np.empty((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            light[y, x] = (
                77 * np.int32(sheet[y, x, 0]) + 150 * np.int32(sheet[y, x, 1]) + 29 * np.int32(sheet[y, x, 2])
            )
    for row in range(shape[0]):
        for column in range(shape[1]):
            top, left = row * _SIDE, column * _SIDE
            bottom, right = min(height, top + _SIDE), min(width, left + _SIDE)
            red = green = blue = level = upright = 0
            for y in range(top, bottom):
                for x in range(left, right):
                    red, green, blue = red + sheet[y, x, 0], green + sheet[y, x, 1], blue + sheet[y, x, 2]
                    level += abs(light[min(y + 1, height - 1), x] - light[y, x])
                    upright += abs(light[y, min(x + 1, width - 1)] - light[y, x])
            count = (bottom - top) * (right - left)
            colour[row, column, 0], colour[row, column, 1] = red / count, green / count
            colour[row, column, 2] = blue / count
            edges[row, column, 0], edges[row, column, 1] = _strength(level), _strength(upright)
    return colour, edges


@kernel
def _strength(steps: int) -> float:
    return min(1.0, max(0.0, steps / (256 * _SIDE) - _NOISE) / _PLAIN_EDGE)


@kernel
def _search(
    colour: Floats,
    edges: Floats,
    area: Floats,
    other_colour: Floats,
    other_edges: Floats,
    guesses: Indexes,
    aside: Indexes,
    steps: Indexes,
    nearness: Floats,
    half: float,
) -> Floats:
    """What our cells earn from their best matches nearby, and what they weigh; by colour and by edges."""
    sums = np.zeros((2, 2))
    height, width = other_colour.shape[:2]
    for row in range(colour.shape[0]):
        for column in range(colour.shape[1]):
            level, upright = edges[row, column, 0], edges[row, column, 1]
            strength = level + upright
            # Plain stretches are sampled, since they are most of a page.
            if not strength and (row % 2 or column % 2):
                continue
            fill, outline = 0.0, 0.0 if strength else 1.0
            for step in range(len(steps)):
                if min(fill, outline) >= nearness[step]:
                    break
                for guess in range(2):
                    y, x = guesses[row, guess] + steps[step, 0], column + aside[guess] + steps[step, 1]
                    if not (0 <= y < height and 0 <= x < width):
                        continue
                    squares = 0.0
                    for channel in range(3):
                        squares += (colour[row, column, channel] - other_colour[y, x, channel]) ** 2
                    alike = 1 / (1 + squares / half**2)
                    fill = max(fill, nearness[step] * alike)
                    if strength:
                        shared = min(level, other_edges[y, x, 0]) + min(upright, other_edges[y, x, 1])
                        shared /= strength + other_edges[y, x, 0] + other_edges[y, x, 1] - shared
                        outline = max(outline, nearness[step] * np.sqrt(shared) * (1 + alike) / 2)
            weight = area[row, column] * (1 if strength else 4)
            sums[0, 0], sums[1, 0] = sums[0, 0] + weight * fill, sums[1, 0] + weight
            # A photograph has edges both ways in every cell, and would outweigh all outlines.
            weight = max(level, upright) - 0.8 * min(level, upright)
            sums[0, 1], sums[1, 1] = sums[0, 1] + weight * outline, sums[1, 1] + weight
    return sums
