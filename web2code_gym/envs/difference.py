"""A picture of how a page differs from its target, in which what has only moved is not marked.

The layouts propose shifts, and the pixels confirm them tile by tile.
"""

from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt

from web2code_gym.browser import Box, Pixels, Snapshot
from web2code_gym.corruption.fingerprints import ElementMatcher
from web2code_gym.envs.pictures import label

Mask = NDArray[np.bool_]
Levels = NDArray[np.uint8]
_TILE = 8
_MOST_SHIFTS = 16
# Fewer tiles than this can match by chance.
_LEAST_TILES = 6
_DIFFERENT, _MOVED = "#e11900", "#1456c0"


class Shift(NamedTuple):
    """From the target to the page."""

    right: int
    down: int

    def source(self, box: Box) -> Box:
        return box._replace(x=box.x - self.right, y=box.y - self.down)

    def is_about(self, other: "Shift") -> bool:
        """A shift by a fraction of a pixel moves some things one pixel further than others."""
        return max(abs(self.right - other.right), abs(self.down - other.down)) <= 1

    def __str__(self) -> str:
        parts = (self.down, "down", "up"), (self.right, "right", "left")
        return ", ".join(f"{abs(by)} px {more if by > 0 else less}" for by, more, less in parts if by)


class Difference(NamedTuple):
    levels: Levels
    """How far each pixel of the window is from the target's, once what has moved is put back."""
    moved: dict[Shift, Box]
    """In the window."""


def difference_picture(page: Snapshot, target: Snapshot, window: Box) -> Image.Image:
    """The window, faded, with what differs in red and a blue frame around what has only moved."""
    levels, moved = difference(page, target, window)
    faded = Image.fromarray(_under(page, window)).convert("L").point(lambda level: 170 + level // 3)
    picture = faded.convert("RGB")
    draw = ImageDraw.Draw(picture)
    for box in moved.values():
        draw.rectangle((box.x, box.y, box.right - 1, box.bottom - 1), outline=_MOVED, width=2)
    for shift, box in moved.items():
        label(picture, box, str(shift), _MOVED)
    if corners := (mask := Image.fromarray(levels)).getbbox():
        # A gradient that has stretched shows faintly, and the strongest red leaves a label under it readable.
        opacity = mask.crop(corners).point(lambda level: level and min(200, 16 + 12 * level))
        picture.paste(_DIFFERENT, corners, opacity)
    return picture


def difference(page: Snapshot, target: Snapshot, window: Box) -> Difference:
    if page.looks_like(target):
        return Difference(np.zeros((window.height, window.width), np.uint8), {})
    area = window._replace(
        width=window.width + -window.width % _TILE, height=window.height + -window.height % _TILE
    )
    pixels = _under(page, area)
    shifts = _proposed(page, target, area)
    fits = np.array([_equal_tiles(pixels, _under(target, each.source(area))) for each in shifts])
    # A blank tile fits any shift, and a straight edge any along it. Text and corners tell which are real.
    across, down = _varying(pixels)
    proofs = _proofs(fits & across & down)
    shifts, fits = [shifts[index] for index in proofs], fits[list(proofs)]
    chosen = _chosen(fits, np.array(list(proofs.values())), across | down)
    levels = _levels(pixels, target, area, shifts, fits, chosen, blank=~(across | down))
    if len(shifts) > 1:
        levels = np.maximum(levels, _closed_over(page, target, area, shifts, chosen))
    return Difference(levels[: window.height, : window.width], _frames(shifts, list(proofs.values())))


def _proposed(page: Snapshot, target: Snapshot, area: Box) -> list[Shift]:
    """No shift, and then the commonest among the edges of the elements in `area`."""
    matcher, votes = ElementMatcher(page, target), Counter[Shift]()
    for index, element in enumerate(page.layout):
        if (box := element.box) and box.overlap(area).area:
            twin = matcher.find(index)
            if was := twin is not None and target.layout[twin].box:
                across = {box.x - was.x, box.right - was.right}
                down = {box.y - was.y, box.bottom - was.bottom}
                votes.update(Shift(*each) for each in product(across, down) if any(each))
    return [Shift(0, 0), *(shift for shift, _ in votes.most_common(_MOST_SHIFTS))]


def _under(snapshot: Snapshot, box: Box) -> Pixels:
    """As `crop`, but whole rows are not copied."""
    if box.overlap(snapshot.page) != box:
        return snapshot.crop(box)
    return np.ascontiguousarray(snapshot.pixels[box.y : box.bottom, box.x : box.right])


def _equal_tiles(one: Pixels, other: Pixels) -> Mask:
    """A tile's row of 8 pixels is compared as 3 words."""
    rows, columns = len(one) // _TILE, one.shape[1] // _TILE
    ours, theirs = (each.reshape(rows, _TILE, -1).view(np.uint64) for each in (one, other))
    words = (ours == theirs).all(axis=1).reshape(rows, columns, 3)
    return np.asarray(words[..., 0] & words[..., 1] & words[..., 2])


def _varying(pixels: Pixels) -> tuple[Mask, Mask]:
    """The tiles in which a pixel differs from the one to its left, and from the one above it."""
    other = np.empty_like(pixels)
    other[:, 1:], other[:, 0] = pixels[:, :-1], pixels[:, 0]
    across = ~_equal_tiles(pixels, other)
    other[1:], other[0] = pixels[:-1], pixels[0]
    return across, ~_equal_tiles(pixels, other)


def _proofs(fits: Mask) -> dict[int, Mask]:
    """The shifts that are needed, each with the tiles that no better one explains. No shift comes first."""
    proofs, left = {0: fits[0]}, fits & ~fits[0]
    while (counts := left.sum(axis=(1, 2))).max() >= _LEAST_TILES:
        best = int(counts.argmax())
        proofs[best] = left[best]
        left = left & ~left[best]
    return proofs


def _chosen(fits: Mask, proofs: Mask, varying: Mask) -> NDArray[np.intp]:
    """For each tile, the shift under which it is compared."""
    numbers = np.arange(len(fits))[:, None, None]
    # An edge keeps the shift of the text beside it if that fits, and a blank takes that of the nearest edge.
    kept = fits & (_nearest(proofs) == numbers)
    chosen = _nearest(np.where(kept.any(axis=0), kept, fits) & varying)
    # A shift that does not fit is assumed only amid what it does fit.
    for number, tiles in enumerate(proofs[1:], 1):
        x, y, width, height = _around(tiles)
        allowed = fits[number].copy()
        allowed[y : y + height, x : x + width] = True
        chosen[(chosen == number) & ~allowed] = 0
    return chosen


def _around(tiles: Mask) -> Box:
    rows, columns = np.flatnonzero(tiles.any(axis=1)), np.flatnonzero(tiles.any(axis=0))
    return Box.between(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


def _nearest(proofs: Mask) -> NDArray[np.intp]:
    """For each tile, which of the proofs has the nearest tile."""
    rows, columns = distance_transform_edt(~proofs.any(axis=0), return_distances=False, return_indices=True)
    return np.asarray(proofs.argmax(axis=0)[rows, columns])


def _levels(
    pixels: Pixels,
    target: Snapshot,
    area: Box,
    shifts: list[Shift],
    fits: Mask,
    chosen: NDArray[np.intp],
    blank: Mask,
) -> Levels:
    """Compares each tile with the target under its `chosen` shift."""
    levels = np.zeros(pixels.shape[:2], np.uint8)
    for index, shift in enumerate(shifts):
        if (wrong := (chosen == index) & ~fits[index]).any():
            _tiles(levels)[wrong] = _apart(pixels, _under(target, shift.source(area)), wrong)
        # What has moved leaves a gap. Nothing is missing there, since it is found in its new place.
        if (gaps := wrong & (blank | fits.any(axis=0))).any():
            # Nor is anything missing beyond the target's edges.
            found, source = np.ones_like(levels, bool), shift.source(area)
            x, y, width, height = source.overlap(target.page)
            found[y - source.y :, x - source.x :][:height, :width] = False
            for other, (right, down) in enumerate(shifts):
                tiles = fits[other] & (chosen == other)
                found |= _moved(_spread(tiles), Shift(shift.right - right, shift.down - down))
            levels[_spread(gaps) & found] = 0
    return levels


def _closed_over(
    page: Snapshot, target: Snapshot, area: Box, shifts: list[Shift], chosen: NDArray[np.intp]
) -> Levels:
    """What the page lacks and has left no room for. Its outlines are marked where the target has it."""
    wanted, lost = _under(target, area), np.ones_like(chosen, bool)
    places = [_under(page, Shift(-right, -down).source(area)) for right, down in shifts]
    for index, (right, down) in enumerate(shifts):
        compared = _moved(chosen == index, Shift(round(-right / _TILE), round(-down / _TILE)))
        lost &= ~compared & ~_equal_tiles(wanted, places[index])
    levels = np.zeros(wanted.shape[:2], np.uint8)
    others = [*places, _under(target, Shift(1, 1).source(area))]
    _tiles(levels)[lost] = np.min([_apart(wanted, each, lost) for each in others], axis=0)
    return levels


def _apart(one: Pixels, other: Pixels, tiles: Mask) -> Levels:
    """For each pixel of those tiles, the largest difference in a channel."""
    ours, theirs = _tiles(one)[tiles], _tiles(other)[tiles]
    red, green, blue = np.moveaxis(np.maximum(ours, theirs) - np.minimum(ours, theirs), -1, 0)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _moved(mask: Mask, shift: Shift) -> Mask:
    whole, moved = Box(0, 0, *mask.shape[::-1]), np.zeros_like(mask)
    x, y, width, height = shift.source(whole).overlap(whole)
    if width and height:
        moved[y + shift.down :, x + shift.right :][:height, :width] = mask[y : y + height, x : x + width]
    return moved


def _tiles(pixels: Pixels) -> Pixels:
    """A view by the tile's row and column."""
    return pixels.reshape(len(pixels) // _TILE, _TILE, -1, _TILE, *pixels.shape[2:]).swapaxes(1, 2)


def _spread(tiles: Mask) -> Mask:
    return tiles.repeat(_TILE, axis=1).repeat(_TILE, axis=0)


def _frames(shifts: list[Shift], proofs: list[Mask]) -> dict[Shift, Box]:
    frames: dict[Shift, Box] = {}
    for shift, tiles in zip(shifts[1:], proofs[1:], strict=True):
        box = Box(*(_TILE * each for each in _around(tiles))).grown(_TILE // 2)
        same = next((each for each in frames if each.is_about(shift)), shift)
        frames[same] = Box.around([box, frames.get(same, box)])
    return frames
