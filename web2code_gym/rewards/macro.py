"""The macro score of MT-Web2Code. docs/rewards.md gives the formula."""

import numpy as np

from web2code_gym.browser import Box, Pixels
from web2code_gym.rewards.paper import INBOX_WEIGHT, PaperScore, paper_score
from web2code_gym.rewards.rubric import Judge, Region, Rubric

_STRIDE = 4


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
    shifts = {0, rebuilt.box.bottom - box.bottom, rebuilt.snapshot.page.height - page.height}
    # A sidebar stays put while the column beside it flows, and a footer follows the longer of the two.
    for left, right in ((0, box.x), (box.x, box.right), (box.right, page.width)):
        if left < right and len(shifts) > 1:
            below = Box(left, box.y, right - left, page.height - box.y)
            _align(
                output[box.y :, left:right], golden[box.y :, left:right], rebuilt, below, sorted(shifts - {0})
            )
    region = np.s_[box.y : box.bottom, box.x : box.right]
    output[region] = golden[region]
    masked = golden.copy()
    masked[region] ^= 1
    return paper_score(golden, masked, output).outbox


def _align(output: Pixels, golden: Pixels, rebuilt: Region, band: Box, shifts: list[int]) -> None:
    """Gives each row of the band the shift under which most of it matches."""
    sample = golden[:, ::_STRIDE, 1]
    best = np.count_nonzero(output[:, ::_STRIDE, 1] != sample, axis=1)
    for shift in shifts:
        moved = rebuilt.snapshot.crop(band._replace(y=band.y + shift))
        misses = np.count_nonzero(moved[:, ::_STRIDE, 1] != sample, axis=1)
        better = misses < best
        output[better], best = moved[better], np.minimum(best, misses)
