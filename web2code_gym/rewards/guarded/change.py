"""What an answer did to each entry of the error matrix, without what only seems to have changed."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from web2code_gym.kernel import Flags, Floats
from web2code_gym.rewards.appearance.comparison import Aspect
from web2code_gym.rewards.appearance.scene import Items
from web2code_gym.rewards.guarded.constants import DETOUR
from web2code_gym.rewards.guarded.errors import LOST, Errors, overlaps


class Change(NamedTuple):
    start: Errors
    output: Errors
    before: Floats
    after: Floats
    """Both are without NaN."""

    @classmethod
    def between(cls, start: Errors, output: Errors, members: Flags) -> "Change":
        before = np.nan_to_num(start.matrix)
        # What can no longer be measured stays as wrong as it was.
        after = np.where(np.isnan(output.matrix), before, output.matrix)
        for row in _left_standing(start, output, after[:, Aspect.WORDS] < before[:, Aspect.WORDS]):
            after[row] = np.maximum(before[row], after[row])
        fading = members & _on_course(start, output)
        after[fading, LOST] = np.minimum(before, after)[fading, LOST]
        for row, gone in _changing_partners(start, output):
            after[row] = before[row]
            after[row, LOST] = start.wanted.is_content[row] if gone else before[row, LOST]
        return cls(start, output, before, after)


def _changing_partners(start: Errors, output: Errors) -> Iterator[tuple[int, bool]]:
    """Among look-alikes only their number counts. Each row comes with whether its old partner is gone."""
    if (start.found != output.found).any():
        olds, news = start.looks(), output.looks()
        more = Counter(news)
        more.subtract(olds)
        for row, (old, new) in enumerate(zip(olds, news, strict=True)):
            if old != new and (more[new] <= 0 if new else more[old] >= 0):
                gone = bool(old and new) and more[old] < 0 < more[None]
                if gone or not (old and new):
                    yield row, gone


def _left_standing(start: Errors, output: Errors, reworded: Flags) -> Iterator[int]:
    """A wrong item, or its words, that still stands where it stood is not mended by a right one beside it."""
    page, was = output.comparison.alignment, start.comparison.alignment
    if extras := set(_places(output.extras)):
        places = [*_places(was.items), None]
        yield from (row for row, each in enumerate(was.partner.tolist()) if places[each] in extras)
    for row in np.flatnonzero(reworded & start.found).tolist():
        centre = np.tile(start.rects[row].reshape(2, 2).mean(axis=0), (1, 2))
        there = np.flatnonzero(overlaps(page.items.rect, centre))
        wrong = was.items.words[was.partner[row]]
        if any(page.items.words[each] == wrong for each in there[there != page.partner[row]]):
            yield row


def _places(items: Items) -> Iterator[Hashable]:
    return zip(items.words, *items.rect.round().T.tolist(), strict=True)


def _on_course(start: Errors, output: Errors) -> Flags:
    """On the way to its true colour, or while its ground is mended, text can pass through faintness."""
    pages = start.comparison.alignment, output.comparison.alignment
    old, new = (each.items.colour[each.partner] for each in pages)
    step, left, way = np.linalg.norm(
        [new - old, start.wanted.colour - new, start.wanted.colour - old], axis=2
    )
    uncovered = pages[1].items.overlaid[pages[1].partner] <= start.wanted.overlaid
    on_course: Flags = start.found & output.found & uncovered & (step + left <= DETOUR * (way + 1))
    return on_course
