"""Finds each part of one page on another, whatever its code is."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from web2code_gym.browser.behaviour import HIDDEN, Behaviour
from web2code_gym.rewards.strict.constants import MOST_LEFTOVERS

Indices = NDArray[np.int64]
# Scripts without spaces are taken letter by letter.
_WORD = re.compile(r"[^\W\u2e80-\ud7ff]+|\w")


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def counterparts(page: Behaviour, other: Behaviour) -> Indices:
    """For each part of `page`, its position among the parts of `other`, or -1."""
    if page is other:
        return np.arange(len(page.parts))
    found = np.full(len(page.parts), -1)
    for ours, theirs in _pairs(_keys(page), _keys(other)):
        found[ours] = theirs
    for match in _by_words, _by_place:
        left = np.flatnonzero(found < 0)[:MOST_LEFTOVERS]
        free = np.setdiff1d(np.arange(len(other.parts)), found)[:MOST_LEFTOVERS]
        if len(left) and len(free):
            match(page, other, left, free, found)
    return found


def _keys(page: Behaviour) -> list[Hashable]:
    """A part without content is known by its size. One that shows only at other widths is a kind apart."""
    sizes = (page.rects[0, :, 2:] - page.rects[0, :, :2]).tolist()
    return [
        (part.content.casefold() or (part.kind, *size), state == HIDDEN)
        for part, size, state in zip(page.parts, sizes, page.states[0].tolist(), strict=True)
    ]


def _pairs(ours: Sequence[Hashable], theirs: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Equal keys: first those that keep their order, then those that have moved."""
    numbers: dict[Hashable, int] = {}
    a, b = ([numbers.setdefault(key, len(numbers)) for key in keys] for keys in (ours, theirs))
    left, free = list[int](), defaultdict[int, list[int]](list)
    for step in Levenshtein.opcodes(a, b):
        here, there = range(step.src_start, step.src_end), range(step.dest_start, step.dest_end)
        if step.tag == "equal":
            yield from zip(here, there, strict=True)
        else:
            left += here
            for at in there:
                free[b[at]].append(at)
    for at in reversed(left):
        if free[a[at]]:
            yield at, free[a[at]].pop()


def _by_words(page: Behaviour, other: Behaviour, left: Indices, free: Indices, found: Indices) -> None:
    """Texts that are cut up differently, or reworded. Most of a text's words have to be there."""

    def spelled(side: Behaviour, chosen: Indices) -> list[tuple[int, str]]:
        texts = (at for at in chosen.tolist() if side.parts[at].kind == "text" and side.states[0, at])
        return [(at, word) for at in texts for word in words(side.parts[at].content)][: 10 * MOST_LEFTOVERS]

    ours, theirs = spelled(page, left), spelled(other, free)
    votes, lengths = defaultdict[int, Counter[int]](Counter), Counter(at for at, _ in ours)
    for one, its in _pairs([word for _, word in ours], [word for _, word in theirs]):
        votes[ours[one][0]][theirs[its][0]] += 1
    for at, own in votes.items():
        if 2 * own.total() > lengths[at]:
            found[at] = own.most_common(1)[0][0]


def _by_place(page: Behaviour, other: Behaviour, left: Indices, free: Indices, found: Indices) -> None:
    """What stands in a part's place, and is less than the part's own size away from it."""
    # Imported here so that an environment that only needs SSIM is spared the optimiser's memory.
    from scipy.optimize import linear_sum_assignment

    left, free = left[page.states[0, left] != HIDDEN], free[other.states[0, free] != HIDDEN]
    ours, theirs = page.rects[0, left], other.rects[0, free]
    distance = np.abs(ours[:, None] - theirs).sum(2)
    # It may have moved up or down with the last part before it.
    if len(known := np.flatnonzero((found >= 0) & (page.states[0] != HIDDEN))):
        before = known[np.maximum(np.searchsorted(known, left) - 1, 0)]
        shift = (other.rects[0, found[before], 1] - page.rects[0, before, 1])[:, None] * [0, 1, 0, 1]
        distance = np.minimum(distance, np.abs((ours + shift)[:, None] - theirs).sum(2))
    cost = distance / (1 + (ours[:, 2:] - ours[:, :2]).sum(1))[:, None]
    kinds, its = (
        np.array([side.parts[at].kind for at in chosen], str)
        for side, chosen in ((page, left), (other, free))
    )
    # A box may stand in for a field or a picture, but one of the same kind is preferred.
    cost = np.where((kinds == "text")[:, None] == (its == "text"), cost, 1)
    cost = np.minimum(np.where(kinds[:, None] == its, cost, (1 + cost) / 2), 1)
    for row, column in zip(*linear_sum_assignment(cost), strict=True):
        if cost[row, column] < 1:
            found[left[row]] = free[column]
