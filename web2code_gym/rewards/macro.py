"""The macro score of MT-Web2Code. docs/rewards.md gives the formula."""

import numpy as np

from web2code_gym.browser import Box, Pixels
from web2code_gym.rewards.paper import INBOX_WEIGHT, PaperScore, paper_score
from web2code_gym.rewards.rubric import Judge, Region, Rubric

_STRIDE = 4
# Copies of this many rows reuse memory. Those of a tall page would each be faulted in afresh.
_ROWS_AT_ONCE = 512


def macro_score(target: Region, rebuilt: Region, judge: Judge) -> tuple[PaperScore, Rubric]:
    exact = target.snapshot.looks_like(rebuilt.snapshot)
    rubric = Rubric(1.0, 1.0, 1.0, 1.0, 1.0) if exact else Rubric(*map(float, judge.rate(target, rebuilt)))
    if not all(0 <= each <= 1 for each in rubric):
        raise ValueError(f"A judge's ratings must lie between 0 and 1; {judge!r} gave {rubric}.")
    inbox, outbox = sum(rubric) / len(rubric), 1.0 if exact else _preservation(target, rebuilt)
    return PaperScore(INBOX_WEIGHT * inbox + (1 - INBOX_WEIGHT) * outbox, inbox, outbox), rubric


def _preservation(target: Region, rebuilt: Region) -> float:
    """The micro score's `outbox`, with the region as the footprint and the flow below it moved into line."""
    golden, box, page = target.snapshot.pixels, target.box, target.snapshot.page
    output = rebuilt.snapshot.crop(page)
    shifts = sorted({rebuilt.box.bottom - box.bottom, rebuilt.snapshot.page.height - page.height} - {0})
    # A sidebar stays put while the column beside it flows, and a footer follows the longer of the two.
    for left, right in ((0, box.x), (box.x, box.right), (box.right, page.width)):
        for top in range(box.y, page.height, _ROWS_AT_ONCE) if left < right and shifts else ():
            band = Box.between(left, top, right, min(page.height, top + _ROWS_AT_ONCE))
            part = np.s_[top : band.bottom, left:right]
            _align(output[part], golden[part], rebuilt, band, shifts)
    rows, columns = slice(box.y, box.bottom), slice(box.x, box.right)
    output[rows, columns] = golden[rows, columns]
    masked = golden[rows].copy()
    masked[:, columns] ^= 1
    return paper_score(golden, masked, output, top=box.y).outbox


def _align(output: Pixels, golden: Pixels, rebuilt: Region, band: Box, shifts: list[int]) -> None:
    """Gives each row of the band the shift under which most of it matches."""
    sample = golden[:, ::_STRIDE, 1]
    best = np.count_nonzero(output[:, ::_STRIDE, 1] != sample, axis=1)
    for shift in shifts:
        moved = rebuilt.snapshot.crop(band._replace(y=band.y + shift))
        misses = np.count_nonzero(moved[:, ::_STRIDE, 1] != sample, axis=1)
        better = misses < best
        output[better], best = moved[better], np.minimum(best, misses)
