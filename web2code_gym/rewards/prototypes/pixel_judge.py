"""The default visual judge. docs/verifier.md gives its formula."""

import io
import math

import numpy as np
from PIL import Image
from scipy import ndimage, signal

from web2code_gym.browser import Box, Pixels
from web2code_gym.pages.sites.task import as_prototype
from web2code_gym.rewards.prototypes.blocks import Levels, Sheet, at_width, part

# Distances are in pixels of a sheet.
_REACH_ACROSS, _REACH_DOWN, _HALF_PLACE = 80, 60, 24
_HALF_COLOUR, _COLOUR_NOISE = 24, 5
# Any text resembles any other this much in where its ink lies. JPEG leaves the second.
_BY_CHANCE, _SAME = 0.6, 0.97
_SHARE_OF_OUTLINE = 0.5
_SPARE_INK = 1.15


class PixelJudge:
    def compare(self, prototype: Pixels, screenshot: Pixels) -> float:
        # Thin strokes have lost colour in the prototype's JPEG, so the screenshot goes through that too.
        made = Sheet(np.asarray(Image.open(io.BytesIO(as_prototype(screenshot)))))
        wanted = Sheet(at_width(prototype, screenshot.shape[1]))
        scores, drift = [], 0
        for block in wanted.blocks:
            score, drift = _score(wanted, made, block, drift)
            scores.append(score)
        if not scores:
            return _colour_likeness(wanted.colours, made.colours) * (not made.blocks)
        found = float(np.average(scores, weights=[math.sqrt(block.area) for block in wanted.blocks]))
        # Without this, a page that holds every guess would always hold the right one.
        return round(
            found * min(1.0, _SPARE_INK * float(wanted.edges.sum()) / max(1.0, float(made.edges.sum()))), 6
        )


def _score(wanted: Sheet, made: Sheet, block: Box, drift: int) -> tuple[float, int]:
    """`drift` is how far down the last good match lay, so that one shift does not count all down the page."""

    def rate(there: Box) -> float:
        if there.overlap(made.whole) != there:
            return 0.0
        outline = _rescaled(_correlation(part(wanted.haze, block), part(made.haze, there)), _BY_CHANCE)
        detail = _rescaled(_correlation(part(wanted.light, block), part(made.light, there)), 1 - _BY_CHANCE)
        shape = _SHARE_OF_OUTLINE * outline + (1 - _SHARE_OF_OUTLINE) * detail
        down = there.y - block.y
        off = math.hypot(there.x - block.x, min(abs(down), abs(down - drift) + abs(drift) / 8))
        colour = _colour_likeness(part(wanted.colours, block), part(made.colours, there))
        return shape * colour * (0.3 + 0.7 * _HALF_PLACE / (_HALF_PLACE + off))

    if (in_place := rate(block)) == 1:
        return 1.0, 0
    rated = [(in_place, block), *((rate(each), each) for each in _likely_places(wanted, made, block, drift))]
    best, there = max(rated)
    return best, there.y - block.y if best > 0.4 else drift


def _likely_places(wanted: Sheet, made: Sheet, block: Box, drift: int) -> list[Box]:
    top, bottom = block.y + min(0, drift) - _REACH_DOWN, block.bottom + max(0, drift) + _REACH_DOWN
    growth = made.whole.height - wanted.whole.height
    top, bottom = top + min(0, growth) // 2, bottom + min(max(0, growth), wanted.whole.height) // 2
    area = Box.between(block.x - _REACH_ACROSS, top, block.right + _REACH_ACROSS, bottom).overlap(made.whole)
    if area.width < block.width or area.height < block.height or not part(made.edges, area).any():
        return []
    downs, acrosses = np.ogrid[: area.height - block.height + 1, : area.width - block.width + 1]
    far = np.hypot(acrosses + area.x - block.x, downs + area.y - block.y - drift)
    places = []
    for ours, theirs in (wanted.haze, made.haze), (wanted.light, made.light):
        fit = _correlations(part(ours, block), part(theirs, area)) - 0.2 * far / (far + _REACH_DOWN)
        y, x = np.unravel_index(fit.argmax(), fit.shape)
        places.append(block._replace(x=area.x + int(x), y=area.y + int(y)))
    return places


def _correlations(pattern: Levels, field: Levels) -> Levels:
    """For each place of `pattern` in `field`."""
    pattern, field = pattern - pattern.mean(), field - field.mean()
    (height, width), products = pattern.shape, signal.fftconvolve(field, pattern[::-1, ::-1], "valid")
    mean, square = (
        ndimage.uniform_filter(each, pattern.shape)[height // 2 :, width // 2 :][
            : len(products), : products.shape[1]
        ]
        for each in (field, field**2)
    )
    spread = np.maximum(square - mean**2, pattern.var() / 100 + 1e-9)
    found: Levels = products / (pattern.size * np.sqrt(spread * (pattern.var() + 1e-9)))
    return found


def _correlation(one: Levels, other: Levels) -> float:
    """Lowered if one is much fainter than the other."""
    spreads = float(one.std()), float(other.std())
    if min(spreads) < 1e-3:
        return 0.0
    together = float(((one - one.mean()) * (other - other.mean())).mean()) / (spreads[0] * spreads[1])
    return together * min(1.0, 2 * min(spreads) / max(spreads))


def _rescaled(correlation: float, floor: float) -> float:
    return min(1.0, max(0.0, (correlation - floor) / (_SAME - floor)))


def _colour_likeness(one: Levels, other: Levels) -> float:
    """Of the ground, and of what stands out from it."""
    tones = []
    for pixels in (
        each[:: 1 + len(each) // 100, :: 1 + each.shape[1] // 100].reshape(-1, 3) for each in (one, other)
    ):
        weights = np.abs(pixels - np.median(pixels, axis=0)).sum(axis=1) ** 2 + 1e-6
        tones.append((pixels.mean(axis=0), weights @ pixels / weights.sum()))
    ground, ink = (float(np.abs(ours - theirs).max()) for ours, theirs in zip(*tones, strict=True))
    apart = max(0.0, ground - _COLOUR_NOISE) + max(0.0, ink - 3 * _COLOUR_NOISE) / 2
    return 0.25 + 0.75 * _HALF_COLOUR / (_HALF_COLOUR + apart)
