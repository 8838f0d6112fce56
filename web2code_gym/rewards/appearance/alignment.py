"""Pairs the items of a target with those of another page, by what they show and where."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from web2code_gym.kernel import Flags, Floats, Indexes, kernel
from web2code_gym.rewards.appearance.scene import PAGE, TEXT, Items, Scene
from web2code_gym.rewards.appearance.text_alignment import align_split_texts

_NO_MATCH = 1.5
_HALF_DISTANCE = 60
_HALF_COLOUR = 20
# Where twins tie, the one that the defect took away is the one that is missing.
_DOUBT = 0.1
_LANDMARKS_EACH_WAY = 24
_FAR = 1e5
_MOST_SOLVED_AT_ONCE = 500
_MOST_SPELLING = 200


@dataclass(frozen=True, eq=False)
class Alignment:
    partner: Indexes
    """For each item of the target, its row in `items`, or -1."""
    items: Items
    """The page's items, and after them any text that was cut anew to fit the target's runs."""
    extra: Indexes
    """Rows of `items` that stand for nothing in the target."""
    expected: Floats
    """Where each item of the target would lie, going by its surroundings."""

    @property
    def found(self) -> Flags:
        found: Flags = self.partner >= 0
        return found


def align(target: Scene, page: Scene, holders: Indexes, doubtful: Flags) -> Alignment:
    """Each of the target's items has a holder. `doubtful` marks those that may well be missing."""
    # Imported here so that an environment that only needs SSIM is spared the optimiser's memory.
    from scipy.optimize import linear_sum_assignment

    ours, theirs = target.items, page.items
    partner = np.full(len(ours), -1)
    for row, other in _namesakes(target, page, doubtful):
        partner[row] = other
    landmarks = np.flatnonzero(partner >= 0)
    landmarks = landmarks[np.argsort(ours.rect[landmarks, 1], kind="stable")]
    moves = theirs.rect[partner[landmarks], :2] - ours.rect[landmarks, :2]
    starts = np.searchsorted(ours.rect[landmarks, 1], ours.rect[:, 1])
    expected = ours.rect + np.tile(_nearest_moves(ours.rect, holders, ours.rect[landmarks], moves, starts), 2)
    partner[PAGE] = PAGE

    taken = set(partner.tolist())
    places = {key: row for row, key in enumerate(_keys(page, theirs.rect)) if row not in taken}
    for row, key in enumerate(_keys(target, expected)):
        if partner[row] < 0 and not doubtful[row]:
            partner[row] = places.pop(key, -1)

    theirs, spent = align_split_texts(target, page, partner)
    for is_text in (True, False):
        rows = np.flatnonzero((partner < 0) & ((ours.kind == TEXT) == is_text))
        others = _unpaired(partner, spent, len(page.items))
        others = others[(theirs.kind[others] == TEXT) == is_text]
        for some, candidates in _bands(rows, expected[rows, 1], others, theirs.rect[others, 1]):
            cost = _costs(
                ours.rect[some],
                expected[some],
                ours.colour[some],
                theirs.rect[candidates],
                theirs.colour[candidates],
                is_text,
            )
            if is_text:
                # Other words are the less likely to be the same text if their size differs too.
                sizes = np.abs(np.log(ours.font[some, :1] / theirs.font[candidates, 0]))
                distances = _spelling_distances(target, some, page, candidates)
                cost += distances * (0.8 + np.minimum(sizes, 0.4) + _DOUBT * doubtful[some, None])
            cost = np.minimum(cost + _DOUBT * doubtful[some, None], _NO_MATCH)
            here, there = linear_sum_assignment(cost)
            good = cost[here, there] < _NO_MATCH
            partner[some[here[good]]] = candidates[there[good]]
    return Alignment(partner, theirs, _unpaired(partner, spent, len(page.items)), expected)


def _namesakes(target: Scene, page: Scene, doubtful: Flags) -> Iterator[tuple[int, int]]:
    """A text that each page has once, and from top to bottom, twins of which a column has as many on each."""
    here, there = Counter(target.spellings), Counter(page.spellings)

    def groups(scene: Scene) -> dict[Hashable, dict[int, list[int]]]:
        rects, result = scene.items.rect, defaultdict[Hashable, dict[int, list[int]]](dict)
        keys, lefts = list(_keys(scene, rects[:, 2] - rects[:, 0])), rects[:, 0].tolist()
        for row in (1 + np.argsort(rects[1:, 1], kind="stable")).tolist():
            text = scene.spellings[row]
            key, left = (text, 0) if text and here[text] == there[text] == 1 else (keys[row], lefts[row])
            result[key].setdefault(round(left), []).append(row)
        return result

    others = groups(page)
    for key, columns in groups(target).items():
        fewer = sum(map(len, columns.values())) > sum(map(len, others[key].values()))
        for left, rows in columns.items():
            # Where one is missing from a row, those further along may have moved into each other's places.
            kept = [row for row in rows if len(columns) == 1 and not doubtful[row]] if fewer else rows
            if len(kept) == len(twins := others[key].get(left, [])):
                yield from zip(kept, twins, strict=True)


def _keys(scene: Scene, rects: Floats) -> Iterator[Hashable]:
    numbers = np.rint(np.column_stack([rects, scene.items.colour / 4])).tolist()
    return ((text, *row) for text, row in zip(scene.spellings, numbers, strict=True))


def _unpaired(partner: Indexes, spent: list[int], count: int) -> Indexes:
    free = np.ones(count, bool)
    free[partner[(partner >= 0) & (partner < count)]] = free[spent] = False
    return np.flatnonzero(free)


def _bands(
    rows: Indexes, tops: Floats, others: Indexes, other_tops: Floats
) -> Iterator[tuple[Indexes, Indexes]]:
    """Splits the page from top to bottom, since an assignment takes cubic time."""
    if len(rows) and len(others):
        edges = np.sort(np.concatenate([tops, other_tops]))[
            2 * _MOST_SOLVED_AT_ONCE :: 2 * _MOST_SOLVED_AT_ONCE
        ]
        band, other_band = np.searchsorted(edges, tops), np.searchsorted(edges, other_tops)
        for each in range(len(edges) + 1):
            yield (
                rows[band == each][: 2 * _MOST_SOLVED_AT_ONCE],
                others[other_band == each][: 2 * _MOST_SOLVED_AT_ONCE],
            )


def _spelling_distances(target: Scene, rows: Indexes, page: Scene, others: Indexes) -> Floats:
    ours = [target.spellings[row][:_MOST_SPELLING] for row in rows]
    theirs = [page.spellings[row][:_MOST_SPELLING] for row in others]
    distances: Floats = cdist(ours, theirs, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    return distances


@kernel
def _nearest_moves(
    rects: Floats, holders: Indexes, landmarks: Floats, moves: Floats, starts: Indexes
) -> Floats:
    """Each item moves with a landmark in it, else in its holder: the one nearest to its top left corner."""
    result = np.zeros((len(rects), 2))
    for i in range(len(rects)):
        best = np.inf
        for n in range(
            max(0, starts[i] - _LANDMARKS_EACH_WAY), min(len(landmarks), starts[i] + _LANDMARKS_EACH_WAY)
        ):
            apart = abs(landmarks[n, 0] - rects[i, 0]) + 3 * abs(landmarks[n, 1] - rects[i, 1])
            if not _holds(rects[i], landmarks[n]):
                apart += _FAR if _holds(rects[holders[i]], landmarks[n]) else 2 * _FAR
            if apart < best:
                best, result[i, 0], result[i, 1] = apart, moves[n, 0], moves[n, 1]
    return result


@kernel
def _holds(outer: Floats, inner: Floats) -> bool:
    across, down = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return bool(outer[0] <= across <= outer[2] and outer[1] <= down <= outer[3])


@kernel
def _costs(
    rects: Floats,
    expected: Floats,
    colours: Floats,
    other_rects: Floats,
    other_colours: Floats,
    is_text: bool,
) -> Floats:
    cost = np.empty((len(rects), len(other_rects)))
    for i in range(len(rects)):
        for j in range(len(other_rects)):
            apart = unlike = colour = 0.0
            for axis in range(2):
                near, far = (
                    other_rects[j, axis] - expected[i, axis],
                    other_rects[j, axis + 2] - expected[i, axis + 2],
                )
                apart += min(abs(near), abs(far), abs(near + far) / 2)
                size, other_size = (
                    rects[i, axis + 2] - rects[i, axis],
                    other_rects[j, axis + 2] - other_rects[j, axis],
                )
                unlike += abs(size - other_size) / max(size, other_size, 4.0)
            for channel in range(3):
                colour += (colours[i, channel] - other_colours[j, channel]) ** 2
            colour = np.sqrt(colour)
            looks = (0.2 if is_text else 0.8) * unlike + (0.2 if is_text else 0.5) * colour / (
                colour + _HALF_COLOUR
            )
            # The linear part orders items that are all far off.
            cost[i, j] = 0.8 * apart / (apart + _HALF_DISTANCE) + min(0.3, apart / 2000) + looks
    return cost
