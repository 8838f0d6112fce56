"""How far each item of a target is from its partner on another page, aspect by aspect."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from cachetools import LRUCache
from rapidfuzz.distance import LCSseq, Levenshtein

from web2code_gym.kernel import Flags, Floats, kernel
from web2code_gym.rewards.appearance.alignment import Alignment, align
from web2code_gym.rewards.appearance.anchors import HOLDER, find_anchors, misplacements
from web2code_gym.rewards.appearance.scene import BOX, PAGE, PICTURE, TEXT, Items, Scene


class Aspect(IntEnum):
    WORDS = 0
    IMAGE = 1
    FONT_SIZE = 2
    LETTER_WIDTH = 3
    LETTER_SHAPE = 4
    LINES = 5
    COLOUR = 6
    BORDER = 7
    CORNERS = 8
    X = 9
    Y = 10
    WIDTH = 11
    HEIGHT = 12
    MARKS = 13


TYPE = [Aspect.FONT_SIZE, Aspect.LETTER_WIDTH, Aspect.LETTER_SHAPE]
PLACE = [Aspect.X, Aspect.Y]
SIZE = [Aspect.WIDTH, Aspect.HEIGHT]

# For each measure: the difference that rounding and anti-aliasing can cause, and the one that is half wrong.
HALF_PIXELS = 16.0
_PIXELS = 0.51, HALF_PIXELS
_RADIUS = 0.51, 8.0
HALF_COLOUR = 20.0
_COLOUR = 1.0, HALF_COLOUR
_LOG_SIZE = 0.005, 0.15
_LOG_WIDTH = 0.01, 0.1
_SHAPE_NOISE, _SHAPE_HALF = np.array([0.06, 0.008, 0.03, 0.02]), np.array([0.3, 0.04, 0.1, 0.1])
_UNRELATED_TEXT = 0.9
_FAINT, _LEGIBLE = 20, 56
_MOST_COMPARED = 2000
_COMPARISONS_KEPT = 2


@dataclass(frozen=True, eq=False)
class Comparison:
    alignment: Alignment
    errors: Floats
    """Items by aspects, from 0 to 1. NaN where there is nothing to measure, as for a missing item."""
    right: Floats
    """The share of each item's content that is there. All of it, for a box that is."""
    wrong: Floats
    """How much other content stands in its place."""
    legible: Floats
    """0 for what is missing or too faint to read, whatever its words."""


class Target:
    def __init__(self, scene: Scene, doubtful: Flags | None = None) -> None:
        self.scene, self.items = scene, scene.items
        self.anchors = find_anchors(self.items.rect, int(np.count_nonzero(self.items.kind != TEXT)))
        self._doubtful = np.zeros(len(self.items), bool) if doubtful is None else doubtful
        self._recent: LRUCache[Scene, Comparison] = LRUCache(_COMPARISONS_KEPT)

    def compare(self, page: Scene) -> Comparison:
        if page not in self._recent:
            self._recent[page] = self._compare(page)
        return self._recent[page]

    def _compare(self, page: Scene) -> Comparison:
        alignment = align(self.scene, page, self.anchors[:, HOLDER], self._doubtful)
        ours, found = self.items, alignment.found
        theirs = alignment.items.take(alignment.partner)
        errors = np.full((len(ours), len(Aspect)), np.nan)
        right, wrong = found.astype(float), np.zeros(len(ours))

        is_text = ours.kind == TEXT
        errors[is_text, Aspect.WORDS] = 0
        recased = np.zeros(len(ours))
        for row in np.flatnonzero(is_text & found).tolist():
            if ours.words[row] != theirs.words[row]:
                errors[row, Aspect.WORDS], right[row], wrong[row], recased[row] = _wording(
                    ours.words[row], theirs.words[row]
                )
        _font_errors(ours, theirs, recased, errors)
        _surfaces(ours, theirs, errors)
        likeness = 1 - np.nan_to_num(errors[:, Aspect.IMAGE])
        legible = found * _legibility(ours, theirs)
        right, wrong = right * likeness * legible, wrong + found * (1 - likeness)

        moves = np.full((len(ours) + 1, 4), np.nan)
        moves[:-1][found] = (theirs.rect - ours.rect)[found]
        errors[:, PLACE + SIZE] = _saturated(misplacements(moves, self.anchors), *_PIXELS)
        errors[np.ix_(is_text, SIZE)] = errors[~found] = np.nan
        return Comparison(alignment, errors, right, wrong, legible)


def _saturated(distance: Floats, noise: float, half: float) -> Floats:
    """Closer is always better, and no distance is worse than 1."""
    beyond = np.maximum(0, np.abs(distance) - noise)
    error: Floats = beyond / (beyond + half)
    return error


def _wording(ours: tuple[str, ...], theirs: tuple[str, ...]) -> tuple[float, float, float, float]:
    """The error, the shares that are right and wrong, and the share of letters in the other case."""
    wanted, found = "".join(ours)[:_MOST_COMPARED], "".join(theirs)[:_MOST_COMPARED]
    apart = Levenshtein.normalized_distance(wanted.casefold(), found.casefold())
    recased = max(0.0, Levenshtein.normalized_distance(wanted, found) - apart)
    # Any two texts share some letters, so content counts by whole words, or by letters if nearly all agree.
    words = [[word.casefold() for word in each[:_MOST_COMPARED]] for each in (ours, theirs)]
    common, count = LCSseq.similarity(*words), max(1, len(words[0]))
    right = max(common / count, 1 - 4 * apart)
    wrong = min((len(words[1]) - common) / count, 4 * apart, 1.0)
    surplus = max(0, len(found) - len(wanted))
    lacking = Levenshtein.distance(_triples(wanted), _triples(found)) - surplus
    # Wrong words are no worse for being somewhat longer, or cutting them would pass for a repair.
    unlike = max(lacking, surplus - 2 * lacking) / len(_triples(wanted))
    return min(1.0, unlike / _UNRELATED_TEXT), right, wrong, recased


def _triples(text: str) -> list[str]:
    """Filler has many of a text's letters by chance, but seldom three in a row."""
    padded = f"  {text.casefold()}  "
    return [padded[at : at + 3] for at in range(len(padded) - 2)]


def _legibility(ours: Items, theirs: Items) -> Floats:
    """Words and pictures too faint to make out are not there, unless the target's are as faint."""
    least, enough = np.minimum(_FAINT, ours.contrast / 2), np.minimum(_LEGIBLE, 0.8 * ours.contrast)
    share = np.clip((theirs.contrast - least) / np.maximum(1e-9, enough - least), 0, 1)
    return np.where(ours.is_content, share, 1)


def _font_errors(ours: Items, theirs: Items, recased: Floats, errors: Floats) -> None:
    sizes = np.log(theirs.font[:, 0] / ours.font[:, 0])
    errors[:, Aspect.FONT_SIZE] = _saturated(sizes, *_LOG_SIZE)
    # Each line break swallows a space.
    lengths = [each.font[:, 1] + each.font[:, 0] * (each.font[:, 2] - 1) / 4 for each in (ours, theirs)]
    errors[:, Aspect.LETTER_WIDTH] = _saturated(np.log(lengths[1] / lengths[0]) - sizes, *_LOG_WIDTH)
    shape = (np.maximum(0, np.abs(theirs.shape - ours.shape) - _SHAPE_NOISE) / _SHAPE_HALF).sum(axis=1)
    errors[:, Aspect.LETTER_SHAPE] = _saturated(shape + 4 * recased, 0, 1)
    # Other words have another length and other ink, whatever their type.
    reworded = errors[:, Aspect.WORDS] > 0
    errors[reworded, Aspect.LETTER_WIDTH] = errors[reworded, Aspect.LETTER_SHAPE] = np.nan
    change = (theirs.rect[:, 2:] - theirs.rect[:, :2]) - (ours.rect[:, 2:] - ours.rect[:, :2])
    wraps = np.maximum(ours.font[:, 2], theirs.font[:, 2]) > 1
    errors[wraps, Aspect.LINES] = _saturated(np.abs(change[wraps]) @ [0.25, 1], *_PIXELS)
    errors[(ours.kind == TEXT) & ~wraps, Aspect.LINES] = 0


def _surfaces(ours: Items, theirs: Items, errors: Floats) -> None:
    fill, unlikeness, border = _compare_surfaces(ours.cells, theirs.cells, ours.sides, theirs.sides)
    is_text = ours.kind == TEXT
    means = np.linalg.norm(theirs.colour - ours.colour, axis=1)
    errors[:, Aspect.COLOUR] = _saturated(np.where(is_text | np.isnan(fill), means, fill), *_COLOUR)
    errors[:, Aspect.IMAGE] = np.where(
        ours.kind == PICTURE, np.where(theirs.kind == BOX, 1, unlikeness), np.nan
    )
    errors[:, Aspect.BORDER] = _saturated(border, *_COLOUR)
    errors[PAGE, Aspect.BORDER] = np.nan  # What lies at its edges belongs to other items.
    # Two pills of different heights have the same corners.
    roundest = np.minimum(*((each.rect[:, 2:] - each.rect[:, :2]).min(axis=1) / 2 for each in (ours, theirs)))
    errors[:, Aspect.CORNERS] = _saturated(
        np.minimum(theirs.radius, roundest) - np.minimum(ours.radius, roundest), *_RADIUS
    )
    more = theirs.marks - ours.marks
    errors[:, Aspect.MARKS] = _saturated(np.maximum(0, np.abs(more) - ours.marks / 2), 24, 200)


@kernel
def _compare_surfaces(cells: Floats, other_cells: Floats, sides: Floats, other_sides: Floats) -> Floats:
    """The mean distance of the fills, how unlike their patterns are, and the distance of the worst side."""
    result = np.full((3, len(cells)), np.nan)
    for i in range(len(cells)):
        count, apart, products, squares, other_squares = 0, 0.0, 0.0, 0.0, 0.0
        total, other_total = np.zeros(3), np.zeros(3)
        for cell in range(cells.shape[1]):
            if np.isnan(cells[i, cell, 0]) or np.isnan(other_cells[i, cell, 0]):
                continue
            distance = 0.0
            for channel in range(3):
                ours, theirs = cells[i, cell, channel], other_cells[i, cell, channel]
                total[channel] += ours
                other_total[channel] += theirs
                products, distance = products + ours * theirs, distance + (ours - theirs) ** 2
                squares, other_squares = squares + ours**2, other_squares + theirs**2
            count, apart = count + 1, apart + np.sqrt(distance)
        if count:
            for channel in range(3):
                products -= total[channel] * other_total[channel] / count
                squares -= total[channel] ** 2 / count
                other_squares -= other_total[channel] ** 2 / count
            correlation = abs(products) / np.sqrt(max(1e-9, squares * other_squares))
            result[0, i] = apart / count
            result[1, i] = 0.0 if apart < 1e-6 else min(1.0, max(0.0, (0.97 - correlation) / 0.47))
        for side in range(4):
            here, there = sides[i, side], other_sides[i, side]
            if not np.isnan(here[0, 0] + there[0, 0]):
                # Rounding decides on which side of the edge a border falls, or spreads it over both.
                across = _distance(here.sum(axis=0), there.sum(axis=0))
                result[2, i] = np.fmax(result[2, i], min(_distance(here[0], there[0]), across))
    return result


@kernel
def _distance(one: Floats, other: Floats) -> float:
    return float(np.sqrt((one[0] - other[0]) ** 2 + (one[1] - other[1]) ** 2 + (one[2] - other[2]) ** 2))
