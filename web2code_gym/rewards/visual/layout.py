"""How well the blocks of text keep their places, their shapes and their neighbours."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from web2code_gym.kernel import Floats, Indexes
from web2code_gym.rewards.visual import constants
from web2code_gym.rewards.visual.likeness import likeness, mean, median
from web2code_gym.rewards.visual.phrases import Pairs
from web2code_gym.rewards.visual.text import GAP, Lines, Words

_LINES_BACK, _SAME_SIZE, _TALLEST_BLOCK = 40, 1.25, 200
_LEAST_DISTANCE = 40
_SIZE_NOISE = 0.08
_BAND, _SMOOTHED_OVER = 32, 120
_MOST_FITTED = 600


class Blocks(NamedTuple):
    """The paired letters of each of our blocks, taken together, so that other line breaks cost little."""

    weight: Floats
    here: Floats
    there: Floats
    spread: Floats
    """The logarithm of their width and height there, over those here."""


def find_paragraphs(lines: Lines) -> Indexes:
    """For each line, the number of its paragraph, list or label."""
    rects, sizes = lines.rect.tolist(), lines.size.tolist()
    order = np.lexsort((lines.rect[:, 0], lines.rect[:, 3] // 8)).tolist()
    links = []
    for rank, row in enumerate(order):
        (left, top, right, bottom), size = rects[row], sizes[row]
        for other in order[max(0, rank - _LINES_BACK) : rank + 1]:
            across = max(left, rects[other][0]) - min(right, rects[other][2])
            down = max(top, rects[other][1]) - min(bottom, rects[other][3])
            beside = down < 0 and across < GAP * size
            below = across < 0 and down < size and 1 / _SAME_SIZE < size / sizes[other] < _SAME_SIZE
            if beside or below:
                links.append((row, other))
    graph = coo_array((np.ones(len(links)), np.reshape(links, (-1, 2)).astype(int).T), (len(rects),) * 2)
    paragraphs: Indexes = connected_components(graph, directed=False)[1].astype(np.int64)
    return paragraphs


def find_blocks(lines: Lines, paragraphs: Indexes) -> Indexes:
    """Cuts tall paragraphs, so that their ends are placed too."""
    tops = np.full(len(paragraphs), np.inf)
    np.minimum.at(tops, paragraphs, lines.rect[:, 1])
    piece = ((lines.rect[:, 1] - tops[paragraphs]) // _TALLEST_BLOCK).astype(np.int64)
    blocks: Indexes = paragraphs + piece * len(paragraphs)
    return blocks


def separation(ours: Words, theirs: Words, paragraphs: Indexes, pairs: Pairs) -> float:
    """Low if our paragraphs and labels run together there, as in a dump of the words."""
    order = np.argsort(pairs.theirs)
    paragraph, at = paragraphs[ours.line[pairs.ours[order]]], pairs.theirs[order]
    turns = np.flatnonzero((np.diff(paragraph) != 0) & (np.diff(at) == 1)) + 1
    apart = (theirs.begins_row[at[turns]].sum() + 1) / (len(turns) + 1)
    return float(np.interp(apart, [0, constants.SET_APART], [constants.RUN_TOGETHER, 1]))


def emphasis(ours: Words, theirs: Words, pairs: Pairs, weight: Floats) -> float:
    """Low if our headings and small print all have one size there."""
    here = np.log(ours.lines.size[ours.line[pairs.ours]])
    there = np.log(theirs.lines.size[theirs.line[pairs.theirs]])
    here -= mean(here, weight)
    # Sizes are estimates, so a page that has only one asks for nothing.
    slope = (mean(here * there, weight) + _SIZE_NOISE**2) / (mean(here**2, weight) + _SIZE_NOISE**2)
    return float(np.interp(slope, [0, constants.SET_OFF], [constants.ONE_SIZE, 1]))


def paired_blocks(ours: Words, theirs: Words, blocks: Indexes, pairs: Pairs, weight: Floats) -> Blocks:
    block = np.unique(blocks[ours.line[pairs.ours]], return_inverse=True)[1]
    total = np.bincount(block, weight).astype(float)

    def averaged(values: Floats) -> Floats:
        return np.column_stack([np.bincount(block, weight * each) / total for each in values.T])

    em = averaged(ours.lines.size[ours.line[pairs.ours], None])
    here, there = ours.place[pairs.ours], theirs.place[pairs.theirs]
    centres = averaged(here), averaged(there)
    spreads = [
        averaged(np.abs(places - centre[block])) + em
        for places, centre in zip((here, there), centres, strict=True)
    ]
    return Blocks(total, *centres, np.log(spreads[1] / spreads[0]))


def layout_score(blocks: Blocks, width: int) -> float:
    blocks = Blocks(*(each[np.argsort(-blocks.weight, kind="stable")[:_MOST_FITTED]] for each in blocks))
    origin = np.array([width / 2, 0])
    here, there, weight = blocks.here - origin, blocks.there - origin, blocks.weight
    limits = constants.MOST_SCALE_ACROSS, constants.MOST_SCALE_DOWN
    scale, shift = np.transpose(
        [_fit(here[:, axis], there[:, axis], weight, limits[axis]) for axis in (0, 1)]
    )
    moves = (there - shift) / scale - here
    placed = likeness(np.hypot(*moves.T), constants.PLACE)
    arranged = _arrangement(here, moves, weight) if len(here) > 1 else placed
    shaped = likeness(np.hypot(*blocks.spread.T), constants.SPREAD)
    return mean((placed + arranged) / 2 * shaped, weight)


def _fit(here: Floats, there: Floats, weight: Floats, most: float) -> tuple[float, float]:
    """The scale and the shift that most blocks share."""
    fits = []
    for scale in most ** np.linspace(-1, 1, 41):
        shift = np.clip(median(there - scale * here, weight), -constants.MOST_SHIFT, constants.MOST_SHIFT)
        error = np.sqrt(np.abs((there - shift) / scale - here) + 1) @ weight
        fits.append((error, abs(scale - 1), scale, shift))
    return min(fits)[2:]


def _arrangement(here: Floats, moves: Floats, weight: Floats) -> Floats:
    """A shift counts where it starts, and not all down the page."""
    apart = np.hypot(*(here[:, None] - here).T)
    np.fill_diagonal(apart, np.inf)
    near = np.argsort(apart, axis=1, kind="stable")[:, : min(constants.NEIGHBOURS, len(here) - 1)]
    strain = np.linalg.norm(moves[near] - moves[:, None], axis=2)
    strain /= np.take_along_axis(apart, near, 1) + _LEAST_DISTANCE
    kept: Floats = np.average(likeness(strain, constants.NEIGHBOUR), axis=1, weights=weight[near])
    return kept


def drift(tops: Floats, moves: Floats, weight: Floats, wanted: Floats) -> Floats:
    """How far down the text around each of the `wanted` heights has moved."""
    if not len(tops):
        return np.zeros(len(wanted))
    heights = np.arange(0, wanted.max(initial=0) + _BAND, _BAND)
    order = np.argsort(moves)
    votes = np.cumsum(weight[order] / (1 + ((heights[:, None] - tops[order]) / _SMOOTHED_OVER) ** 4), axis=1)
    medians = moves[order][(votes < votes[:, -1:] / 2).sum(axis=1)]
    moved: Floats = np.interp(wanted, heights, medians)
    return moved
