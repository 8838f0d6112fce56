"""Pairs the letters of two pages by the phrases that they share, wherever the lines break."""

from typing import NamedTuple

import numpy as np

from web2code_gym.kernel import Flags, Floats, Indexes, kernel
from web2code_gym.rewards.visual.constants import OPEN_END, PLACE
from web2code_gym.rewards.visual.text import Words

# A phrase goes on past a misread letter if so many agree after it.
_AGREE = 3
_LEAST_CUT_WORD = 6
# These bound the time that a page of repeated words can take.
_RIVALS, _MOST_TRIED = 6, 400


class Pairs(NamedTuple):
    ours: Indexes
    theirs: Indexes
    credit: Floats
    """Near 1 in a long phrase, and near 0 in a word that any text might have."""


def pair_letters(ours: Words, theirs: Words, expected: Floats) -> Pairs:
    """Long phrases come first, and of equal ones those nearest to where our letters are `expected`."""
    starts = np.flatnonzero(theirs.begins_word[:-1])
    starts = starts[np.lexsort((theirs.place[starts, 1], theirs.code[starts]))]
    seeds = np.flatnonzero(ours.begins_word[:-1])
    keys = theirs.code[starts] * 1e5 + theirs.place[starts, 1]
    nearest = np.searchsorted(keys, ours.code[seeds] * 1e5 + expected[seeds, 1])
    first, stop = (np.searchsorted(theirs.code[starts], ours.code[seeds], side) for side in ("left", "right"))
    first = np.maximum(first, np.minimum(nearest - _MOST_TRIED // 2, stop - _MOST_TRIED))
    tried = np.column_stack([seeds, first, np.minimum(stop, first + _MOST_TRIED)])
    breaks = np.diff(ours.line, prepend=-1, append=-1) != 0
    sides = ours.code, breaks, theirs.code, theirs.begins_row, theirs.begins_word
    phrases, worth = _find(*sides, tried, starts, expected, theirs.place, PLACE)
    partner, credit = _choose(*sides, phrases[np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]])
    found = np.flatnonzero(credit > 0)
    return Pairs(found, partner[found], credit[found])


@kernel
def _find(
    ours: Indexes,
    our_breaks: Flags,
    theirs: Indexes,
    their_breaks: Flags,
    begins_word: Flags,
    tried: Indexes,
    starts: Indexes,
    expected: Floats,
    places: Floats,
    half: float,
) -> tuple[Indexes, Floats]:
    """The best few starts on their page for each of our words, and what each is worth."""
    phrases, worth = np.zeros((len(tried), _RIVALS, 2), np.int64), np.zeros((len(tried), _RIVALS))
    partner, taken = np.full(len(ours), -1), np.zeros(len(theirs), np.bool_)
    path = np.zeros((len(ours), 2), np.int64)
    for n in range(len(tried)):
        i = tried[n, 0]
        for j in starts[tried[n, 1] : tried[n, 2]]:
            if not our_breaks[i + 1] and j + 1 < len(theirs) and ours[i + 1] != theirs[j + 1]:
                continue
            _, letters = _follow(
                ours, our_breaks, theirs, their_breaks, begins_word, i, j, partner, taken, path
            )
            if letters > 0:
                apart = np.hypot(places[j, 0] - expected[i, 0], places[j, 1] - expected[i, 1])
                value, least = letters * (1 + half / (half + apart)), worth[n].argmin()
                if value > worth[n, least]:
                    worth[n, least], phrases[n, least, 0], phrases[n, least, 1] = value, i, j
    return phrases.reshape(-1, 2), worth.ravel()


@kernel
def _choose(
    ours: Indexes,
    our_breaks: Flags,
    theirs: Indexes,
    their_breaks: Flags,
    begins_word: Flags,
    phrases: Indexes,
) -> tuple[Indexes, Floats]:
    partner, taken, credit = np.full(len(ours), -1), np.zeros(len(theirs), np.bool_), np.zeros(len(ours))
    path = np.zeros((len(ours), 2), np.int64)
    for i, j in phrases:
        count, letters = _follow(
            ours, our_breaks, theirs, their_breaks, begins_word, i, j, partner, taken, path
        )
        if letters > 0:
            for here, there in path[:count]:
                partner[here], taken[there], credit[here] = there, True, letters / count
    return partner, credit


@kernel
def _follow(
    ours: Indexes,
    our_breaks: Flags,
    theirs: Indexes,
    their_breaks: Flags,
    begins_word: Flags,
    i: int,
    j: int,
    partner: Indexes,
    taken: Flags,
    path: Indexes,
) -> tuple[int, float]:
    """Writes a phrase's free letters to `path`, up to our line's end. Gives their number and their worth."""
    count, open_ends = 0, int(not (our_breaks[i] or their_breaks[j]))
    while j < len(theirs) and partner[i] < 0 and not taken[j]:
        if ours[i] == theirs[j]:
            path[count, 0], path[count, 1] = i, j
            count, i, j = count + 1, i + 1, j + 1
            if our_breaks[i]:
                break
        elif _agree(ours, our_breaks, theirs, i + 1, j + 1):
            i, j = i + 1, j + 1
        elif _agree(ours, our_breaks, theirs, i + 1, j):
            i += 1
        elif _agree(ours, our_breaks, theirs, i, j + 1):
            j += 1
        else:
            break
    if not count or (count < _LEAST_CUT_WORD and not begins_word[j]):
        return 0, 0.0
    open_ends += not (our_breaks[i] or their_breaks[j])
    return count, count - OPEN_END * open_ends


@kernel
def _agree(ours: Indexes, our_breaks: Flags, theirs: Indexes, i: int, j: int) -> bool:
    for step in range(_AGREE):
        if our_breaks[i + step] or j + step >= len(theirs) or ours[i + step] != theirs[j + step]:
            return False
    return True
