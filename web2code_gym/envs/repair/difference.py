"""One small picture of what a turn has to change, for models that can't find it in two screenshots."""

import numpy as np
from PIL import Image

from web2code_gym.browser import Box, Pixels
from web2code_gym.models.messages import SHORTEST_SIDE

# Many image processors stretch a picture to a square, and letters bear only so much of that.
_MOST_STRETCH = 2


def stacked_crops(now: Pixels, wanted: Pixels, within: Box, margin: int) -> Image.Image:
    """The part of `now` that differs, above that part of `wanted`. If nothing does, all that is `within`."""
    rows, columns = np.nonzero((_cut(now, within) != _cut(wanted, within)).any(axis=2))
    part = within
    if rows.size:
        left, top = within.x + columns.min(), within.y + rows.min()
        part = Box.between(left, top, within.x + columns.max() + 1, within.y + rows.max() + 1)
    part = part.grown(margin).overlap(Box(0, 0, *now.shape[1::-1]))
    width = max(part.width, 2 * part.height, SHORTEST_SIDE)
    half = max(part.height, width // _MOST_STRETCH // 2, SHORTEST_SIDE // 2)
    sheet = Image.new("RGB", (width, 2 * half), tuple(now[part.y, part.x].tolist()))
    for row, pixels in enumerate((now, wanted)):
        corner = (width - part.width) // 2, row * half + (half - part.height) // 2
        sheet.paste(Image.fromarray(_cut(pixels, part)), corner)
    return sheet


def _cut(pixels: Pixels, box: Box) -> Pixels:
    return pixels[box.y : box.bottom, box.x : box.right]
