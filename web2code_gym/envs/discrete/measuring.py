"""How the reference picture differs from the screenshot at a target."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from web2code_gym.browser import VIEWPORT_HEIGHT, VIEWPORT_WIDTH, Box, Pixels

Levels = NDArray[np.float32]
Colour = tuple[float, ...]

_WINDOW = Box(0, 0, VIEWPORT_WIDTH, VIEWPORT_HEIGHT)
_CHANGED, _INKED = 6, 0.3
_MOST_SHIFT, _STRIP = 64, 160


class Patch:
    """One picture's pixels in one box."""

    def __init__(self, picture: Pixels, box: Box) -> None:
        x, y = min(max(0, box.x), VIEWPORT_WIDTH - 2), min(max(0, box.y), VIEWPORT_HEIGHT - 2)
        self.picture, self.box = picture, Box(x, y, max(2, box.width), max(2, box.height)).overlap(_WINDOW)
        self.pixels = picture[y : self.box.bottom, x : self.box.right].astype(np.int16)
        sample = self.pixels[::3, ::3].reshape(-1, 3)
        _, firsts, counts = np.unique(sample @ [1 << 16, 1 << 8, 1], return_index=True, return_counts=True)
        ink = _apart(self.pixels, sample[firsts[counts.argmax()]])
        # Scaled to the strongest, so that another colour is not taken for another shape.
        self.ink: Levels = ink / max(1.0, float(ink.max()))
        self.mass = float(self.ink.sum()) + 1
        columns, rows = (np.flatnonzero(self.ink.max(axis=axis) > _INKED) for axis in (0, 1))
        self.extent = (
            Box.between(columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if len(rows) else Box(0, 0, 1, 1)
        )

    def centre(self, axis: int) -> float:
        """Of the ink, across (0) or down (1), in pixels from the box's corner."""
        profile = self.ink.sum(axis=axis)
        return float(profile @ np.arange(len(profile))) / self.mass

    @cached_property
    def slant(self) -> float:
        down, across = np.gradient(self.ink)
        return float((down * across).sum() / max(1.0, (across**2).sum()))

    @property
    def radius(self) -> float:
        """From how far the ground reaches in along the top left diagonal."""
        diagonal = np.diagonal(self.pixels).T[: min(self.box[2:]) // 4 + 1]
        outside = _apart(diagonal, self.picture[max(0, self.box.y - 1), max(0, self.box.x - 1)]) < 3
        return float(outside.argmin()) / (1 - math.sqrt(0.5))


class Difference:
    def __init__(self, now: Patch, wanted: Patch) -> None:
        self.now, self.wanted = now, wanted
        self.left, self.top, self.width, self.height = np.subtract(wanted.box, now.box).tolist()
        self.same_size = not (self.width or self.height)
        self.mass = math.log(wanted.mass / now.mass)
        self._common = np.s_[: min(now.box.height, wanted.box.height), : min(now.box.width, wanted.box.width)]
        before, after = now.pixels[self._common], wanted.pixels[self._common]
        changed = _apart(before, after) > _CHANGED
        self.changed = float(changed.mean())
        every = max(1, int(changed.sum()) // 5000)
        self._before, self._after = before[changed][::every], after[changed][::every]

    @cached_property
    def likeness(self) -> float:
        """Of where the edges are, whatever the colours."""
        one, other = (
            _apart(each.pixels[self._common][:, 1:], each.pixels[self._common][:, :-1]) > 0
            for each in (self.now, self.wanted)
        )
        return float(((one & other).sum() + 1) / ((one | other).sum() + 1))

    @cached_property
    def conserved(self) -> float:
        """1 if the changed pixels have the same colours as before, as when things only move."""
        counts = [
            np.bincount(each // 16 @ [256, 16, 1], minlength=4096) for each in (self._before, self._after)
        ]
        return float(np.minimum(*counts).sum() / max(1, len(self._before))) * self.same_size

    def becomes(self, colour: Colour) -> tuple[Colour, float]:
        """What the changed pixels of a colour turn into, and how surely that colour has gone."""
        if len(self._before) < 3:
            return colour, 0.0
        distance = _apart(self._before, np.array(colour))
        nearest = np.argsort(distance, kind="stable")[: max(3, len(distance) // 20)]
        change = np.median(self._after[nearest] - self._before[nearest], axis=0)
        # A colour that only moved is as common among the changed pixels as it was.
        reach = distance[nearest].max() + _CHANGED
        stays = (_apart(self._after, np.array(colour)) <= reach).sum() / (distance <= reach).sum()
        sure = math.exp(-distance[nearest].mean() / 60) * max(0.0, 1 - 2 * stays) * self.same_size
        return tuple(np.clip(change + colour, 0, 255).tolist()), sure

    def room_after(self, axis: int) -> float:
        """By how much the gap to what follows grows, to the right (0) or below (1)."""
        now, wanted = (_beyond(each, axis) for each in (self.now, self.wanted))
        misfit = {}
        for shift in range(-_MOST_SHIFT, _MOST_SHIFT + 1):
            ours, theirs = now[max(0, -shift) :], wanted[max(0, shift) :]
            if (length := min(len(ours), len(theirs))) > 8:
                misfit[shift] = float(np.abs(ours[:length] - theirs[:length]).mean()) + abs(shift) / 1000
        return min(misfit, key=misfit.__getitem__, default=0)


def _beyond(patch: Patch, axis: int) -> Levels:
    box = patch.box
    if axis:
        strip = patch.picture[box.bottom : box.bottom + _STRIP, box.x : box.right, 1]
    else:
        strip = patch.picture[box.y : box.bottom, box.right : box.right + _STRIP, 1]
    profile: Levels = strip.mean(axis=axis, dtype=np.float32)
    return profile


def _apart(one: NDArray[np.int16], other: NDArray[Any]) -> Levels:
    gap = np.abs(one - other)
    widest: Levels = np.maximum(np.maximum(gap[..., 0], gap[..., 1]), gap[..., 2]).astype(np.float32)
    return widest
