"""Finds where the ink of a line lies, so that a box from OCR and one from the DOM come out the same."""

import numpy as np

from web2code_gym.browser import Pixels
from web2code_gym.kernel import Floats, Indexes, kernel

_RULE = 0.92
_LEAST_INK = 8


@kernel
def read_ink(pixels: Pixels, rects: Indexes) -> tuple[Indexes, Indexes, Floats]:
    """For each box: the box of its ink, the colour behind it, and the share of it that has that colour."""
    tight, grounds, plain = rects.copy(), np.zeros((len(rects), 3), np.int64), np.zeros(len(rects))
    for i in range(len(rects)):
        box = pixels[rects[i, 1] : rects[i, 3], rects[i, 0] : rects[i, 2]]
        height, width = box.shape[:2]
        if not height or not width:
            continue
        _find_ground(box, grounds[i])
        away = np.zeros((height, width), np.int64)
        for y in range(height):
            for x in range(width):
                for channel in range(3):
                    away[y, x] = max(away[y, x], abs(np.int64(box[y, x, channel]) - grounds[i, channel]))
                plain[i] += (away[y, x] <= 2) / away.size
        inked = away > max(_LEAST_INK, away.max() // 3)
        # An underline or a button's border runs right through the box.
        upright = np.array([inked[:, x].all() for x in range(width)])
        rows = np.zeros(height, np.int64)
        for y in range(height):
            for x in range(width):
                rows[y] += inked[y, x] and not upright[x]
        if width > 2 * height:
            rows[rows > _RULE * width] = 0
        top, bottom = _fullest_run(rows)
        columns = np.array([x for x in range(width) if not upright[x] and inked[top:bottom, x].any()])
        if len(columns):
            tight[i, 0], tight[i, 2] = rects[i, 0] + columns[0], rects[i, 0] + columns[-1] + 1
            tight[i, 1], tight[i, 3] = rects[i, 1] + top, rects[i, 1] + bottom
    return tight, grounds, plain


@kernel
def _find_ground(box: Pixels, ground: Indexes) -> None:
    tally, count = np.zeros((3, 256), np.int64), 0
    for y in range(box.shape[0]):
        for x in range(y % 2, box.shape[1], 2):
            count += 1
            for channel in range(3):
                tally[channel, box[y, x, channel]] += 1
    for channel in range(3):
        ground[channel] = np.searchsorted(np.cumsum(tally[channel]), count / 2)


@kernel
def _fullest_run(rows: Indexes) -> tuple[int, int]:
    """The box may also hold the tips of the lines above and below."""
    best, most, first, total = (0, 0), 0, 0, 0
    for y in range(len(rows)):
        if not rows[y]:
            first, total = y + 1, 0
        total += rows[y]
        if total > most:
            best, most = (first, y + 1), total
    return best
