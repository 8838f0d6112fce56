"""Reads boxes and pictures off the pixels. Rectangles are whole pixels: left, top, right, bottom."""

import numpy as np

from web2code_gym.browser import Pixels
from web2code_gym.kernel import Flags, Floats, Indexes, Owners, kernel

GRID = 8
_SAMPLES_PER_SIDE = 9
_SAMPLES_PER_CELL, _SAMPLES_PER_PICTURE_CELL = 3, 12
_SHARP = 24
_RIM = 4
_ABOVE_GRAIN = 4


@kernel
def gap(pixels: Pixels, y: int, x: int, other_y: int, other_x: int) -> int:
    """The largest difference in any channel between two pixels."""
    most = 0
    for channel in range(3):
        most = max(
            most, abs(int(np.int64(pixels[y, x, channel]) - np.int64(pixels[other_y, other_x, channel])))
        )
    return most


@kernel
def read_outlines(pixels: Pixels, rects: Indexes, radii: Floats) -> tuple[Floats, Floats]:
    """How far each box's clearest side stands out from what lies beyond, and the colours at each side.

    Those are three: just inside, just outside, and a pixel further in.
    """
    height, width = pixels.shape[:2]
    contrast, colours = np.zeros(len(rects)), np.zeros((len(rects), 4, 3, 3))
    steps = np.empty(_SAMPLES_PER_SIDE, np.int64)
    for i in range(len(rects)):
        left, top, right, bottom = rects[i, 0], rects[i, 1], rects[i, 2], rects[i, 3]
        for side in range(4):
            upright, outwards = side % 2 == 0, -1 if side < 2 else 1
            first, stop = (top, bottom) if upright else (left, right)
            across = rects[i, side] - (side >= 2)
            straight = max(0.0, stop - first - 1 - 2 * max(radii[i], 2.0))
            for sample in range(_SAMPLES_PER_SIDE):
                along = int((first + stop - 1 - straight) / 2 + straight * (sample + 0.5) / _SAMPLES_PER_SIDE)
                y, x = (along, across) if upright else (across, along)
                dy, dx = (0, outwards) if upright else (outwards, 0)
                # A collapsed border, an outline or a shadow lies a pixel further out.
                far_y, far_x = min(max(y + 2 * dy, 0), height - 1), min(max(x + 2 * dx, 0), width - 1)
                near_y, near_x = min(max(y + dy, 0), height - 1), min(max(x + dx, 0), width - 1)
                deep_y, deep_x = min(max(y - dy, 0), height - 1), min(max(x - dx, 0), width - 1)
                steps[sample] = max(gap(pixels, y, x, near_y, near_x), gap(pixels, y, x, far_y, far_x))
                # On a photograph, any line through it has some contrast.
                grain = min(_grain(pixels, y, x, dy, dx), _grain(pixels, y, x, -dy, -dx))
                steps[sample] *= steps[sample] > _ABOVE_GRAIN * grain
                for channel in range(3):
                    colours[i, side, 0, channel] += pixels[y, x, channel] / _SAMPLES_PER_SIDE
                    colours[i, side, 1, channel] += pixels[near_y, near_x, channel] / _SAMPLES_PER_SIDE
                    colours[i, side, 2, channel] += pixels[deep_y, deep_x, channel] / _SAMPLES_PER_SIDE
            contrast[i] = max(contrast[i], _reached_by_most(steps))
            # The round end of a pill has no pixel in the border's own colour.
            if not straight and stop - first < max(right - left, bottom - top) - _RIM:
                colours[i, side] = np.nan
    return contrast, colours


@kernel
def read_inner_contrast(pixels: Pixels, rects: Indexes, fills: Floats, outside: Floats) -> Floats:
    """How far each box's stated fill stands out from the colour outside, if a third of the box shows it."""
    contrast = np.zeros(len(rects))
    for i in range(len(rects)):
        left, top, right, bottom = rects[i]
        step, showing = fills[i, 3] * (fills[i, :3] - outside[i]), 0
        for cell in range(GRID * GRID):
            y = top + (2 * (cell // GRID) + 1) * (bottom - top) // (2 * GRID)
            x = left + (2 * (cell % GRID) + 1) * (right - left) // (2 * GRID)
            showing += np.abs(pixels[y, x] - outside[i] - step).max() < 2
        contrast[i] = np.abs(step).max() if 3 * showing >= GRID * GRID else 0.0
    return contrast


@kernel
def _grain(pixels: Pixels, y: int, x: int, dy: int, dx: int) -> int:
    """How much pixels differ a little way from (y, x), in one direction."""
    last_y, last_x = pixels.shape[0] - 1, pixels.shape[1] - 1
    near_y, near_x = min(max(y + 2 * dy, 0), last_y), min(max(x + 2 * dx, 0), last_x)
    return gap(pixels, near_y, near_x, min(max(y + 4 * dy, 0), last_y), min(max(x + 4 * dx, 0), last_x))


@kernel
def _reached_by_most(values: Indexes) -> int:
    best = 0
    for value in values:
        if value > best:
            reached = 0
            for other in values:
                reached += other >= value
            if 3 * reached >= 2 * len(values):
                best = value
    return best


@kernel
def read_fills(pixels: Pixels, owners: Owners, rects: Indexes, radii: Floats, pictures: Flags) -> Floats:
    """Each box as a small grid of mean colours over its own pixels; NaN where others cover a cell."""
    cells = np.full((len(rects), GRID * GRID, 3), np.nan)
    for i in range(len(rects)):
        left, top = rects[i, 0], rects[i, 1]
        width, height = rects[i, 2] - left, rects[i, 3] - top
        # Borders and the blended pixels of rounded corners are not fill.
        inset = min(2, (min(width, height) - 1) // 4)
        inner_width, inner_height, radius = width - 2 * inset, height - 2 * inset, radii[i]
        most = _SAMPLES_PER_PICTURE_CELL if pictures[i] else _SAMPLES_PER_CELL
        across, down = min(most, inner_width // GRID + 1), min(most, inner_height // GRID + 1)
        for cell in range(GRID * GRID):
            red = green = blue = count = 0
            for row in range(cell // GRID * down, (cell // GRID + 1) * down):
                y = inset + (2 * row + 1) * inner_height // (2 * GRID * down)
                for column in range(cell % GRID * across, (cell % GRID + 1) * across):
                    x = inset + (2 * column + 1) * inner_width // (2 * GRID * across)
                    beyond_x = radius - min(x + 0.5, width - x - 0.5)
                    beyond_y = radius - min(y + 0.5, height - y - 0.5)
                    if min(beyond_x, beyond_y) > inset and beyond_x**2 + beyond_y**2 > (radius - inset) ** 2:
                        continue
                    if owners[top + y, left + x] == i:
                        red += pixels[top + y, left + x, 0]
                        green += pixels[top + y, left + x, 1]
                        blue += pixels[top + y, left + x, 2]
                        count += 1
            if count:
                cells[i, cell, 0], cells[i, cell, 1], cells[i, cell, 2] = (
                    red / count,
                    green / count,
                    blue / count,
                )
    return cells


@kernel
def count_marks(pixels: Pixels, owners: Owners, rects: Indexes, radii: Floats) -> Floats:
    """The length of sharp edges on each box that belong to nothing listed, such as a drawn-on shadow."""
    height, width = owners.shape
    marks = np.zeros(len(rects))
    for y in range(_RIM, height - _RIM - 1):
        for x in range(_RIM, width - _RIM, _RIM):
            if gap(pixels, y, x, y + 1, x) < _SHARP:
                continue
            i = owners[y, x]
            if i < len(rects) and owners[y - _RIM, x] == i and owners[y + _RIM + 1, x] == i:
                rim = _RIM + radii[i]
                if (
                    rects[i, 0] + rim <= x < rects[i, 2] - rim
                    and owners[y, x - _RIM] == i == owners[y, x + _RIM]
                ):
                    marks[i] += _RIM
    return marks
