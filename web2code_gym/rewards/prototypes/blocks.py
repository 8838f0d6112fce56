"""Finds the blocks of a page in its picture alone."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from web2code_gym.browser import Box, Pixels
from web2code_gym.limits import MAX_PAGE_HEIGHT

Levels = NDArray[np.float32]
SHRINK = 2
"""Pictures are studied at half their size, where JPEG's noise has mostly averaged out."""
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_NOISE, _PLAIN_EDGE = 7, 24
_RULE = 41
_JOIN_DOWN, _JOIN_ACROSS = 9, 15
_LEAST_INK, _MOST_BLOCKS = 12, 300


def at_width(prototype: Pixels, width: int) -> Pixels:
    """One from a dense screen is shrunk. One that is a little wider has overflowed, and is cut."""
    if width <= (own := prototype.shape[1]) < 1.5 * width:
        return prototype[:MAX_PAGE_HEIGHT, :width]
    rows = prototype[: MAX_PAGE_HEIGHT * own // width + 1]
    size = width, max(SHRINK, round(len(rows) * width / own))
    return np.asarray(Image.fromarray(rows).resize(size, Image.Resampling.LANCZOS))


class Sheet:
    def __init__(self, pixels: Pixels) -> None:
        self.colours: Levels = np.asarray(Image.fromarray(pixels).reduce(SHRINK), np.float32)
        self.light: Levels = self.colours @ _LUMA
        steps = np.zeros_like(self.light)
        steps[:-1] = np.abs(np.diff(self.light, axis=0))
        steps[:, :-1] = np.maximum(steps[:, :-1], np.abs(np.diff(self.light, axis=1)))
        self.edges: Levels = np.clip((steps - _NOISE) / _PLAIN_EDGE, 0, 1)
        self.whole = Box(0, 0, *self.light.shape[::-1])

    @cached_property
    def haze(self) -> Levels:
        """Where there is something, without what it is."""
        blurred: Levels = ndimage.uniform_filter(self.edges, 5)
        return blurred

    @cached_property
    def blocks(self) -> list[Box]:
        """Texts, pictures and controls, from the top down. Long lines would join them, and are left out."""
        marked = self.edges > 0.25
        lines = [
            ndimage.maximum_filter1d(ndimage.minimum_filter1d(marked, _RULE, axis), _RULE, axis)
            for axis in (0, 1)
        ]
        # A line of text is unbroken too at this size, but thicker than a rule.
        thick = ndimage.maximum_filter1d(ndimage.minimum_filter1d(marked, 4, 0), 5, 0)
        ink = marked & ~lines[0] & ~(lines[1] & ~thick)
        labels, _ = ndimage.label(ndimage.maximum_filter(ink, (_JOIN_DOWN, _JOIN_ACROSS)))
        amounts = np.bincount(labels[ink], minlength=labels.max() + 1)[1:]
        found = [
            Box.between(columns.start, rows.start, columns.stop, rows.stop)
            for (rows, columns), amount in zip(ndimage.find_objects(labels), amounts, strict=True)
            if amount >= _LEAST_INK
        ]
        largest = sorted(found, key=lambda box: -box.area)[:_MOST_BLOCKS]
        return sorted(largest, key=lambda box: (box.y, box.x))


def part(levels: Levels, box: Box) -> Levels:
    return levels[box.y : box.bottom, box.x : box.right]
