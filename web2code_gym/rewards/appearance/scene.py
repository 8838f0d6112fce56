"""A snapshot as a list of the things that can be seen on it: boxes, pictures and runs of text.

The DOM only proposes items. One counts if the pixels show it, and its colours are read from them.
"""

import re
import weakref
from dataclasses import dataclass, fields
from itertools import chain
from typing import Any

import numpy as np

from web2code_gym.browser import Pixels, Snapshot
from web2code_gym.browser.paint import Paint, Rect, Surface, Text
from web2code_gym.kernel import Flags, Floats, Indexes, Owners
from web2code_gym.rewards.appearance.colour import to_lab
from web2code_gym.rewards.appearance.runs import joined_runs, overlaid, snapped
from web2code_gym.rewards.appearance.surfaces import (
    GRID,
    count_marks,
    read_fills,
    read_inner_contrast,
    read_outlines,
)
from web2code_gym.rewards.appearance.text_features import (
    LEAST_SHARE_OWNED,
    SHAPE,
    claim_lines,
    read_texts,
)
from web2code_gym.workspace import content_hash

BOX, PICTURE, TEXT = 0, 1, 2
PAGE = 0
"""The first item is the page itself."""

_LEAST_CONTRAST = 3
_FULL_CONTRAST = 64
_LEAST_PICTURE_SPREAD = 1.0
_LEVELS_PER_SPREAD = 8
_UNIT_SIDE = 60
_MOST_WEIGHT = 6.0
# Both bound the time that a page made to be slow can take. The smallest items are left out.
_MOST_ITEMS_OF_A_SORT = 16_000
_MOST_OVERDRAW = 40
_MOST_BARS = 100
_WHITE = 255.0, 255.0, 255.0
_JUMBLE = ("\0",)
# A picture hardly tells these from what a keyboard has.
_AS_TYPED = str.maketrans("‘’“”‐‑–—−", "''\"\"-----", "\xad\u200b\ufeff") | {ord("…"): "..."}
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")


@dataclass(frozen=True, eq=False)
class Items:
    """One row for each item. What doesn't apply to its kind is NaN."""

    kind: Indexes
    element: Indexes
    rect: Floats
    weight: Floats
    """How much it catches the eye. A short label has about 0.7."""
    words: list[tuple[str, ...]]
    lines: list[list[Rect]]
    colour: Floats
    """Of a text's ink, or a box's mean. All colours are CIELAB."""
    contrast: Floats
    """Of a text's ink or a box's outline with its ground, or within a picture, in levels of 255."""
    font: Floats
    """Size, the length of all its lines, and their number."""
    shape: Floats
    radius: Floats
    cells: Floats
    sides: Floats
    marks: Floats
    ground: Floats
    """The colour of the box that a box lies on, if any of that shows."""
    indent: Floats
    """How far a text's lines begin from its left edge, on average."""
    overlaid: Floats
    """The share of a text over which a picture or a gradient is painted. Ink there may be the picture's."""

    def __len__(self) -> int:
        return len(self.kind)

    def take(self, rows: Indexes) -> "Items":
        listed = rows.tolist()
        columns: list[Any] = [getattr(self, each.name) for each in fields(self)]
        columns = [[each[row] for row in listed] if type(each) is list else each[rows] for each in columns]
        return Items(*columns)

    def joined(self, *others: "Items") -> "Items":
        columns = ([getattr(items, each.name) for items in (self, *others)] for each in fields(self))
        joined: list[Any] = [
            list(chain(*each)) if type(each[0]) is list else np.concatenate(each) for each in columns
        ]
        return Items(*joined)

    @property
    def is_content(self) -> Flags:
        content: Flags = self.kind != BOX
        return content


@dataclass(frozen=True, eq=False)
class Scene:
    items: Items
    spellings: list[str]
    """Each item's text without spaces or capitals."""
    fixed_bars: frozenset[Rect]
    """The opaque boxes that stay in the window, and hide whatever scrolls under them."""
    blended: Floats
    """The width, height and colour of each filled box that has no outline, being like its neighbours."""
    digest: str
    """Equal for two scenes if their pixels are, and the same words and pictures make them."""


_scenes: weakref.WeakKeyDictionary[Snapshot, Scene] = weakref.WeakKeyDictionary()


def scene_of(snapshot: Snapshot) -> Scene:
    if snapshot not in _scenes:
        paint = snapshot.paint()
        items, blended = _read(snapshot.pixels, paint)
        spellings = [spelling("".join(words)) for words in items.words]
        bars = [each.rect for each in paint.surfaces if each.fixed and each.opaque][:_MOST_BARS]
        content = np.column_stack([items.kind, items.rect.round(), items.overlaid.round(1)])[items.is_content]
        # A picture too plain to be an item can still be a screenshot of a plain page.
        pictures = np.round([each.rect for each in paint.patterns if each.picture])
        made_of = "".join(spellings).encode(), content.tobytes(), pictures.tobytes()
        digest = content_hash([snapshot.recording.picture, *made_of])
        _scenes[snapshot] = Scene(items, spellings, frozenset(bars), blended, digest)
    return _scenes[snapshot]


def spelling(text: str) -> str:
    return "".join(text.translate(_AS_TYPED).split()).casefold()


def _read(pixels: Pixels, paint: Paint) -> tuple[Items, Floats]:
    height, width = pixels.shape[:2]
    surfaces = [Surface(0, (-1, -1), (0, 0, width, height), 0.0, False, False), *paint.surfaces]
    rects = snapped([each.rect for each in surfaces], pixels)
    rows = _largest_first(surfaces, rects)
    radii = np.array([surfaces[row].radius for row in rows])
    contrast, sides = read_outlines(pixels, rects[rows], radii)
    contrast[PAGE] = _FULL_CONTRAST
    # A rim in the colour of its ground hides a box's outline, and not the box.
    rimmed = np.flatnonzero(contrast < _LEAST_CONTRAST)
    fills = np.reshape([surfaces[row].fill for row in rows[rimmed]], (-1, 4)).astype(float)
    outside = np.nanmean(sides[rimmed, :, 1], axis=1)
    contrast[rimmed] = read_inner_contrast(pixels, rects[rows[rimmed]], fills, outside)
    seen = (contrast >= _LEAST_CONTRAST) | [surfaces[row].picture for row in rows]
    filled = ~seen & [surfaces[row].opaque for row in rows]
    to_lab(colours := np.nanmean(sides[filled, :, 0], axis=1))
    blended = np.hstack([rects[rows[filled], 2:] - rects[rows[filled], :2], colours])
    surfaces, rects, radii = [surfaces[row] for row in rows[seen]], rects[rows[seen]], radii[seen]

    owners, beneath = np.zeros((height, width), np.int16), np.full(len(rects), PAGE)
    for index, (left, top, right, bottom) in enumerate(rects.tolist()[1:], 1):
        beneath[index] = owners[(top + bottom) // 2, (left + right) // 2]
        owners[top:bottom, left:right] = index
    runs = joined_runs(paint.texts + paint.choices, pixels, owners)[:_MOST_ITEMS_OF_A_SORT]
    texts = _texts(runs, surfaces, paint, pixels, owners)
    boxes = _boxes(surfaces, rects, radii, contrast[seen], sides[seen], beneath, paint, pixels, owners)
    return boxes.joined(texts), blended


def _largest_first(surfaces: list[Surface], rects: Indexes) -> Indexes:
    """The page, then the others. Of boxes that coincide, a picture stands for all, else the top one."""
    areas = (rects[:, 2] - rects[:, 0]) * (rects[:, 3] - rects[:, 1])
    places = [tuple(rect) for rect in rects.tolist()]
    upwards = sorted(range(1, len(surfaces)), key=lambda row: (surfaces[row].picture, surfaces[row].order))
    distinct = {places[row]: row for row in upwards if areas[row] >= 4}
    rows: Indexes = np.array([PAGE, *sorted(distinct.values(), key=lambda row: (-areas[row], places[row]))])
    affordable = np.count_nonzero(np.cumsum(areas[rows]) <= _MOST_OVERDRAW * areas[PAGE])
    return rows[: min(int(affordable), _MOST_ITEMS_OF_A_SORT)]


def _boxes(
    surfaces: list[Surface],
    rects: Indexes,
    radii: Floats,
    contrast: Floats,
    sides: Floats,
    beneath: Indexes,
    paint: Paint,
    pixels: Pixels,
    owners: Owners,
) -> Items:
    count, pictures = len(surfaces), np.array([each.picture for each in surfaces])
    cells = read_fills(pixels, owners, rects, radii, pictures)
    to_lab(cells.reshape(-1, 3))
    to_lab(sides.reshape(-1, 3))
    own = ~np.isnan(cells[..., :1])
    known = np.maximum(1, own.sum(axis=1))
    colour = np.where(
        own.any(axis=1), np.where(own, cells, 0).sum(axis=1) / known, np.nanmean(sides[:, :, 0], axis=1)
    )
    spread = np.sqrt((np.where(own, cells - colour[:, None], 0) ** 2).sum(axis=(1, 2)) / known[:, 0])
    shown = np.where(own.any(axis=1), colour, np.nan)
    if not own[PAGE].any():
        shown[PAGE] = [*paint.canvas, _WHITE][0]
        to_lab(shown[:1])
    # A picture that shows nothing is a box like any other.
    pictures &= spread >= _LEAST_PICTURE_SPREAD
    within = _LEVELS_PER_SPREAD * spread
    contrast = np.maximum(contrast, pictures * within)
    strength = np.minimum(1, contrast / _FULL_CONTRAST) ** 0.5
    exact = np.clip([each.rect for each in surfaces], 0, [*pixels.shape[1::-1]] * 2).astype(float)
    items = Items(
        kind=np.where(pictures, PICTURE, BOX),
        element=np.array([each.element for each in surfaces]),
        rect=exact,
        weight=strength * _weight((rects[:, 2] - rects[:, 0]) * (rects[:, 3] - rects[:, 1])),
        words=[()] * count,
        lines=[[]] * count,
        colour=colour,
        contrast=np.where(pictures, within, contrast),
        font=np.full((count, 3), np.nan),
        shape=np.full((count, SHAPE), np.nan),
        radius=radii,
        cells=cells,
        sides=sides,
        marks=np.where(pictures, np.nan, count_marks(pixels, owners, rects, radii)),
        ground=shown[beneath],
        indent=np.full(count, np.nan),
        overlaid=np.zeros(count),
    )
    return items.take(np.flatnonzero(contrast >= _LEAST_CONTRAST))


def _texts(runs: list[Text], surfaces: list[Surface], paint: Paint, pixels: Pixels, owners: Owners) -> Items:
    count = len(runs)
    exact = np.reshape([line for run in runs for line in run.lines], (-1, 4)).astype(float)
    counts = np.array([len(run.lines) for run in runs], np.int64)
    starts, text_of_line = np.concatenate([[0], np.cumsum(counts)]), np.repeat(np.arange(count), counts)
    lines = snapped(exact.tolist(), pixels)
    areas = (lines[:, 2] - lines[:, 0]) * (lines[:, 3] - lines[:, 1])
    lines[np.cumsum(areas) > _MOST_OVERDRAW * owners.size] = 0
    layers = np.array([run.order[0] for run in runs], np.int64)
    covers = np.array([(each.order[0] * each.opaque, each.order[0] * each.picture) for each in surfaces])
    veiled = np.array([run.veiled for run in runs], bool)
    upwards = np.argsort(layers[text_of_line], kind="stable")
    claimed = claim_lines(owners, lines[upwards], text_of_line[upwards], layers, covers, veiled)

    sizes = np.array([max(1.0, run.size) for run in runs])
    claims = np.reshape([run.colour or (np.nan,) * 4 for run in runs], (-1, 4))
    written = np.array([len(run.text.strip()) / len(run.text.strip(" ")) for run in runs])
    owned, contrast, colour, shape = read_texts(
        pixels, owners, len(surfaces), lines, starts, claims, sizes, veiled, written
    )
    area = np.bincount(text_of_line, areas)
    # Text under other text can't be read, but it is there: stacked variants must not go unnoticed.
    jumbled = (owned < LEAST_SHARE_OWNED) & (claimed > LEAST_SHARE_OWNED * area) & ~veiled
    contrast[jumbled], colour[jumbled], shape[jumbled] = _FULL_CONTRAST, 0, 0
    to_lab(colour)
    corners = np.minimum.reduceat(exact[:, :2], starts[:-1]), np.maximum.reduceat(exact[:, 2:], starts[:-1])
    rects = np.hstack(corners)
    items = Items(
        kind=np.full(count, TEXT),
        element=np.array([run.element for run in runs], np.int64),
        rect=rects,
        weight=np.minimum(1, contrast / _FULL_CONTRAST) ** 0.5 * _weight(area),
        words=[
            _JUMBLE if mixed else tuple(_WORD.findall(run.text.translate(_AS_TYPED)))
            for run, mixed in zip(runs, jumbled, strict=True)
        ],
        lines=[run.lines for run in runs],
        colour=colour,
        contrast=contrast,
        font=np.column_stack([sizes, np.bincount(text_of_line, exact[:, 2] - exact[:, 0]), counts]),
        shape=shape,
        radius=np.full(count, np.nan),
        cells=np.full((count, GRID * GRID, 3), np.nan),
        sides=np.full((count, 4, 3, 3), np.nan),
        marks=np.full(count, np.nan),
        ground=np.full((count, 3), np.nan),
        indent=np.bincount(text_of_line, exact[:, 0]) / counts - rects[:, 0],
        overlaid=overlaid(runs, rects, veiled, paint),
    )
    return items.take(np.flatnonzero(contrast))


def _weight(area: Floats | Indexes) -> Floats:
    weight: Floats = np.minimum(_MOST_WEIGHT, np.sqrt(area) / _UNIT_SIDE)
    return weight
